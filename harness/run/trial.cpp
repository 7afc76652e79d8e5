#include "run/trial.h"

#include "model/primer.h"
#include "oracle/diagnose.h"
#include "run/binding.h"
#include "run/digest.h"
#include "run/dropout_probe.h"
#include "run/invalid_call.h"
#include "run/invoke.h"
#include "run/kv_cache.h"
#include "text/format.h"

namespace attest {

void Trial::run_on(Worker& worker, const Precision& precision, Result& result, const std::function<void()>& release) {
  const bool is_wrapped = worker.is_wrapped();
  after_last_call_ = problem_.c.repeats == 1 && !is_wrapped ? release : nullptr;
  run_calls(worker, precision, result);
  if (!is_failure(result.outcome)) result.stderr_tail.clear();
  if (is_wrapped) worker.finish_case(result);
  if (result.outcome != Outcome::pass) result.pass_key.clear(), result.judged_by.reset();
}

void Trial::run_calls(Worker& worker, const Precision& precision, Result& result) {
  const Case& c = problem_.c;
  const Hello& hello = worker.start();
  if (!hello.absent.empty()) {
    result.outcome = Outcome::not_run;
    result.message = "its worker did not start again: " + hello.absent;
  } else if (result.message = worker.why_unsupported(c); !result.message.empty()) {
    result.outcome = Outcome::unsupported;
  } else if (c.invalid != Invalid::none) {
    try_invalid_call(problem_, worker, result);
  } else if (c.primed_by == Primer::none || prime(worker, precision, result)) {
    repeat(worker, precision, result);
  }
}

// The priming call is judged too: an earlier case may have left a plan that is wrong for it.
bool Trial::prime(Worker& worker, const Precision& precision, Result& result) {
  if (!primer_) primer_ = std::make_unique<Trial>(primer_of(problem_.c), scrutiny_, false, shortcuts_);
  Result first = result;
  primer_->run_calls(worker, precision, first);
  result.left_changed = first.left_changed;
  if (!is_failure(first.outcome) && first.outcome != Outcome::not_run) return true;
  result = std::move(first);
  result.message =
      formatted("in the priming call, which differs in {}: {}", name_of(problem_.c.primed_by), result.message);
  return false;
}

// Each repeat is held to the bound, not to the others' bits: sound kernels may sum with atomics.
void Trial::repeat(Worker& worker, const Precision& precision, Result& result) {
  const Result blank = result;
  attempt(worker, precision, result);
  const auto judged = [](Outcome outcome) { return outcome <= Outcome::nonfinite; };
  for (int64_t call = 2; call <= problem_.c.repeats && judged(result.outcome); ++call) {
    Result next = blank;
    next.seconds = result.seconds;
    attempt(worker, precision, next);
    result.seconds = next.seconds;
    if (is_failure(next.outcome) == is_failure(result.outcome) && judged(next.outcome)) continue;
    if (next.outcome != Outcome::pass) result = std::move(next);
    if (!judged(result.outcome)) return;
    result.outcome = Outcome::nondeterministic;
    result.message = formatted("of {} equal calls, some passed and some failed: {}", call, result.message);
  }
}

void Trial::attempt(Worker& worker, const Precision& precision, Result& result) {
  if (problem_.c.has_cache()) {
    if (const auto outputs = replay_steps(problem_, worker, result)) judge(oracle_, *outputs, precision, result);
    return;
  }
  const Request request = make_request(problem_, worker.start().features);
  if (!invoke(worker, request, result)) return;
  if (problem_.c.dropout == 0) {
    judge(oracle_, request.output_tensors(), precision, result);
    // An output for which zeros would do takes any small values, and so says nothing.
    const auto is_right = [&](const std::string& name, const Tensor& values) {
      return oracle_.accepts(name, values, precision) &&
             !oracle_.accepts(name, Tensor::filled(values.dtype, values.shape, 0), precision);
    };
    if (is_failure(result.outcome) && scrutiny_ == Scrutiny::diagnose) diagnose_binding(request, is_right, result);
    return;
  }
  Problem dropped = problem_;
  dropped.keep = recover_dropout_mask(problem_, worker, result);
  Oracle oracle(dropped);
  if (dropped.keep) judge(oracle, request.output_tensors(), precision, result);
}

Judgement Trial::decide(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result) const {
  result.pass_key = pass_key(oracle.problem(), outputs, precision);
  std::optional<Judgement> pass;
  if (shortcuts_.known_passes != nullptr) pass = shortcuts_.known_passes->find(result.pass_key);
  const Shortcut shortcut = pass ? Shortcut::earlier_pass : Shortcut::gpu_oracle;
  if (pass && shortcuts_.known_passes->rests_on_gpu_oracle(result.pass_key))
    result.first_judged_by = Shortcut::gpu_oracle;
  if (!pass && shortcuts_.gpu_oracle != nullptr) pass = shortcuts_.gpu_oracle->try_to_pass(oracle, outputs, precision);
  if (pass) result.judged_by = shortcut;
  return pass ? *pass : oracle.judge(outputs, precision);
}

void Trial::judge(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result) {
  if (after_last_call_) after_last_call_();
  const auto start = Clock::now();
  Judgement judgement = scrutiny_ == Scrutiny::none ? Judgement() : decide(oracle, outputs, precision, result);
  result.outcome = judgement.outcome;
  result.message = std::move(judgement.message);
  result.checks = std::move(judgement.checks);
  result.compared = judgement.compared;
  result.where = std::move(judgement.where);
  if (result.outcome == Outcome::mismatch && scrutiny_ == Scrutiny::diagnose)
    result.diagnosis = diagnose(oracle, outputs, precision);
  judging_seconds_ += seconds_since(start);
  if (!with_digests_) return;
  clear_padding(problem_.c, outputs);
  result.digests = digests_of(outputs);
  if (first_outputs_.empty())
    first_outputs_ = outputs;
  else
    result.difference = describe_difference(first_outputs_, outputs);
}

}  // namespace attest
