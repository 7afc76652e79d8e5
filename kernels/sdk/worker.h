#pragma once

#include <functional>

#include "sdk/flags.h"

// The worker's side of the protocol, for kernels written in C++.
namespace attest {

/// Throw this from a kernel that does not support the call.
class Refusal : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A tensor of a call, in host memory.
struct HostTensor : TensorRef {
  std::byte* data = nullptr;  ///< Its first element.

  std::byte* address(std::initializer_list<int64_t> index) const;
  double at(std::initializer_list<int64_t> index) const { return load(dtype, address(index)); }
  void set(std::initializer_list<int64_t> index, double value) const { store(dtype, address(index), value); }
};

/// A call in progress.
struct Task {
  const Call& call;
  std::byte* arena;
  Reply reply;

  bool has(const std::string& name) const { return call.inputs.contains(name) || call.outputs.contains(name); }
  HostTensor input(const std::string& name) const;
  /// Where to write an output. The reply then lists it as produced.
  HostTensor output(const std::string& name);
};

/// Sends the hello, then runs `kernel` for each call until the harness is done. An exception other than Refusal is
/// the case's error. Profiles can set the `numerics`, and a call that changes one is reported and undone. Returns the
/// status for main().
int serve(Hello hello, const std::function<void(Task&)>& kernel, const NumericsFlags& numerics = {});

/// The platform and arch of this machine's processor.
Facts cpu_facts();

}  // namespace attest
