#pragma once

#include "base/named_enum.h"
#include "model/cause.h"
#include "model/judgement.h"

namespace attest {

// A result is the values of its stages, joined. Each stage makes its own part, and sees no later one.

/// What was run, and where.
struct Identity {
  std::string case_id;
  std::string lane;
  std::string name;  ///< Of the case or matrix that planned it.
  std::string suite;
  std::string test;  ///< If not empty, it is another runner's test, and `case_id` is no case id.

  bool is_test() const { return !test.empty(); }
};

/// What a worker did during some calls.
struct Trace {
  std::string kernel;
  Strings route;
  std::optional<bool> refused;    ///< The kernel itself made it `unsupported`, not its features or its `supports`.
  bool raised_cleanly = false;    ///< The last call ended in the kernel's own error, and the worker lived. Not stored.
  std::optional<bool> fell_back;  ///< Torch's own attention ran in the kernel's place.
  std::optional<bool> reused_buffer;  ///< It takes a second call to show this.
  std::string signal;
  std::optional<int> exit_status;
  std::string stderr_tail;
  double seconds = 0;
  TextMap left_changed;  ///< Flags and variables that the kernel left at these values; they were restored.
};

/// Only `parity` asks for it.
struct OutputBits {
  TextMap digests;
  std::string difference;  ///< How the outputs differ from those of the case's first lane.
};

/// What a trial gives.
struct Measurement : Judgement, Trace, OutputBits {};

/// When a case ran. Its predecessors are the cases with the same worker and an earlier turn.
struct Turn {
  int64_t worker = 0;  ///< Numbers the run's worker processes.
  int64_t number = 0;

  auto operator<=>(const Turn&) const = default;
};

/// One of several runs of a case.
struct Attempt {
  Outcome outcome = Outcome::not_run;
  std::string message;
  std::optional<Turn> turn;
};

/// What the scheduler knows.
struct Seating {
  std::optional<Turn> turn;
  std::optional<int> gpu;           ///< Which ran it, if the machine has several.
  std::optional<bool> moved;        ///< It stands for a case that is outside the lane's domain.
  std::optional<int64_t> position;  ///< In a shard's report: the case's place in the whole plan.
};

/// What an outcome means under the rules.
BOOST_DEFINE_ENUM_CLASS(Verdict, ok, known, new_failure, unexpected_pass, missing);

/// What the rules say.
struct Ruling {
  Verdict verdict = Verdict::missing;
  std::string rule;
  std::string issue;
  std::string near_rule;  ///< For a new failure: a rule that matches the case, and why it does not excuse this.
};

/// What triage has found.
struct FoundCause {
  std::optional<Cause> cause;
  Strings sequence;  ///< For `order_dependent`: case ids, ending with its own.
  std::optional<TriageRecord> triage;
  std::string when;  ///< The condition of its fault, if experiments found one.

  Strings polluters() const { return sequence.empty() ? Strings() : Strings(sequence.begin(), sequence.end() - 1); }
};

/// One case, or one test of another runner, on one lane.
struct Result : Identity, Measurement, Seating, Ruling, FoundCause {
  std::vector<Attempt> attempts;  ///< All of them in order, if there were several.

  /// Replaces one of its parts.
  template <class Part>
  void join(Part part) {
    static_cast<Part&>(*this) = std::move(part);
  }

  /// How often it failed under --repeat.
  Reruns repeats() const {
    Reruns reruns;
    for (const Attempt& attempt : attempts) reruns.count(is_failure(attempt.outcome));
    return reruns;
  }

  /// Whether its own run showed it to fail only at times.
  bool is_flaky() const {
    // One that triage could not bring back may be a regression that needs the machine on which it failed.
    if (cause && (!triage || triage->failed_again())) return cause == Cause::flaky;
    const Reruns reruns = repeats();
    return outcome == Outcome::nondeterministic || (reruns.failed > 0 && reruns.failed < reruns.runs);
  }
};

/// A result of these parts.
template <class... Parts>
Result joined_result(Parts... parts) {
  Result result;
  (result.join(std::move(parts)), ...);
  return result;
}

}  // namespace attest
