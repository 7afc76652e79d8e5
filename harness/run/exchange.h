#pragma once

#include "call/request.h"
#include "worker/worker.h"

namespace attest {

/// What a kernel gave for a problem.
struct Presented {
  std::optional<Judgement> fault;  ///< If it gave no usable outputs.
  Outputs outputs;                 ///< In the problem's own shapes.
  Request last_call;
};

/// The calls that one attempt at a case makes of a started worker.
class Exchange {
 public:
  Exchange(Worker& worker, std::string case_id) : worker_(worker), case_id_(std::move(case_id)) {}

  const Strings& features() { return worker_.start().features; }

  /// Runs the request, and fills in its output tensors. Returns the fault if the kernel gave no usable outputs.
  std::optional<Judgement> invoke(const Request& request);

  /// Makes the calls of the presentation that suits the worker.
  Presented present(const Problem& problem);

  /// Of all calls so far.
  const Trace& trace() const { return trace_; }

 private:
  void record(const Request& request, Answer& answer);

  Worker& worker_;
  std::string case_id_;
  Trace trace_;
};

}  // namespace attest
