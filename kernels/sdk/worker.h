#pragma once

#include <functional>

#include "sdk/flags.h"
#include "sdk/tensor.h"

// The worker's side of the protocol, for kernels written in C++.
namespace attest {

/// Throw this from a kernel that does not support the call.
class Refusal : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A call in progress.
struct Task {
  const Call& call;
  std::byte* arena;
  Reply reply;
  std::function<void(Reply::Status)> notify;

  bool has(const std::string& name) const { return call.inputs.contains(name) || call.outputs.contains(name); }
  HostTensor input(const std::string& name) const;
  /// Where to write an output. The reply then lists it as produced.
  HostTensor output(const std::string& name);
  /// For a kernel that allocates its own result, of rank 4: reports its shape, and if that is right, copies it.
  void deliver(const std::string& name, const HostTensor& result);
  /// Runs `work`, whose time counts against --compile-timeout and not --timeout.
  void compile(const std::function<void()>& work) const;
};

/// Sends the hello, then runs `kernel` for each call until the harness is done. An exception other than Refusal is
/// the case's error. Profiles can set the `numerics`, and a call that changes one is reported and undone. Returns the
/// status for main().
int serve(Hello hello, const std::function<void(Task&)>& kernel, const NumericsFlags& numerics = {});

/// The platform and arch of this machine's processor.
Facts cpu_facts();

/// The GPU that --device names; nothing for the CPU.
std::optional<int> gpu_index();

/// For a call without a scale.
inline double default_scale(int64_t head_dim) {
  return 1 / std::sqrt(static_cast<double>(std::max<int64_t>(head_dim, 1)));
}

}  // namespace attest
