#pragma once

#include "run/executor.h"
#include "run/memory.h"

namespace attest {

/// The lane cannot give an answer: it is absent, or has lost its GPU.
class LaneUnavailable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs cases one after another on a fresh worker of a lane. Its methods throw Interrupted or LaneUnavailable.
class Session {
 public:
  Session(LaneSpec spec, const WorkerOptions& options, MemoryBudget& memory);

  /// With its facts as of now.
  const Lane& lane() const { return spec_.lane; }
  const Hello& hello() { return worker_.start(); }

  Result run(const Case& c, Scrutiny scrutiny = Scrutiny::judge);
  /// Runs it once, and again while the worker lives and `wants_more` says so.
  void run_while(const Case& c, Scrutiny scrutiny, const std::function<bool(Result)>& wants_more);

 private:
  Result run_once(CaseExecutor& executor, const Case& c);

  LaneSpec spec_;
  Deadline deadline_;
  Worker worker_;
  MemoryBudget& memory_;
};

}  // namespace attest
