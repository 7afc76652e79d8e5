#include "audit/known_cases.h"

#include <unordered_set>

#include "expr/clauses.h"
#include "model/case_id.h"
#include "plan/carriers.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr size_t max_lanes_per_rule = 256;
constexpr const char* other_value = "(other)";

std::set<std::string> values_to_try(const std::string& fact, const std::vector<const Rule*>& rules,
                                    const Vocabulary& vocabulary) {
  if (fact.starts_with("caps.")) return {"true", "false"};
  const bool is_version = fact.starts_with("version.");
  std::set<std::string> values = {is_version ? "0" : other_value};
  if (const auto known = vocabulary.facts.find(fact); known != vocabulary.facts.end()) {
    values.insert(known->second.values.begin(), known->second.values.end());
  }
  for (const Rule* rule : rules) {
    for (const Condition* condition : {&rule->scope, &rule->when}) {
      for (const std::string& value : values_compared(condition->root(), fact)) {
        values.insert(value);
        if (is_version) values.insert(value.substr(0, value.find('+')) + ".post1");
      }
    }
  }
  return values;
}

Strings lane_facts(const Rule& rule) {
  Strings names = rule.facts();
  std::erase_if(names, Subject::is_test_fact);
  return names;
}

struct Enumeration {
  const Rule& rule;
  const std::map<std::string, std::set<std::string>>& values;
  Strings names = lane_facts(rule);
  std::vector<TextMap> found;

  void extend(TextMap facts) {
    const Subject known{nullptr, nullptr, &facts};
    if (found.size() > max_lanes_per_rule || !may_hold(rule.scope.root(), known) || !may_hold(rule.when.root(), known))
      return;
    if (facts.size() == names.size()) return found.push_back(std::move(facts));
    const std::string& name = names[facts.size()];
    for (const std::string& value : values.at(name)) {
      facts[name] = value;
      extend(facts);
    }
  }
};

}  // namespace

bool AuditedLane::imagines(const std::string& fact) const {
  return facts.contains(fact) && facts.at(fact) != other_value;
}

std::string AuditedLane::arch() const {
  for (const char* name : {"arch", "platform"}) {
    if (const auto value = subject().fact(name)) return std::string(*value);
  }
  return "any";
}

ImaginedLanes imagine_lanes(const std::vector<const Rule*>& rules, const Vocabulary& vocabulary) {
  ImaginedLanes imagined;
  std::map<std::string, std::set<std::string>> values;
  std::set<TextMap> seen;
  for (const Rule* rule : rules) {
    for (const std::string& fact : lane_facts(*rule)) {
      if (!values.contains(fact)) values[fact] = values_to_try(fact, rules, vocabulary);
    }
    Enumeration enumeration{*rule, values};
    enumeration.extend({});
    if (enumeration.found.size() > max_lanes_per_rule) imagined.too_many.insert(rule);
    for (TextMap& facts : enumeration.found) {
      if (seen.insert(facts).second) imagined.lanes.push_back({nullptr, std::move(facts)});
    }
  }
  return imagined;
}

std::vector<Subject> KnownCases::make_rows(const Strings& ids, const std::vector<const Result*>& tests) {
  std::unordered_set<std::string_view> seen;
  std::ranges::copy_if(ids, std::back_inserter(ids_), [&](const std::string& id) { return seen.insert(id).second; });
  cases_.resize(size());
  std::vector<Subject> rows(size());
  parallel_for(size(), core_count(), [&](size_t i, size_t) { rows[i].c = &(cases_[i] = parse_case_id(ids_[i])); });
  seen.clear();
  for (const Result* test : tests) {
    if (!seen.insert(test->case_id).second) continue;
    ids_.push_back(test->case_id);
    rows.push_back({.result = test});
  }
  return rows;
}

KnownCases::KnownCases(const Strings& ids, const std::vector<const Result*>& tests) : table_(make_rows(ids, tests)) {}

Bits KnownCases::matching(const Rule& rule, const AuditedLane& audited) {
  const Subject there = audited.subject();
  Bits rows = table_.select(rule.scope, &there);
  return rows.any() ? rows & table_.select(rule.when, &there) : rows;
}

bool KnownCases::may_match_after_a_move(const Rule& rule) const {
  const auto may_match = [&](const Case& c) {
    return may_hold_after_a_move(rule.scope, {&c}) && may_hold_after_a_move(rule.when, {&c});
  };
  return std::ranges::any_of(names_in(rule.when.root()), follows_carriers) && may_hold_at_some_carriers(rule.when) &&
         std::ranges::any_of(cases_, may_match);
}

bool subsumes(const Rule& wide, const Rule& narrow) {
  if (wide.skips() || narrow.skips()) return wide.skips();
  const auto is_implied = [&](const std::string& signature) {
    return std::ranges::any_of(wide.signatures, [&](const std::string& part) { return contains(signature, part); });
  };
  const bool takes_its_signatures =
      wide.signatures.empty() || (!narrow.signatures.empty() && std::ranges::all_of(narrow.signatures, is_implied));
  // Under a bound, a wrong shape or an output of zeros needs a signature of its own.
  const auto is_shared = [&](const std::string& signature) { return contains(wide.signatures, signature); };
  if (wide.max_error && !std::ranges::all_of(narrow.signatures, is_shared) &&
      !std::ranges::all_of(narrow.signatures, [](const std::string& signature) { return signature.ends_with(':'); }))
    return false;
  return std::ranges::all_of(narrow.expect, [&](Outcome outcome) { return wide.expects(outcome); }) &&
         takes_its_signatures && wide.max_wrong.value_or(1) >= narrow.max_wrong.value_or(1) &&
         wide.max_error.value_or(INFINITY) >= narrow.max_error.value_or(INFINITY);
}

}  // namespace attest
