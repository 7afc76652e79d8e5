#include "sdk/attention.h"

namespace attest {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

HostTensor broadcast(HostTensor mask, const Shape& scores) {
  for (size_t i = 0; i < 4; ++i) {
    require(mask.shape[i] == scores[i] || mask.shape[i] == 1, "the mask does not broadcast to the scores");
    if (mask.shape[i] == 1) mask.strides[i] = 0;
  }
  mask.shape = scores;
  return mask;
}

void use_caches(Task& task, Attention& a) {
  a.start_pos = task.call.attributes.start_pos.value_or(0);
  a.new_k = a.k = a.k.transposed(1, 2);
  a.new_v = a.v = a.v.transposed(1, 2);
  a.q = a.q.transposed(1, 2);
  a.out = a.out.transposed(1, 2);
  for (const auto& [name, tokens] : {std::pair{"k_cache", &a.k}, {"v_cache", &a.v}}) {
    const HostTensor cache = task.output(name).transposed(1, 2);
    require(a.start_pos + tokens->shape[2] <= cache.shape[2], "the new tokens end past the cache");
    Shape shape = tokens->shape;
    shape[2] = cache.shape[2];
    require(cache.shape == shape && cache.dtype == tokens->dtype, "a cache does not match its new tokens");
    shape[2] = a.start_pos + tokens->shape[2];
    *tokens = cache;
    tokens->shape = shape;
  }
}

}  // namespace

double Attention::bias(int64_t b, int64_t h, int64_t query, int64_t key) const {
  if (key > query + diagonal) return -HUGE_VAL;
  if (!mask) return 0;
  const double entry = mask->at({b, h, query, key});
  return mask->dtype != DType::boolean ? entry : entry != 0 ? 0 : -HUGE_VAL;
}

Attention read_attention(Task& task) {
  Attention a{task.input("q"), task.input("k"), task.input("v"), task.output("out")};
  require(a.q.shape.size() == 4 && a.k.shape.size() == 4 && a.v.shape.size() == 4, "q, k and v need four dimensions");
  if (task.has("k_cache")) use_caches(task, a);
  a.batch = a.q.shape[0], a.q_heads = a.q.shape[1], a.q_len = a.q.shape[2], a.head_dim = a.q.shape[3];
  a.kv_heads = a.k.shape[1], a.kv_len = a.k.shape[2], a.v_head_dim = a.v.shape[3];
  require(a.k.dtype == a.q.dtype && a.v.dtype == a.q.dtype, "q, k and v differ in type");
  require(a.k.shape == Shape{a.batch, a.kv_heads, a.kv_len, a.head_dim}, "k differs from q in batch or head size");
  require(a.v.shape == Shape{a.batch, a.kv_heads, a.kv_len, a.v_head_dim}, "v differs from k in batch, heads or rows");
  require(a.q_heads == 0 || (a.kv_heads > 0 && a.q_heads % a.kv_heads == 0), "the KV heads do not divide q's");
  if (task.has("mask")) a.mask = broadcast(task.input("mask").with_rank(4), {a.batch, a.q_heads, a.q_len, a.kv_len});

  const Attributes& attributes = task.call.attributes;
  a.scale = attributes.scale.value_or(default_scale(a.head_dim));
  a.diagonal = attributes.causal == Causal::none       ? a.kv_len
               : attributes.causal == Causal::top_left ? 0
                                                       : a.kv_len - a.q_len;
  return a;
}

}  // namespace attest
