#pragma once

#include <ATen/core/Tensor.h>

#include "sdk/worker.h"

namespace attest {

/// Torch views of a task's tensors, with the strides and offsets that the case gives them.
class Tensors {
 public:
  /// All the inputs go to the device in one piece, with the bytes between them.
  Tensors(Task& task, c10::Device device);

  at::Tensor input(const std::string& name) const;
  void deliver(const std::string& name, const at::Tensor& result);
  /// Brings the inputs back from a GPU, so that the harness sees any write to them.
  void return_inputs();

 private:
  Task& task_;
  at::Tensor host_;
  at::Tensor region_;
};

}  // namespace attest
