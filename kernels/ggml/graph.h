#pragma once

#include <ggml.h>

#include <list>
#include <memory>

#include "sdk/worker.h"

namespace attest {

/// Holds ggml's tensors for one call.
class Graph {
 public:
  /// Runs a graph whose tensors, its result too, are in host memory.
  using Engine = std::function<ggml_status(ggml_context*, ggml_cgraph*)>;

  Graph();

  ggml_context* context() const { return context_.get(); }
  /// The tensor itself, with its strides. ggml lists dimensions from the innermost.
  ggml_tensor* view(const HostTensor& tensor);
  /// Blocks of q8_0 or q4_0, made of codes and their float16 scales.
  ggml_tensor* pack(const HostTensor& codes, const HostTensor& scales);
  /// New, dense memory that lasts as long as the graph.
  HostTensor allocate(DType dtype, const Shape& shape);
  /// Runs `build`. ggml aborts on arguments that it rejects; in there, that is thrown as an error instead.
  static ggml_tensor* checked(const std::function<ggml_tensor*()>& build);
  HostTensor compute(ggml_tensor* result, const Engine& engine);

 private:
  std::unique_ptr<ggml_context, decltype(&ggml_free)> context_;
  std::list<std::vector<std::byte>> buffers_;
};

}  // namespace attest
