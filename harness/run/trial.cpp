#include "run/trial.h"

#include "base/format.h"
#include "call/binding.h"
#include "call/features.h"
#include "call/invalid_call.h"
#include "call/presentation.h"
#include "model/primer.h"
#include "oracle/diagnose.h"
#include "oracle/edges.h"
#include "run/digest.h"
#include "run/dropout_probe.h"
#include "run/promises.h"

namespace attest {
namespace {

std::string why_unsupported(const Case& c, Worker& worker) {
  if (std::string lacking = why_not_taken(c, worker.start()); !lacking.empty()) return lacking;
  if (const std::string unmet = worker.unmet_supports(c); !unmet.empty()) return "the lane supports only " + unmet;
  const std::string unmodelled = unmodelled_part(c);
  return unmodelled.empty() ? "" : "the reference does not model " + unmodelled;
}

}  // namespace

Measurement Trial::run_on(Worker& worker, const Lane& lane, const std::function<void()>& release) {
  conventions_ = lane.conventions;
  promises_ = parse_promises(lane.choice.promises);
  const bool is_wrapped = worker.is_wrapped();
  after_last_call_ = problem_.c.repeats == 1 && !is_wrapped ? release : nullptr;
  Measurement measured = run_calls(worker, {lane.precision.begin(), lane.precision.end()});
  if (!is_failure(measured.outcome)) measured.stderr_tail.clear();
  if (const std::optional<WrappedRun> wrapped = is_wrapped ? worker.finish_case() : std::nullopt) {
    if (std::optional<Judgement> finding = tool_judgement(*wrapped, measured)) {
      measured = {std::move(*finding), Trace(measured), OutputBits(measured)};
      measured.stderr_tail.clear();
    }
  }
  if (measured.outcome != Outcome::pass) {
    measured.pass_key.clear();
    measured.judged_by.reset();
  }
  for (const Convention& convention : all_conventions()) {
    const bool is_at_edge = convention.leaves_out != nullptr && convention.leaves_out(problem_.c);
    if (is_at_edge && is_failure(measured.outcome) && measured.convention.empty())
      measured.convention = convention.name;
  }
  return measured;
}

Measurement Trial::run_calls(Worker& worker, const Precision& precision) {
  const Case& c = problem_.c;
  if (const std::string& absent = worker.start().absent; !absent.empty())
    return {{Outcome::not_run, "its worker did not start again: " + absent}};
  if (std::string reason = why_unsupported(c, worker); !reason.empty())
    return {{Outcome::unsupported, std::move(reason)}};
  if (const std::string name = convention_leaving_out(c, conventions_); !name.empty())
    return {{Outcome::unsupported, formatted("the lane's convention is {}=any", name)}};
  if (c.invalid != Invalid::none) return try_invalid_call(worker);
  if (c.primed_by == Primer::none) return repeat(worker, precision);

  Measurement priming = prime(worker, precision);
  if (is_failure(priming.outcome) || priming.outcome == Outcome::not_run) return priming;
  Measurement measured = repeat(worker, precision);
  measured.left_changed.merge(priming.left_changed);
  return measured;
}

Measurement Trial::try_invalid_call(Worker& worker) {
  Exchange exchange(worker, id_);
  const InvalidCall call = make_invalid_call(problem_, exchange.features());
  const std::optional<Judgement> fault = exchange.invoke(call.request);
  Trace trace = exchange.trace();
  trace.refused.reset();
  if (!fault || fault->outcome == Outcome::mismatch)
    return {{Outcome::accepted_invalid, "the kernel accepted a call in which " + call.fault}, trace};
  const bool is_refusal =
      fault->outcome == Outcome::unsupported || (fault->outcome == Outcome::error && trace.raised_cleanly);
  return {is_refusal ? Judgement{Outcome::pass, "refused: " + first_line(fault->message)} : *fault, trace};
}

// The priming call is judged too: an earlier case may have left a plan that is wrong for it.
Measurement Trial::prime(Worker& worker, const Precision& precision) {
  if (!primer_) {
    primer_ = std::make_unique<Trial>(primer_of(problem_.c), options_);
    primer_->id_ = id_;
    primer_->options_.with_digests = false;
  }
  primer_->conventions_ = conventions_;
  Measurement priming = primer_->run_calls(worker, precision);
  priming.message =
      formatted("in the priming call, which differs in {}: {}", name_of(problem_.c.primed_by), priming.message);
  return priming;
}

// Each repeat is held to the bound, not to the others' bits: sound kernels may sum with atomics.
Measurement Trial::repeat(Worker& worker, const Precision& precision) {
  const auto was_answered = [](const Measurement& each) { return traits_of(each.outcome).is_of_one_answer; };
  Measurement first = attempt(worker, precision);
  for (int64_t call = 2; call <= problem_.c.repeats && was_answered(first); ++call) {
    Measurement next = attempt(worker, precision);
    first.seconds += next.seconds;
    next.seconds = first.seconds;
    if (!was_answered(next)) return next;
    if (is_failure(next.outcome) == is_failure(first.outcome)) continue;
    Measurement failed = is_failure(next.outcome) ? std::move(next) : std::move(first);
    failed.outcome = Outcome::nondeterministic;
    failed.message = formatted("of {} equal calls, some passed and some failed: {}", call, failed.message);
    return failed;
  }
  return first;
}

Measurement Trial::attempt(Worker& worker, const Precision& precision) {
  const Case& c = problem_.c;
  Exchange exchange(worker, id_);
  const auto [fault, outputs, request] = exchange.present(problem_);
  if (fault) return {*fault, exchange.trace()};
  const auto is_taken = [&](const Case& other) { return why_unsupported(other, worker).empty(); };
  const std::optional<Judgement> broken = broken_promise(promises_, problem_, outputs, exchange, is_taken);
  // A wrong value is the graver fault.
  const auto measured = [&](const Judgement& judgement) -> Measurement {
    return {broken && !is_failure(judgement.outcome) ? *broken : judgement, exchange.trace(), bits_of(outputs)};
  };
  if (c.dropout == 0) {
    const bool keeps_shapes = presentation_of(c, exchange.features()).keeps_shapes();
    Judgement judgement = judge(oracle_, outputs, precision);
    if (keeps_shapes) judgement = with_mixed_outputs(std::move(judgement), request, precision);
    return measured(judgement);
  }
  const std::variant<Tensor, Judgement> mask = recover_dropout_mask(problem_, exchange);
  if (const auto* unfair = std::get_if<Judgement>(&mask)) return {*unfair, exchange.trace()};
  Problem dropped = problem_;
  dropped.keep = std::get<Tensor>(mask);
  Oracle oracle(dropped);
  return measured(judge(oracle, outputs, precision));
}

Judgement Trial::judge(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  if (after_last_call_) after_last_call_();
  if (options_.scrutiny == Scrutiny::none) return {Outcome::pass};
  const auto start = Clock::now();
  Judgement judgement = decide(oracle, outputs, precision);
  if (is_failure(judgement.outcome) && options_.scrutiny == Scrutiny::diagnose) {
    judgement.convention = excusing_convention(oracle, outputs, precision);
    if (judgement.outcome == Outcome::mismatch) judgement.diagnosis = diagnose(oracle, outputs, precision);
  }
  judging_seconds_ += seconds_since(start);
  return judgement;
}

Judgement Trial::decide(Oracle& oracle, const Outputs& outputs, const Precision& precision) const {
  // Such a judgement holds for no other lane, so it is neither reused nor kept for reuse.
  if (changes_demands(oracle.problem(), conventions_)) return oracle.judge(outputs, precision, conventions_);
  std::string key = pass_key(oracle.problem(), outputs, precision);
  std::optional<Judgement> pass;
  if (options_.known_passes != nullptr) pass = options_.known_passes->find(key);
  if (!pass && options_.gpu_oracle != nullptr) pass = options_.gpu_oracle->try_to_pass(oracle, outputs, precision);
  Judgement judgement = pass ? std::move(*pass) : oracle.judge(outputs, precision);
  judgement.pass_key = std::move(key);
  return judgement;
}

std::string Trial::excusing_convention(Oracle& oracle, const Outputs& outputs, const Precision& precision) const {
  for (const Convention& convention : all_conventions()) {
    if (!changes_demands(oracle.problem(), {{convention.name, "any"}})) continue;
    Conventions looser = conventions_;
    looser[convention.name] = "any";
    if (!is_failure(oracle.judge(outputs, precision, looser).outcome)) return convention.name;
  }
  return "";
}

Judgement Trial::with_mixed_outputs(Judgement judgement, const Request& answered, const Precision& precision) {
  if (!is_failure(judgement.outcome) || options_.scrutiny != Scrutiny::diagnose) return judgement;
  // An output for which zeros would do takes any small values, and so says nothing.
  const auto is_right = [&](const std::string& name, const Tensor& values) {
    return oracle_.accepts(name, values, precision) &&
           !oracle_.accepts(name, Tensor::filled(values.dtype, values.shape, 0), precision);
  };
  const std::optional<MixUp> mix_up = find_mixed_values(answered, is_right);
  return mix_up ? mix_up->explain(std::move(judgement)) : judgement;
}

OutputBits Trial::bits_of(const Outputs& outputs) {
  if (!options_.with_digests) return {};
  clear_padding(problem_.c, outputs);
  if (!first_outputs_.empty()) return {digests_of(outputs), describe_difference(first_outputs_, outputs)};
  first_outputs_ = outputs;
  return {digests_of(outputs)};
}

}  // namespace attest
