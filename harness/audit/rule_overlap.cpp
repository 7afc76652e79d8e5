#include "audit/rule_overlap.h"

#include "base/format.h"

namespace attest {
namespace {

using enum Finding::Kind;

constexpr size_t max_partners = 3;

// Two rules that cannot both be right about a case.
bool contradict(const Rule& a, const Rule& b) {
  if (a.skips() || b.skips()) return a.skips() != b.skips();
  return !a.sometimes && !b.sometimes &&
         std::ranges::none_of(a.expect, [&](Outcome outcome) { return b.expects(outcome); });
}

void unite(Bits& into, const Bits& more) {
  into.resize(more.size());
  into |= more;
}

}  // namespace

RuleOverlap::RuleOverlap(const Rules& rules, KnownCases& known_cases, const std::vector<AuditedLane>& given,
                         const Vocabulary& vocabulary)
    : rules_(rules),
      known_cases_(known_cases),
      states_(rules.size(), {Bits(known_cases.size()), Bits(known_cases.size())}) {
  std::vector<const Rule*> all;
  for (const Rule& rule : rules) all.push_back(&rule);
  imagined_ = imagine_lanes(all, vocabulary);
  for (const AuditedLane& audited : given) look_from(audited, /*counts=*/true);
  for (const AuditedLane& audited : imagined_.lanes) look_from(audited, given.empty());
}

void RuleOverlap::look_from(const AuditedLane& audited, bool counts) {
  std::vector<std::pair<size_t, Bits>> matches;
  for (size_t i = 0; i < rules_.size(); ++i) {
    states_[i].in_scope |= audited.lane != nullptr && may_hold(rules_[i].scope.root(), audited.subject());
    if (Bits rows = known_cases_.matching(rules_[i], audited); rows.any()) matches.emplace_back(i, std::move(rows));
  }
  for (const auto& [i, rows] : matches) {
    states_[i].anywhere |= rows;
    if (counts) {
      states_[i].counted |= rows;
      unite(states_[i].by_arch[audited.arch()], rows);
    }
    compare(i, matches, rows, audited);
  }
}

void RuleOverlap::compare(size_t index, const std::vector<std::pair<size_t, Bits>>& matches, const Bits& own,
                          const AuditedLane& audited) {
  const Rule& rule = rules_[index];
  // An imagined lane may pair a backend with a kernel that it never runs.
  const auto is_real = [&](const Rule& r) {
    return !audited.imagines("kernel") || !contains(r.when.facts(), "backend");
  };
  State& state = states_[index];
  Bits left = own;
  for (const auto& [other, rows] : matches) {
    const bool comes_first = rules_[other].skips() == rule.skips() ? other < index : rules_[other].skips();
    if (!comes_first) continue;
    if (!state.decides && subsumes(rules_[other], rule) && left.intersects(rows)) {
      left -= rows;
      state.shadows.insert(other);
    }
    const bool has_room = state.conflicts.size() < max_partners || state.conflicts.contains(other);
    if (has_room && contradict(rules_[other], rule) && own.intersects(rows) && is_real(rule) && is_real(rules_[other]))
      unite(state.conflicts[other], own & rows);
  }
  state.decides |= left.any();
}

std::map<std::string, size_t> RuleOverlap::cases_by_arch(size_t rule) const {
  std::map<std::string, size_t> counts;
  for (const auto& [arch, rows] : states_[rule].by_arch) counts[arch] = rows.count();
  return counts;
}

std::vector<ArchSummary> RuleOverlap::arches() const {
  std::map<std::string, std::array<Bits, 2>> lost;
  for (size_t i = 0; i < rules_.size(); ++i) {
    for (const auto& [arch, rows] : states_[i].by_arch) unite(lost[arch][rules_[i].skips() ? 0 : 1], rows);
  }
  std::vector<ArchSummary> summaries;
  summaries.reserve(lost.size());
  for (const auto& [arch, rows] : lost) summaries.push_back({arch, rows[0].count(), rows[1].count()});
  return summaries;
}

void RuleOverlap::add_findings(size_t index, bool seen, Findings& findings) const {
  const Rule& rule = rules_[index];
  const State& state = states_[index];
  const bool certain = !imagined_.too_many.contains(&rule);
  // Which tests exist is known only from the reports, and they may hold a part of a suite.
  if (rule.names_tests() && state.anywhere.none()) {
    if (known_cases_.test_count() == 0) return;
    return findings.push_back(
        advice(matches_nothing, rule,
               formatted("It matches none of the {} in these reports.", counted(known_cases_.test_count(), "test"))));
  }
  if (state.anywhere.none() && !seen && known_cases_.may_match_after_a_move(rule)) {
    return findings.push_back(advice(
        matches_nothing, rule, "It matches no case as written. A report shows whether it matches one that moved."));
  }
  if (state.anywhere.none() && !seen && certain) {
    return findings.push_back(
        problem(matches_nothing, rule,
                formatted("On no lane can it match any of the {} audited.", counted(known_cases_.size(), "case"))));
  }
  if (state.in_scope && state.counted.none() && !seen) {
    findings.push_back(advice(matches_nothing, rule, "It matches nothing on these lanes, though it could on others."));
  }
  if (state.anywhere.any() && !state.decides && certain) {
    Strings names;
    for (const size_t other : state.shadows)
      names.push_back(formatted("{} ({})", rules_[other].id, rules_[other].location.label()));
    return findings.push_back(
        problem(shadowed, rule,
                formatted("It never decides: its {} covered first by {}.",
                          counted(state.anywhere.count(), "case") + (state.anywhere.count() == 1 ? " is" : " are"),
                          joined(names, ", "))));
  }
  for (const auto& [other, rows] : state.conflicts) {
    findings.push_back(problem(conflicting, rule,
                               formatted("It expects {}, and {} ({}) expects {}, in {} such as {}.", rule.expect_text(),
                                         rules_[other].id, rules_[other].location.label(), rules_[other].expect_text(),
                                         counted(rows.count(), "case"), known_cases_.id(rows.find_first()))));
    // A case may well have two bugs, but a rule that is contradicted wherever it matches is wrong.
    findings.back().gates = rows == state.anywhere || (!rules_[other].skips() && rows == states_[other].anywhere);
  }
}

}  // namespace attest
