#include "parity/parity.h"

#include "base/format.h"
#include "render/summary.h"
#include "results/status.h"

namespace attest {
namespace {

struct Finding {
  Parity status = Parity::not_compared;
  std::string message;
};

bool is_new_failure(const Result& result) { return result.verdict == Verdict::new_failure; }

std::string words_of(const Result& result) {
  return formatted("{} on {}: {}", name_of(result.outcome), result.lane,
                   result.diagnosis.empty() ? first_line(result.message) : result.diagnosis.text);
}

// What keeps these results from being compared, the gravest first.
std::optional<Finding> obstacle(const Report& report, const std::vector<const Result*>& results) {
  const bool all_have_outputs = std::ranges::none_of(results, [](auto* result) { return result->digests.empty(); });
  for (const Result* result : results) {
    if (result->fault() == Fault::harness) return {{Parity::harness_error, words_of(*result)}};
  }
  for (const Result* result : results) {
    if (is_new_failure(*result) && !all_have_outputs) return {{Parity::defect, words_of(*result)}};
  }
  for (const Result* result : results) {
    if (result->outcome != Outcome::not_run) continue;
    const std::string& absent = report.lane(result->lane).absent;
    return {{Parity::absent, formatted("{}: {}", result->lane, first_line(absent.empty() ? result->message : absent))}};
  }
  if (std::ranges::any_of(results, [](auto* result) { return is_new_failure(*result); })) return std::nullopt;
  for (const Result* result : results) {
    if (result->verdict == Verdict::known)
      return {{Parity::gap, formatted("{} on {}: rule {} ({})", name_of(result->outcome), result->lane, result->rule,
                                      result->issue)}};
  }
  for (const Result* result : results) {
    if (result->outcome == Outcome::unsupported) return {{Parity::not_compared, words_of(*result)}};
  }
  return all_have_outputs ? std::nullopt : std::optional<Finding>({Parity::not_compared, "the call has no outputs"});
}

Finding compare_pair(const Report& report, const Result& first, const Result& second, bool bitwise) {
  if (auto found = obstacle(report, {&first, &second})) return *found;
  const Result* wrong = is_new_failure(second) ? &second : is_new_failure(first) ? &first : nullptr;
  if (first.digests == second.digests)
    return wrong != nullptr ? Finding{Parity::defect, "the outputs are identical, but: " + words_of(*wrong)}
                            : Finding{Parity::identical};
  if (wrong != nullptr) return {Parity::drift, formatted("{}; {}", second.difference, words_of(*wrong))};
  const bool are_held = first.outcome == Outcome::pass && second.outcome == Outcome::pass;
  if (bitwise) return {Parity::drift, second.difference + (are_held ? "; both are within the bound" : "")};
  return are_held ? Finding{Parity::within_bound, second.difference}
                  : Finding{Parity::not_compared, words_of(first.outcome == Outcome::pass ? second : first)};
}

Finding compare_digests(const Report& report, const Result& result, const TextMap* stored) {
  if (auto found = obstacle(report, {&result})) {
    // A digest records a pass, so a rule that excuses a failure does not cover it. A skip is meant to.
    const bool is_lost =
        found->status == Parity::not_compared || (found->status == Parity::gap && is_failure(result.outcome));
    if (is_lost && stored != nullptr) return {Parity::lost, "it has a digest, but now: " + found->message};
    return *found;
  }
  if (stored == nullptr || *stored == result.digests) {
    if (is_new_failure(result)) return {Parity::defect, words_of(result)};
    return stored == nullptr ? Finding{Parity::no_digest, "it was never blessed"} : Finding{Parity::identical};
  }
  Strings changed;
  for (const auto& [name, digest] : result.digests) {
    if (!stored->contains(name) || stored->at(name) != digest) changed.push_back(name);
  }
  return {Parity::drift,
          formatted("the digest of {} changed; {}", changed.empty() ? "an output" : joined(changed, " and "),
                    result.outcome == Outcome::pass ? "it is still within the bound" : words_of(result))};
}

void bless_case(const Result& result, Finding& finding, Golden& golden, const Lane& lane) {
  const bool is_stale = finding.status == Parity::drift || finding.status == Parity::no_digest;
  if (finding.status == Parity::lost) {
    golden.update(lane).digests.erase(result.case_id);
    finding = {Parity::removed, words_of(result)};
  } else if (is_stale && !is_failure(result.outcome)) {
    golden.update(lane).digests[result.case_id] = result.digests;
    finding = {Parity::blessed, finding.status == Parity::drift ? "its digest was replaced" : "its digest was added"};
  }
}

ParityReport finished(ParityReport parity, const Report& report) {
  if (!report.run.interrupted.empty()) parity.problems.push_back("The run is incomplete: " + report.run.interrupted);
  for (const Lane& lane : report.lanes) {
    // An absent engine is reported as that.
    const bool is_explained = std::ranges::any_of(parity.results, [&](const ParityResult& result) {
      constexpr std::array explaining = {Parity::identical, Parity::within_bound, Parity::blessed, Parity::drift,
                                         Parity::absent};
      return result.lane == lane.name && std::ranges::count(explaining, result.status) > 0;
    });
    const bool is_an_empty_shard = report.results.empty() && report.run.shard_count > 1;
    if (!is_explained && lane.name != parity.against && !is_an_empty_shard)
      parity.problems.push_back(formatted("No case of {} was compared.", lane.name));
  }
  parity.unmet_requirements = report.run.unmet_requirements;
  const Summary summary = summarize(report);
  for (const auto& passes : summary.unexpected_passes) {
    parity.unexpected_passes.push_back(formatted("{} passed although {} ({}) expects a failure, such as {} on {}.",
                                                 counted(passes.size(), "result"), passes[0]->rule, passes[0]->issue,
                                                 passes[0]->case_id, passes[0]->lane));
  }
  return parity;
}

}  // namespace

int ParityReport::exit_status() const {
  if (count(Parity::drift) + count(Parity::defect) + count(Parity::lost) > 0) return exit_failure;
  if (count(Parity::absent) + count(Parity::harness_error) + count(Parity::no_digest) + problems.size() > 0)
    return exit_infrastructure;
  return unmet_requirements.empty() && unexpected_passes.empty() ? exit_ok : exit_failure;
}

ParityReport compare_lanes(const Report& report, bool bitwise) {
  ParityReport parity{report.lanes.front().name};
  const Result* first = nullptr;
  for (const Result& result : report.results) {
    if (result.lane == parity.against) {
      first = &result;
    } else {
      Finding finding = compare_pair(report, *first, result, bitwise);
      parity.results.push_back({result.case_id, result.lane, finding.status, std::move(finding.message)});
    }
  }
  return finished(std::move(parity), report);
}

ParityReport compare_with_golden(const Report& report, Golden& golden, bool bless) {
  ParityReport parity{golden.path.string()};
  for (const Lane& lane : report.lanes) {
    if (std::string note = golden.describe_changes(lane); !note.empty()) parity.notes.push_back(std::move(note));
  }
  auto tallies = tally_lanes(report);
  for (const Result& result : report.results) {
    const Lane& lane = report.lane(result.lane);
    Finding finding = compare_digests(report, result, golden.digests_of(lane, result.case_id));
    if (bless && (finding.status != Parity::lost || tallies[lane.name].compared > 0))
      bless_case(result, finding, golden, lane);
    parity.results.push_back({result.case_id, result.lane, finding.status, std::move(finding.message)});
  }
  return finished(std::move(parity), report);
}

}  // namespace attest
