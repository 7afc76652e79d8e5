#include "hunt/hunt.h"

#include <bit>

#include "expect/verdict.h"
#include "hunt/search.h"
#include "lanes/installation.h"
#include "model/case_id.h"
#include "plan/order.h"
#include "run/prober.h"
#include "triage/lane_experiments.h"
#include "triage/restated.h"
#include "triage/same_fault.h"
#include "triage/shrink_on_lane.h"

namespace attest {
namespace {

constexpr double least_cases_of_a_job = 6;  // With fewer, most jobs would wait for a round's slowest case.
constexpr double most_cases_of_a_job = 32;
constexpr double least_rounds = 2;  // Failures are examined between rounds.
constexpr double seconds_of_a_first_case = 1;
constexpr double seconds_of_a_round = 5;
constexpr double least_seconds_of_a_catch = 30;
constexpr double seconds_of_shrinking = 15;

// A diagnosis costs many times the case, and most failures of a hunt are of a cause that it has already.
RunOptions without_diagnoses(RunOptions options) {
  options.scrutiny = Scrutiny::judge;
  return options;
}

class Hunter {
 public:
  Hunter(const LaneSpec& spec, const Rules& rules, const HuntOptions& options)
      : rules_(rules),
        options_(options),
        runner_({spec}, without_diagnoses(options.run)),
        hunted_{runner_.lanes().front()} {}

  Hunted hunt() {
    try {
      if (hunted_.lane.absent.empty()) search();
    } catch (const Interrupted& error) {
      hunted_.problem = error.what();
    } catch (const LaneUnavailable& error) {
      hunted_.problem = error.what();
    }
    if (!hunted_.lane.absent.empty()) hunted_.problem = "it is absent: " + hunted_.lane.absent;
    if (hunted_.problem.empty() && hunted_.compared == 0 && hunted_.catches.empty())
      hunted_.problem = "no case was compared";
    return hunted_;
  }

 private:
  double seconds_left() const { return options_.seconds - seconds_since(start_); }

  std::vector<Result> run(const std::vector<PlannedCase>& plan) {
    const auto start = Clock::now();
    const double seconds = std::max(std::min(seconds_left(), options_.seconds / least_rounds), seconds_of_a_first_case);
    return runner_.run(plan, rules_, options_.on_result, running_order(plan),
                       [=] { return seconds_since(start) < seconds; });
  }

  // Drawing probes the lane, which takes long if it compiles each shape.
  std::vector<PlannedCase> draw(CaseSearch& search, size_t count) {
    std::vector<PlannedCase> plan;
    try {
      for (const auto start = Clock::now();
           plan.size() < count && (plan.empty() || seconds_since(start) < seconds_of_a_round);) {
        const std::optional<PlannedCase> drawn = search.next();
        if (!drawn) break;
        plan.push_back(*drawn);
      }
    } catch (const Interrupted&) {
      if (!interrupt_signal().empty()) throw;
      if (hunted_.compared == 0) hunted_.problem = "its probes used up the --budget; --as-written leaves them out";
      return {};
    }
    return plan;
  }

  void search() {
    const Path suites = Installation().suites();
    WorkerOptions probing = options_.run.worker;
    probing.deadline = Deadline(seconds_left() + least_seconds_of_a_catch);
    const Probers probers(runner_.specs(), probing, rules_);
    const Surveys surveys = options_.as_written ? Surveys(1) : probers.surveys();
    CaseSearch search(options_.selection, suites, surveys, options_.seed);
    // A fault may reach beyond what the hunt selects.
    Fuzzer fuzzer({{"pr"}}, suites, options_.seed + 1);
    const CaseSupply supply{[&](size_t count) { return cases_inside(fuzzer.draw(count, surveys)); }};
    for (double cases_of_a_job = least_cases_of_a_job; seconds_left() > 0;) {
      const std::vector<PlannedCase> plan = draw(search, std::lround(cases_of_a_job) * options_.run.jobs);
      if (plan.empty()) return;
      const auto start = Clock::now();
      const std::vector<Result> results = run(plan);
      const double pace = static_cast<double>(results.size()) / options_.run.jobs / seconds_since(start);
      cases_of_a_job = std::clamp(pace * seconds_of_a_round, least_cases_of_a_job, most_cases_of_a_job);
      for (const Result& result : results) {
        search.learn_from(result);
        hunted_.compared += result.compared;
        hunted_.known += result.verdict == Verdict::known && is_failure(result.outcome);
      }
      for (const Result& result : results) {
        if (result.verdict == Verdict::new_failure && !is_explained(result)) examine(result, supply);
        if (hunted_.catches.size() >= options_.max_causes) return;
      }
      if (const std::string reason = runner_.why_stopped(); !reason.empty()) throw LaneUnavailable(reason);
      const auto lost = std::ranges::find(results, Outcome::not_run, &Result::outcome);
      if (lost != results.end()) throw LaneUnavailable(lost->message);
    }
  }

