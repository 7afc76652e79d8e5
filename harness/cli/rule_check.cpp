#include "cli/rule_check.h"

#include "base/format.h"
#include "model/hash.h"
#include "plan/fuzz.h"
#include "run/prober.h"
#include "triage/lane_experiments.h"

namespace attest {
namespace {

Checked unchecked(const std::string& reason) {
  return {.note = formatted("The rule is unchecked, so its condition is a guess from the cases that ran: {}.", reason)};
}

Bits rows_on(const Lane& lane, const ResultTable& table, const Bits& rows) {
  return table.where(rows, [&](size_t row) { return &table.lane(row) == &lane; });
}

// The rule would otherwise describe, and excuse, another kernel than the report's.
std::string why_not_the_same(const Lane& recorded, const Lane& now) {
  if (!now.absent.empty()) return formatted("{} is absent here: {}", now.name, first_line(now.absent));
  if (!recorded.code.empty() && recorded.code != now.code) return formatted("the code of {} has changed", now.name);
  return joined(lane_differences(recorded, now), "; ");
}

Checked experiment(const Report& report, const Lane& lane, const std::vector<Result>& failures, const Rules& rules,
                   const CheckFlags& flags) {
  const Backends backends;
  RunOptions options;
  options.worker.timeout = report.run.timeout.value_or(options.worker.timeout);
  options.worker.compile_timeout = report.run.compile_timeout.value_or(options.worker.compile_timeout);
  options.worker.deadline = flags.budget.start();
  const std::vector<LaneSpec> specs = Runner({flags.lane.restore(report, lane, backends)}, options).specs();
  if (const std::string reason = why_not_the_same(lane, specs[0].lane); !reason.empty()) return unchecked(reason);

  const Selection suite{{"pr"}};
  Probers probers(specs, options.worker, rules);
  Fuzzer fuzzer(suite, backends.installation.suites(), /*seed=*/hash_text(lane.name));
  const CaseSupply supply{[&](size_t count) { return cases_inside(fuzzer.draw(count, probers.surveys())); },
                          cases_inside(probers.fit(suite))};
  std::optional<Reach> reach = find_reach_on_lane(failures, specs[0], options.worker, rules, supply);
  if (!interrupt_signal().empty()) throw Interrupted();
  if (!reach) options.worker.deadline.check();
  if (!reach) return unchecked("the failures do not come back alone, or have many causes");
  if (!reach->is_borne_out()) return unchecked("the experiments found no short condition");
  return {reach->when,
          reach->indirectly,
          &lane,
          std::move(reach->failures),
          std::move(reach->passes),
          formatted("Checked on {}: {} of {} that meet the condition fail.{}", lane.name, reach->fresh_failures,
                    counted(reach->fresh_cases, "further case"),
                    reach->is_cut_short ? " The --budget ran out first, so the rule may leave out some cases." : "")};
}

}  // namespace

std::vector<Option> CheckFlags::options() {
  std::vector<Option> all = {budget.option("Time for experiments on the lane"),
                             {"--unchecked", &is_off, "", "Start no lane, and go by the reports alone"}};
  std::ranges::move(lane.options(), std::back_inserter(all));
  return all;
}

Checked check_on_lane(const std::vector<Report>& reports, const ResultTable& table, const Bits& rows,
                      const Rules& rules, const CheckFlags& flags) {
  flags.budget.start();  // Refuses a bad one.
  if (flags.is_off) return unchecked("--unchecked was given");
  for (const Report& report : reports) {
    for (const Lane& lane : report.lanes) {
      const Bits own = rows_on(lane, table, rows);
      if (lane.simulated || table.count_cases(own) < table.count_cases(rows)) continue;
      std::vector<Result> failures;
      for (const Result* failure : table.results(own)) failures.push_back(*failure);
      catch_interrupts();
      try {
        return experiment(report, lane, failures, rules, flags);
      } catch (const InputError& error) {
        if (!flags.lane.lanes.backends.empty()) throw;
        return {.note = formatted("{}\n{}", unchecked("its lane was not started").note, error.what())};
      } catch (const LaneUnavailable& error) {
        return unchecked(first_line(error.what()));
      } catch (const Interrupted&) {
        if (!interrupt_signal().empty()) throw;
        return unchecked("the --budget ran out");
      }
    }
  }
  return unchecked("no one real lane has all the failures");
}

}  // namespace attest
