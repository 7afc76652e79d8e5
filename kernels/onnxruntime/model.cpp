#include "model.h"

#include <onnxruntime_cxx_api.h>

namespace attest {
namespace {

constexpr std::array input_names = {"Q", "K", "V", "attn_mask", "past_key", "past_value"};
constexpr std::array output_names = {"Y", "present_key", "present_value"};

ONNXTensorElementDataType type_of(DType dtype) {
  static const std::map<DType, ONNXTensorElementDataType> types = {
      {DType::f64, ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE},   {DType::f32, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT},
      {DType::f16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16},  {DType::bf16, ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16},
      {DType::boolean, ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL}, {DType::i32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32}};
  return types.at(dtype);
}

Ort::ValueInfo declare(const char* name, DType dtype, const Shape& shape) {
  const Ort::TensorTypeAndShapeInfo tensor(type_of(dtype), shape);
  return Ort::ValueInfo(name, Ort::TypeInfo::CreateTensorInfo(tensor.GetConst()).GetConst());
}

Ort::Model make_model(const AttentionNode& node, size_t output_count) {
  std::vector<Ort::ValueInfo> inputs, outputs;
  std::vector<std::string> slots;
  for (size_t i = 0; i < (output_count > 1 ? 6 : node.inputs[3] ? 4 : 3); ++i) {
    slots.emplace_back(node.inputs[i] ? input_names[i] : "");
    if (node.inputs[i]) inputs.push_back(declare(input_names[i], node.inputs[i]->dtype, node.inputs[i]->shape));
  }
  const HostTensor& q = *node.inputs[0];
  outputs.reserve(output_count);
  for (size_t i = 0; i < output_count; ++i)
    outputs.push_back(declare(output_names[i], q.dtype, Shape(i == 0 ? q.shape.size() : 4, -1)));
  std::vector<Ort::OpAttr> attributes;
  attributes.reserve(node.attributes.size());
  for (const auto& [name, value] : node.attributes) {
    const OrtOpAttrType type = std::holds_alternative<float>(value) ? ORT_OP_ATTR_FLOAT : ORT_OP_ATTR_INT;
    attributes.emplace_back(name.c_str(), std::visit([](const auto& held) -> const void* { return &held; }, value), 1,
                            type);
  }
  Ort::Node attention("Attention", "", "attention", slots, {output_names.begin(), output_names.begin() + output_count},
                      attributes);
  Ort::Graph graph;
  graph.SetInputs(inputs);
  graph.SetOutputs(outputs);
  graph.AddNode(attention);
  Ort::Model model({{"", 23}});
  model.AddGraph(graph);
  return model;
}

bool has_attention_kernel(const Ort::Session& session) {
  for (const auto& subgraph : session.GetEpGraphAssignmentInfo()) {
    if (std::ranges::any_of(subgraph.GetNodes(),
                            [](const auto& node) { return node.GetOperatorType() == "Attention"; }))
      return true;
  }
  return false;
}

}  // namespace

struct Runtime::Environment {
  Ort::Env env{ORT_LOGGING_LEVEL_FATAL};
};

Runtime::Runtime() : environment_(std::make_unique<Environment>()) { environment_->env.DisableTelemetryEvents(); }
Runtime::~Runtime() = default;

std::string Runtime::version() { return Ort::GetVersionString(); }

void Runtime::run(const AttentionNode& node, Reply& reply,
                  const std::function<void(const std::vector<HostTensor>&)>& use) const {
  const size_t output_count = node.inputs[4] ? 3 : 1;
  const Ort::MemoryInfo memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::vector<const char*> names;
  std::vector<Ort::Value> values;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!node.inputs[i]) continue;
    const HostTensor& input = *node.inputs[i];
    names.push_back(input_names[i]);
    values.push_back(Ort::Value::CreateTensor(memory, input.data,
                                              input.shape[0] * dense_strides(input.shape)[0] * size_of(input.dtype),
                                              input.shape.data(), input.shape.size(), type_of(input.dtype)));
  }
  try {
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(2).AddConfigEntry("session.intra_op.allow_spinning", "0").DisableCpuMemArena();
    options.AddConfigEntry("session.record_ep_graph_assignment_info", "1");
    Ort::Session session(environment_->env, make_model(node, output_count), options);
    reply.kernel = has_attention_kernel(session) ? "attention" : "expansion";
    if (reply.kernel == "expansion")
      reply.route.emplace_back("no kernel for this type: ONNX's definition of the operator ran");
    std::vector<Ort::Value> results =
        session.Run({}, names.data(), values.data(), values.size(), output_names.data(), output_count);
    std::vector<HostTensor> outputs;
    for (Ort::Value& result : results) {
      const Shape shape = result.GetTensorTypeAndShapeInfo().GetShape();
      outputs.push_back({{node.inputs[0]->dtype, shape, dense_strides(shape)},
                         static_cast<std::byte*>(result.GetTensorMutableRawData())});
    }
    use(outputs);
  } catch (const Ort::Exception& error) {
    const std::string what = error.what();
    if (error.GetOrtErrorCode() == ORT_NOT_IMPLEMENTED)
      throw Refusal("no kernel for this type, and for its expansion: " + what);
    // The operator checks its arguments with ORT_ENFORCE, whose message ends with the reason.
    constexpr std::string_view marker = " was false. ";
    const size_t reason = what.find(marker);
    if (reason == std::string::npos || what.find("/llm/attention") == std::string::npos) throw;
    throw Refusal(what.substr(reason + marker.size(), what.find('\n', reason) - reason - marker.size()));
  }
}

}  // namespace attest