  bool is_explained(const Result& failure) {
    return std::ranges::any_of(
        explanations_, [&](const Catch& caught) { return follows_from(failure, caught.smallest, *caught.when); });
  }

  std::optional<Reach> reach_of(const Result& failure, const CaseSupply& supply) {
    // Past the end, each further cause gets only what is left of the first one's time.
    WorkerOptions worker = options_.run.worker;
    // Before it, experiments that never end must leave time for the search, if that is to go on.
    const bool is_last = hunted_.catches.size() + 1 >= options_.max_causes;
    const double most = seconds_left() + least_seconds_of_a_catch;
    worker.deadline = Deadline(is_last ? most : std::min(std::max(seconds_left() / 2, least_seconds_of_a_catch), most));
    try {
      return find_reach_on_lane({failure}, runner_.specs().front(), worker, rules_, supply);
    } catch (const Interrupted&) {
      return std::nullopt;
    }
  }

  Result diagnosed(const Case& c) {
    MemoryBudget memory;
    return Session(runner_.specs().front(), options_.run.worker, memory).run(c, Scrutiny::diagnose);
  }

  // A failure that is just beyond a rule often shrinks into it, and the small case would then show nothing new.
  bool is_new_failure(const Result& result) const {
    const Case c = parse_case_id(result.case_id);
    return ruling_on(result, matching_rules(rules_, {&c, &hunted_.lane, nullptr, &result})).verdict ==
           Verdict::new_failure;
  }

  void shrink_alone(Catch& caught, const std::string& why) {
    WorkerOptions worker = options_.run.worker;
    worker.deadline = Deadline(seconds_of_shrinking);
    const Shrunk shrunk = shrink_on_lane(parse_case_id(caught.smallest.case_id), runner_.specs().front(), worker);
    if (shrunk.smallest && is_new_failure(*shrunk.smallest)) caught.smallest = *shrunk.smallest;
    caught.why_unknown = shrunk.smallest ? why : "it did not fail alone";
  }

  void examine(const Result& failure, const CaseSupply& supply) {
    // Failures that gave no condition would use up the time, so ever fewer of those with their symptom are examined.
    size_t& fruitless = fruitless_[symptom_of(failure)];
    if (fruitless > 0) ++fruitless;
    if (fruitless > 0 && !std::has_single_bit(fruitless)) return;
    const std::optional<Reach> reach = reach_of(failure, supply);
    Catch caught{failure};
    if (reach && reach->is_borne_out()) caught = {failure, reach->when, reach->fresh_cases, reach->fresh_failures};
    if (!caught.when && std::exchange(fruitless, std::max<size_t>(fruitless, 1)) > 0) return;
    try {
      if (reach && caught.when) {
        const Result smallest = diagnosed(reach->smallest);
        if (is_new_failure(smallest)) caught.smallest = smallest;
        caught.smallest.diagnosis = diagnosis_of_both(caught.smallest, diagnosed(parse_case_id(failure.case_id)));
      } else {
        shrink_alone(caught, reach ? "no short condition fits" : "the experiments ran out of time");
      }
    } catch (const Interrupted& interrupt) {
      caught.why_unknown = interrupt.what();  // The failure is still worth its folder.
    }
    const bool is_new = !is_explained(caught.smallest);
    if (caught.when) explanations_.push_back(caught);
    if (is_new) options_.on_catch(hunted_.lane, hunted_.catches.emplace_back(caught));
  }

  const Rules& rules_;
  const HuntOptions& options_;
  Clock::time_point start_ = Clock::now();
  Runner runner_;
  Hunted hunted_;
  std::vector<Catch> explanations_;  ///< The catches with a condition, and further conditions of the same causes.
  std::map<std::string, size_t> fruitless_;  ///< By symptom, the failures since one first gave no condition.
};

}  // namespace

Hunted hunt(const LaneSpec& spec, const Rules& rules, const HuntOptions& options) {
  return Hunter(spec, rules, options).hunt();
}

}  // namespace attest
