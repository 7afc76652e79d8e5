#include "operands.h"

#include <csignal>

namespace attest::mutants {
namespace {

using enum Fault;

View view_of(HostTensor tensor, bool tokens_first) {
  if (tensor.shape.size() == 5) {
    tensor.shape[1] *= tensor.shape[0];
    if (tensor.shape[1] == tensor.shape[0]) tensor.strides[1] = tensor.strides[0];
  }
  View view{tensor.dtype, {1, 1, 1, 1}, {}, tensor.data};
  for (size_t i = 1; i <= std::min<size_t>(tensor.shape.size(), 4); ++i) {
    view.shape[4 - i] = tensor.shape[tensor.shape.size() - i];
    view.strides[4 - i] = tensor.strides[tensor.shape.size() - i];
  }
  if (tokens_first) {
    std::swap(view.shape[1], view.shape[2]);
    std::swap(view.strides[1], view.strides[2]);
  }
  return view;
}

void append(const View& cache, const View& tokens, int64_t position, Fault fault) {
  const int64_t count = tokens.shape[2];
  const int64_t end =
      fault == cache_tile_overrun ? std::min((position + count + 7) / 8 * 8, cache.shape[2]) : position + count;
  for (int64_t b = 0; b < cache.shape[0]; ++b) {
    for (int64_t h = 0; h < cache.shape[1]; ++h) {
      for (int64_t s = 0; position + s < end; ++s) {
        for (int64_t d = 0; d < cache.shape[3]; ++d)
          cache.set(b, h, position + s, d, s < count ? tokens.at(b, h, s, d) : 0);
      }
    }
  }
}

void choose_scale(Operands& x, Fault fault) {
  const int64_t size = std::max<int64_t>((fault == scale_from_value_size ? x.v : x.q).shape[3], 1);
  if (fault == scale_ignored || (fault == zero_scale_is_default && x.attributes.scale == 0)) x.attributes.scale.reset();
  x.scale = static_cast<float>(x.attributes.scale.value_or(1 / std::sqrt(size)));
  if (fault == scale_in_16_bits) x.scale = static_cast<float>(round_to(DType::f16, x.scale));
  if (fault == stale_plan) {
    static Operands planned;  // The process-wide state is the fault.
    if (planned.q.shape == x.q.shape && planned.k.shape == x.k.shape && planned.q.dtype == x.q.dtype)
      x.scale = planned.scale;
    planned = x;
  }
}

void misread_strides(Operands& x, Fault fault) {
  for (View* input : {&x.q, &x.k, &x.v}) {
    if (fault == inner_stride_ignored) input->strides[3] = std::min<int64_t>(input->strides[3], 1);
    if (fault == offset_rounded_down) input->data -= input->misalignment();
    if (fault == zero_stride_is_dense && input->strides[0] == 0)
      input->strides[0] = input->shape[1] * input->strides[1];
  }
  if (fault == v_with_k_strides) x.v.strides = x.k.strides;
  if (fault == mask_rows_dense) x.mask->strides[2] = x.keys;
  if (fault == mask_batch_ignored && x.mask->shape[1] == 1) x.mask->strides[0] = 0;
  if (fault == grad_out_dense) x.grad_out->strides = x.out.strides;
  if (fault == out_dense) x.out.strides[2] = x.out.shape[3];
}

}  // namespace

Operands bind(Task& task) {
  const bool cached = task.has("k_cache");
  const auto input = [&](const char* name, bool by_token = false) {
    return task.has(name) ? std::optional(view_of(task.input(name), by_token)) : std::nullopt;
  };
  const auto output = [&](const char* name) {
    return task.has(name) ? std::optional(view_of(task.output(name), cached)) : std::nullopt;
  };
  Operands x{task.call.attributes, *input("q", cached),  *input("k", cached),   *input("v", cached), *output("out"),
             input("mask"),        input("grad_out"),    input("alibi_slopes"), input("sinks"),      input("q_lens"),
             input("kv_lens"),     input("block_table"), output("k_cache"),     output("v_cache"),   std::nullopt,
             output("dq"),         output("dk"),         output("dv"),          output("dmask")};
  if (task.has("lse")) {
    HostTensor lse = task.output("lse");
    lse.shape.push_back(1);
    lse.strides.push_back(1);
    x.lse = view_of(lse, false);
  }
  x.batch = x.q.shape[0], x.heads = x.q.shape[1], x.queries = x.q.shape[2], x.kv_heads = x.k.shape[1];
  x.keys = cached ? *x.attributes.start_pos + x.queries : x.k.shape[2];
  if (x.block_table) {
    x.keys = 0;
    for (int64_t b = 0; b < x.batch; ++b) x.keys = std::max(x.keys, static_cast<int64_t>(x.kv_lens->at(0, 0, 0, b)));
  }
  return x;
}

void validate(const Operands& x, Fault fault) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw Refusal(what);
  };
  require(x.q.dtype != DType::f64, "float64 is not supported");
  require(x.k.dtype == x.q.dtype && x.v.dtype == x.q.dtype, "q, k and v must have one type");
  require(x.k.shape[3] == x.q.shape[3], "q and k must have one head size");
  require(x.block_table || x.k.shape[0] == x.batch, "q and k must have one batch size");
  require(x.v.shape[2] == x.k.shape[2] || (fault == longer_v_accepted && x.v.shape[2] > x.k.shape[2]),
          "k and v must have one length");
  require(x.heads == x.kv_heads || (x.kv_heads > 0 && x.heads % x.kv_heads == 0),
          "the KV heads must divide the query heads");
  require(!x.mask || x.block_table || x.mask->shape[3] == 1 || x.mask->shape[3] == x.keys,
          "the mask does not fit the scores");
  require(!x.k_cache || x.keys <= x.k_cache->shape[2], "the tokens do not fit the cache");
}

void prepare(Operands& x, Fault fault) {
  if (fault == divides_by_empty) std::raise(SIGFPE);
  choose_scale(x, fault);
  misread_strides(x, fault);
  if (!x.k_cache) return;
  const int64_t position = fault == cache_written_at_zero ? 0 : *x.attributes.start_pos;
  if (fault == caches_swapped && x.k.shape == x.v.shape) std::swap(x.k, x.v);
  append(*x.k_cache, x.k, position, fault);
  append(*x.v_cache, x.v, position, fault);
  x.k = *x.k_cache;
  x.v = *x.v_cache;
  if (fault == cache_row_too_many && x.queries == 1) x.keys = std::min(x.keys + 1, x.k.shape[2]);
}

}  // namespace attest::mutants
