#include "attention.h"

namespace attest {
namespace {

// ggml knows causality only as a mask, and a mask only as a dense float16 tensor.
ggml_tensor* make_mask(Task& task, Graph& graph, int64_t queries, int64_t keys) {
  const bool is_causal = task.call.attributes.causal == Causal::top_left;
  if (!is_causal && !task.has("mask")) return nullptr;
  std::optional<HostTensor> given;
  if (task.has("mask")) given = task.input("mask").with_rank(4);
  const Shape own = given ? given->shape : Shape{1, 1, 1, 1};
  if (own[3] != 1 && own[3] != keys) throw Refusal("the mask does not broadcast to the scores");
  const HostTensor mask = graph.allocate(DType::f16, {own[0], own[1], queries, keys});
  for_each_index(mask.shape, [&](int64_t b, int64_t h, int64_t i, int64_t j) {
    double entry = given ? given->at({b, h, i % own[2], j % own[3]}) : 0;
    if (given && given->dtype == DType::boolean) entry = entry != 0 ? 0 : -HUGE_VAL;
    if (round_to(DType::f16, entry) != entry && !std::isnan(entry))
      throw Refusal("ggml takes only masks that float16 holds exactly");
    mask.set({b, h, i, j}, is_causal && j > i ? -HUGE_VAL : entry);
  });
  task.reply.route.emplace_back("dense float16 mask");
  return graph.view(mask);
}

}  // namespace

Hello ggml_hello(Facts facts) {
  Hello hello{.facts = std::move(facts),
              .features = {"causal_with_mask", "softcap", "sinks", "descale", "block_scales"}};
  hello.dtypes.insert(hello.dtypes.end(), {"i8", "i4"});
  hello.supports = "kv_quant != int8";
  hello.facts.versions["ggml"] = ggml_version();
  return hello;
}

void run_attention(Task& task, const Graph::Engine& engine) {
  Graph graph;
  HostTensor q = task.input("q");
  if (traits_of(q.dtype).is_narrow()) {
    const HostTensor wide = graph.allocate(DType::f32, q.shape);
    copy_elements(q, wide);
    q = wide;
    task.reply.route.emplace_back("q and out in float32");
  }
  const HostTensor k = task.input("k");
  const bool is_quantised = task.has("k_descale");
  if (!is_quantised && k.dtype != task.input("q").dtype)
    throw Refusal("ggml converts q to k's type, so this lane takes one type for both");
  const auto cache = [&](const std::string& name) {
    return is_quantised ? graph.pack(task.input(name), task.input(name + "_descale")) : graph.view(task.input(name));
  };
  ggml_tensor *query = graph.view(q), *key = cache("k"), *value = cache("v");
  ggml_tensor* mask = make_mask(task, graph, q.shape[2], k.shape[2]);
  ggml_tensor* sinks = task.has("sinks") ? graph.view(task.input("sinks").with_rank(4)) : nullptr;
  const Attributes& attributes = task.call.attributes;
  const auto scale = static_cast<float>(attributes.scale.value_or(default_scale(q.shape[3])));
  task.reply.kernel = "flash";
  ggml_tensor* result = Graph::checked([&] {
    ggml_tensor* node =
        ggml_flash_attn_ext(graph.context(), query, key, value, mask, scale, 0, static_cast<float>(attributes.softcap));
    ggml_flash_attn_ext_set_prec(node, GGML_PREC_F32);  // As llama.cpp does.
    ggml_flash_attn_ext_add_sinks(node, sinks);
    return node;
  });
  task.deliver("out", graph.compute(result, engine).transposed(1, 2));
}

}  // namespace attest
