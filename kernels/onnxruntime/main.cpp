// The onnxruntime-cpu backend: the Attention operator, which takes dense [B,H,S,D] or [B,S,H·D] tensors.
#include "model.h"

namespace attest {
namespace {

// From a dense [B,S,H,D].
HostTensor with_heads_merged(HostTensor tensor) {
  tensor.shape = {tensor.shape[0], tensor.shape[1], tensor.shape[2] * tensor.shape[3]};
  tensor.strides = dense_strides(tensor.shape);
  return tensor;
}

HostTensor with_heads_split(HostTensor tensor, int64_t heads) {
  tensor.shape = {tensor.shape[0], tensor.shape[1], heads, heads == 0 ? 0 : tensor.shape[2] / heads};
  tensor.strides = dense_strides(tensor.shape);
  return tensor;
}

// Returns whether they are [B,S,H·D].
bool set_operands(Task& task, AttentionNode& node) {
  std::array operands = {task.input("q"), task.input("k"), task.input("v")};
  const bool has_cache = task.has("k_cache");
  const bool tokens_first = has_cache || !std::ranges::all_of(operands, &HostTensor::is_dense);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (tokens_first && !has_cache) operands[i] = operands[i].transposed(1, 2);
    if (!operands[i].is_dense()) throw Refusal("ONNX Runtime takes q, k and v all dense, or all dense as [B,S,H,D]");
    node.inputs[i] = tokens_first ? with_heads_merged(operands[i]) : operands[i];
  }
  if (!tokens_first) return false;
  node.attributes["q_num_heads"] = operands[0].shape[2];
  node.attributes["kv_num_heads"] = operands[1].shape[2];
  task.reply.route.emplace_back("as [B,S,H·D]");
  return true;
}

// Its first rows, as [B,H,S,D].
HostTensor rows_of(const HostTensor& cache, int64_t count) {
  if (count > cache.shape[1]) throw Refusal("the new tokens end past the cache");
  HostTensor rows = cache.transposed(1, 2);
  rows.shape[2] = count;
  return rows;
}

void run(Task& task, const Runtime& runtime) {
  const Attributes& attributes = task.call.attributes;
  AttentionNode node{.attributes = {{"is_causal", int64_t{attributes.causal != Causal::none}},
                                    {"softcap", static_cast<float>(attributes.softcap)}}};
  if (attributes.scale) node.attributes["scale"] = static_cast<float>(*attributes.scale);
  const bool tokens_first = set_operands(task, node), has_cache = task.has("k_cache");
  if (task.has("mask")) {
    const HostTensor& mask = node.inputs[3].emplace(task.input("mask"));
    if (!mask.is_dense()) throw Refusal("ONNX Runtime takes only dense masks");
  }

  // The operator keeps no cache: it takes the past, and returns it with the new tokens.
  constexpr std::array caches = {"k_cache", "v_cache"};
  std::array<std::vector<std::byte>, 2> pasts;
  for (size_t i = 0; has_cache && i < caches.size(); ++i) {
    const HostTensor past = rows_of(task.input(caches[i]), *attributes.start_pos);
    const Shape strides = dense_strides(past.shape);
    pasts[i].resize(past.shape[0] * strides[0] * size_of(past.dtype) + 1);
    copy_elements(past, node.inputs[4 + i].emplace(HostTensor{{past.dtype, past.shape, strides}, pasts[i].data()}));
  }
  if (has_cache) task.reply.route.emplace_back("caches copied to past and from present");

  runtime.run(node, task.reply, [&](const std::vector<HostTensor>& outputs) {
    const HostTensor out =
        tokens_first ? with_heads_split(outputs[0], std::get<int64_t>(node.attributes["q_num_heads"])) : outputs[0];
    task.deliver("out", tokens_first && !has_cache ? out.transposed(1, 2) : out);
    for (size_t i = 1; i < outputs.size(); ++i)
      copy_elements(outputs[i], rows_of(task.output(caches[i - 1]), outputs[i].shape[2]));
  });
}

}  // namespace
}  // namespace attest

int main() {
  using namespace attest;
  const Runtime runtime;
  Hello hello{.facts = cpu_facts(), .features = {"causal_with_mask", "kv_cache", "softcap"}};
  // The scores are a tensor of the inputs' type, which it can also return, and float16 products are summed in float16.
  hello.precision = {"stored_scores", "f16_accumulator"};
  hello.facts.versions["onnxruntime"] = Runtime::version();
  return serve(hello, [&](Task& task) { run(task, runtime); });
}
