#pragma once

#include <cmath>

#include "model/cause.h"

namespace attest {

/// What happened: a fact, whatever the rules say.
enum class Outcome {
  pass,
  mismatch,
  nonfinite,
  corruption,
  nondeterministic,
  accepted_invalid,
  error,
  crash,
  timeout,
  unsupported,
  skipped,
  inconclusive,
  not_run
};
constexpr auto enum_names(Outcome) {
  return name_list("pass", "mismatch", "nonfinite", "corruption", "nondeterministic", "accepted_invalid", "error",
                   "crash", "timeout", "unsupported", "skipped", "inconclusive", "not_run");
}

constexpr bool is_failure(Outcome outcome) { return outcome >= Outcome::mismatch && outcome <= Outcome::timeout; }
constexpr bool is_judged(Outcome outcome) { return outcome == Outcome::pass || is_failure(outcome); }

inline Strings failure_names() {
  Strings names = names_of<Outcome>();
  std::erase_if(names, [](const std::string& name) { return !is_failure(*enum_from<Outcome>(name)); });
  return names;
}

/// What an outcome means under the rules.
enum class Verdict { ok, known, new_failure, unexpected_pass, missing };
constexpr auto enum_names(Verdict) { return name_list("ok", "known", "new_failure", "unexpected_pass", "missing"); }

struct Element {
  Shape index;
  double got = 0;
  double expected = 0;
  double bound = 0;  ///< The largest difference allowed here.
};

/// One output against the reference. A share is a statistic over its bound: above 1 fails.
struct TensorCheck {
  std::string tensor;
  double max_share = 0;
  double rms_share = 0;
  double bias_share = 0;
  double max_abs_error = 0;
  double max_mixed_error = 0;  ///< |error| / (1 + |reference|), which allclose bounds when atol equals rtol.
  double nmse = 0;
  std::optional<Element> worst;
  std::optional<double> wrong;  ///< The part of its elements that fail by themselves, if any do.

  double share() const { return std::max({max_share, rms_share, bias_share}); }
  /// A misplaced NaN or infinity makes `max_share` infinite; the averages still measure the other elements.
  bool misplaces_nonfinite() const {
    return worst && !(std::isfinite(worst->got) && std::isfinite(worst->expected)) && share() > 1;
  }
  double share_of_finite_elements() const { return misplaces_nonfinite() ? std::max(rms_share, bias_share) : share(); }
  /// The error of zeros is exactly the reference.
  bool is_wrongly_zero() const { return share() > 1 && std::abs(nmse - 1) < 1e-9 && worst && worst->got == 0; }
};

/// Who is to blame.
enum class Fault { infrastructure, harness, kernel };
constexpr auto enum_names(Fault) { return name_list("infrastructure", "harness", "kernel"); }

/// What passed a result in place of the CPU oracle.
enum class Shortcut { gpu_oracle, earlier_pass };
constexpr auto enum_names(Shortcut) { return name_list("gpu_oracle", "earlier_pass"); }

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

/// One case, or one test of another runner, on one lane.
struct Result {
  std::string case_id;
  std::string lane;
  Outcome outcome = Outcome::not_run;
  Verdict verdict = Verdict::missing;
  std::string name;  ///< Of the case or matrix that planned it.
  std::string message;
  std::string where;            ///< The heads, rows and columns that are wrong.
  std::string diagnosis;        ///< What a wrong output equals instead.
  bool compared = false;        ///< Values of a valid case were held to the reference.
  std::optional<bool> refused;  ///< The kernel itself made it `unsupported`, not its features or its `supports`.
  std::string pass_key;         ///< For a pass: a hash of the outputs' bits and of all that they were judged by.
  std::optional<Shortcut> judged_by;
  std::optional<Shortcut> first_judged_by;  ///< Of a reused pass.
  std::string kernel;
  Strings route;
  std::vector<TensorCheck> checks;
  std::string signal;
  std::optional<int> exit_status;
  std::string stderr_tail;
  double seconds = 0;
  std::string rule;
  std::string issue;
  std::string near_rule;  ///< For a new failure: a rule that matches the case, and why it does not excuse this.

  std::optional<Fault> blamed;  ///< Only where the outcome alone would mislead.
  std::optional<Turn> turn;
  std::optional<int> gpu;           ///< Which ran it, if the machine has several.
  std::optional<int64_t> position;  ///< In a shard's report: the case's place in the whole plan.
  TextMap left_changed;             ///< Flags and variables that the kernel left at these values; they were restored.
  std::vector<Attempt> attempts;    ///< All of them in order, if there were several.
  std::optional<Cause> cause;
  Strings sequence;  ///< For `order_dependent`: case ids, ending with its own.
  std::optional<TriageRecord> triage;
  std::string suite;
  std::string test;  ///< If not empty, it is another runner's test, and `case_id` is no case id.

  TextMap digests;         ///< Of each output's bits. Only `parity` asks for them.
  std::string difference;  ///< How the outputs differ from those of the case's first lane.

  bool is_test() const { return !test.empty(); }
  Fault fault() const { return blamed.value_or(outcome == Outcome::not_run ? Fault::infrastructure : Fault::kernel); }
  Strings polluters() const { return sequence.empty() ? Strings() : Strings(sequence.begin(), sequence.end() - 1); }
  bool rests_on_gpu_oracle() const {
    return judged_by == Shortcut::gpu_oracle || first_judged_by == Shortcut::gpu_oracle;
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

  /// The largest share of a bound among the outputs.
  double share() const {
    double largest = 0;
    for (const TensorCheck& check : checks) largest = std::max(largest, check.share());
    return largest;
  }
};

}  // namespace attest
