#include "run/runner.h"

#include "expect/verdict.h"
#include "model/case_id.h"
#include "run/interrupt.h"
#include "run/trial.h"
#include "system/parallel.h"
#include "text/format.h"

namespace attest {

Runner::Runner(std::vector<LaneSpec> specs, const RunOptions& options)
    : specs_(std::move(specs)), options_(options), workers_(specs_.size() * options.jobs), failed_(specs_.size()) {
  parallel_for(specs_.size(), core_count(), [&](size_t index, size_t) {
    Lane& lane = specs_[index].lane;
    try {
      const Hello& hello = worker(0, index).start();
      lane.absent = hello.absent;
      lane.facts = hello.facts;
      for (const std::string& name : hello.precision) {
        const auto declared = enum_from<PrecisionClass>(name);
        if (!declared)
          lane.absent = "its worker declares an " + unknown_name("precision class", name, names_of<PrecisionClass>());
        else if (std::ranges::count(lane.precision, *declared) == 0)
          lane.precision.push_back(*declared);
      }
    } catch (const Interrupted& interrupt) {
      lane.absent = formatted("{} while it started", interrupt.what());
    }
  });
}

Worker& Runner::worker(size_t job, size_t lane) {
  auto& slot = workers_[job * specs_.size() + lane];
  if (!slot) slot = std::make_unique<Worker>(specs_[lane], options_.worker);
  return *slot;
}

std::string Runner::why_not_run(size_t lane) const {
  if (!specs_[lane].lane.absent.empty()) return "the lane is absent";
  if (!interrupt_signal().empty()) return Interrupted().what();
  return options_.fail_fast && failed_[lane] ? "--fail-fast stopped the lane" : "";
}

bool Runner::can_run() const {
  for (size_t lane = 0; lane < specs_.size(); ++lane) {
    if (why_not_run(lane).empty()) return true;
  }
  return false;
}

void Runner::run_case(const PlannedCase& planned, const Rules& rules, size_t job, std::span<Result> results) {
  const Case c = parse_case_id(planned.id);
  const double bytes = bytes_needed(c);
  std::optional<MemoryBudget::Lease> lease;
  std::optional<Trial> trial;
  for (size_t lane = 0; lane < specs_.size(); ++lane) {
    const Result blank{.case_id = planned.id, .lane = specs_[lane].lane.name, .name = planned.name};
    Result& result = results[lane] = blank;
    const auto conclude = [&](Outcome outcome, std::string message) {
      result = blank;
      result.outcome = outcome;
      result.message = std::move(message);
    };
    const Subject subject{&c, &specs_[lane].lane, nullptr, &result};
    const Rule* skip = options_.run_skipped ? nullptr : skipping_rule(rules, subject);
    try {
      if (std::string reason = why_not_run(lane); !reason.empty()) {
        conclude(Outcome::not_run, std::move(reason));
      } else if (skip != nullptr) {
        conclude(Outcome::skipped, skip->reason);
      } else if (bytes > memory_.total()) {
        conclude(Outcome::unsupported,
                 formatted("too large for this machine's memory: it needs {:.3g} GB, and {:.3g} GB can be used",
                           bytes / 1e9, memory_.total() / 1e9));
      } else {
        if (!lease) lease.emplace(memory_, bytes);
        if (!trial) trial.emplace(c, options_.diagnose);
        const auto& classes = specs_[lane].lane.precision;
        trial->run_on(worker(job, lane), {classes.begin(), classes.end()}, result);
      }
    } catch (const Interrupted& interrupt) {
      conclude(Outcome::not_run, interrupt.what());
    } catch (const std::exception& error) {
      conclude(Outcome::not_run, formatted("the harness failed: {}", error.what()));
      worker(job, lane).stop();
    }
    assign_verdict(result, matching_rules(rules, subject));
    if (result.verdict == Verdict::new_failure) failed_[lane] = true;
  }
}

std::vector<Result> Runner::run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe) {
  std::vector<Result> results(plan.size() * specs_.size());
  std::mutex observing;
  parallel_for(plan.size(), options_.jobs, [&](size_t index, size_t job) {
    const std::span<Result> of_case = std::span(results).subspan(index * specs_.size(), specs_.size());
    run_case(plan[index], rules, job, of_case);
    const std::lock_guard lock(observing);
    for (const Result& result : of_case) observe(result);
  });
  return results;
}

}  // namespace attest
