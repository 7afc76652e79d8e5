#include "audit/capability.h"

#include <set>

#include "base/format.h"
#include "base/splice.h"
#include "expr/clauses.h"

namespace attest {
namespace {

// The largest parts of a condition that read the arch alone.
void collect_arch_terms(const Term& term, std::vector<const Term*>& found) {
  if (names_in(term) == Strings{"arch"}) return found.push_back(&term);
  if (!term.is_logical()) return;
  for (const Term& operand : term.operands) collect_arch_terms(operand, found);
}

std::string replaced(const Condition& condition, const std::vector<const Term*>& terms, const std::string& text) {
  std::vector<Splice> splices;
  splices.reserve(terms.size());
  for (const Term* term : terms) splices.push_back({term->begin, term->end, text});
  return spliced(condition.text(), splices);
}

struct Witness {
  const Lane* lane = nullptr;
  bool listed = false;
  bool failed = false;
  bool passed = false;
};

bool explains(const std::string& capability, bool value, const std::vector<Witness>& witnesses) {
  std::set<std::string> listed, explained;
  bool contrast = false;
  for (const Witness& witness : witnesses) {
    const auto found = witness.lane->facts.caps.find(capability);
    const bool known = found != witness.lane->facts.caps.end(), holds = known && found->second == value;
    if (holds && !witness.failed && (witness.passed || !witness.listed)) return false;
    if (!holds && witness.failed && witness.listed) return false;
    const std::string arch(Subject{nullptr, witness.lane}.fact("arch").value_or(""));
    if (witness.listed && (witness.failed || !witness.passed)) listed.insert(arch);
    if (witness.listed && holds) explained.insert(arch);
    contrast |= known && !holds && !witness.failed;
  }
  return contrast && !listed.empty() && listed == explained;
}

}  // namespace

std::optional<Finding> find_capability(const Rule& rule, const std::vector<const Lane*>& lanes, ResultTable& table,
                                       Vocabulary vocabulary) {
  const bool in_scope = !contains(rule.when.facts(), "arch");
  const Condition& naming = in_scope ? rule.scope : rule.when;
  std::vector<const Term*> terms;
  collect_arch_terms(naming.root(), terms);
  if (terms.empty() || lanes.size() < 2) return std::nullopt;
  for (const std::string& fact : rule.facts()) vocabulary.declare(fact);
  Rule anywhere = rule;
  (in_scope ? anywhere.scope : anywhere.when) = Condition(replaced(naming, terms, "true"), {}, vocabulary);

  const Bits rows = table.matching(anywhere), failures = table.hidden(rule, rows);
  std::set<const Lane*> failed, passed;
  for (const size_t row : members(failures)) failed.insert(&table.lane(row));
  for (const size_t row : members(rows & table.with(Outcome::pass))) passed.insert(&table.lane(row));
  // A file for one arch says nothing of the others, unless they were seen to pass.
  if (in_scope && (failed.empty() || std::ranges::includes(failed, passed))) return std::nullopt;
  std::vector<Witness> witnesses;
  std::set<std::string> capabilities;
  for (const Lane* lane : lanes) {
    const Subject subject{nullptr, lane};
    if (!subject.has("arch") || !may_hold(anywhere.scope.root(), subject) || !may_hold(anywhere.when.root(), subject))
      continue;
    witnesses.push_back({lane, may_hold(naming.root(), subject), failed.contains(lane), passed.contains(lane)});
    for (const auto& [name, value] : lane->facts.caps) capabilities.insert(name);
  }
  for (const std::string& name : capabilities) {
    for (const bool value : {false, true}) {
      if (!explains(name, value, witnesses)) continue;
      const std::string test = (value ? "caps." : "not caps.") + name;
      const std::string rest = replaced(naming, terms, test);
      return advice(
          Finding::Kind::arch_list, rule,
          formatted(
              "On the {} that it concerns, {} draws the same line as the arch does{}, and holds on other arches too.",
              counted(witnesses.size(), "lane"), test, in_scope ? " in its file's scope" : ""),
          "when: " + (in_scope ? conjunction(rest, rule.when.text()) : rest));
    }
  }
  return std::nullopt;
}

}  // namespace attest
