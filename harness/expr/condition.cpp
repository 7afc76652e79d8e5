#include "expr/condition.h"

#include <fnmatch.h>

#include "expr/type_check.h"
#include "expr/version.h"
#include "model/parameter.h"

namespace attest {
namespace {

using Kind = Term::Kind;
using Type = Term::Type;

std::optional<std::string_view> look_up(const TextMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::string text_of(const Term& term, const Subject& subject) {
  if (term.kind == Kind::parameter) return std::get<std::string>(parameters()[term.parameter].get(*subject.c));
  return term.kind == Kind::fact ? std::string(*subject.fact(term.text)) : term.text;
}

double number_of(const Term& term, const Subject& subject) {
  const auto operand = [&](size_t i) { return number_of(term.operands[i], subject); };
  switch (term.kind) {
    case Kind::number:
      return term.number;
    case Kind::parameter:
      return std::get<double>(parameters()[term.parameter].get(*subject.c));
    case Kind::fact:
      return subject.fact(term.text) == "true";
    case Kind::negate:
      return -operand(0);
    case Kind::add:
      return operand(0) + operand(1);
    case Kind::subtract:
      return operand(0) - operand(1);
    case Kind::multiply:
      return operand(0) * operand(1);
    case Kind::divide:
      return operand(0) / operand(1);
    case Kind::modulo:
      return std::fmod(operand(0), operand(1));
    default:
      return is_true(term, subject);
  }
}

std::partial_ordering compare(const Term& a, const Term& b, const Subject& subject) {
  if (a.type == Type::version) return compare_versions(text_of(a, subject), text_of(b, subject));
  if (a.type == Type::text) return text_of(a, subject) <=> text_of(b, subject);
  return number_of(a, subject) <=> number_of(b, subject);
}

void add_names(const Term& term, Strings& names) {
  const bool is_name = term.kind == Kind::fact || term.kind == Kind::parameter;
  if (is_name && !contains(names, term.text)) names.push_back(term.text);
  for (const Term& operand : term.operands) add_names(operand, names);
}

// Kleene's logic: empty for "it depends".
std::optional<bool> partial_truth(const Term& term, const Subject& known, const NameTest& is_known) {
  if (!term.is_logical())
    return std::ranges::all_of(names_in(term), is_known) ? std::optional(is_true(term, known)) : std::nullopt;
  const bool decisive = term.kind == Kind::logical_or;
  std::optional<bool> truth = !decisive;
  for (const Term& operand : term.operands) {
    const std::optional<bool> part = partial_truth(operand, known, is_known);
    if (term.kind == Kind::logical_not) return part ? std::optional(!*part) : part;
    if (part == decisive) return part;
    if (!part) truth.reset();
  }
  return truth;
}

}  // namespace

Strings optional_facts(const Lane& lane) {
  Strings names;
  for (const auto& [name, value] : lane.facts.caps) names.push_back("caps." + name);
  for (const auto& [name, value] : lane.facts.versions) names.push_back("version." + name);
  for (const auto& [name, value] : lane.env) names.push_back("env." + name);
  return names;
}

Strings names_in(const Term& term) {
  Strings names;
  add_names(term, names);
  return names;
}

bool may_hold(const Term& term, const Subject& known, const NameTest& is_known) {
  return partial_truth(term, known, is_known).value_or(true);
}

bool may_hold(const Term& term, const Subject& known) {
  return may_hold(term, known, [&](const std::string& name) {
    return Subject::is_result_fact(name) ? known.labels != nullptr && known.labels->contains(name)
                                         : known.fact(name).has_value();
  });
}

bool Subject::has(const std::string& name) const { return fact(name) || (c != nullptr && find_parameter(name)); }

std::optional<std::string_view> Subject::fact(const std::string& name) const {
  if (labels != nullptr && labels->contains(name)) return look_up(*labels, name);
  if (is_test_fact(name) && result != nullptr && result->is_test())
    return name == "test" ? result->test : result->suite;
  if (lane == nullptr) return std::nullopt;
  const Facts& facts = lane->facts;
  if (name == "kernel") return result != nullptr ? std::string_view(result->kernel) : "";
  if (name == "lane") return lane->name;
  if (name == "backend") return lane->backend;
  if (name == "profile") return lane->profile;
  if (name == "platform" && !facts.platform.empty()) return facts.platform;
  if (name == "arch" && !facts.arch.empty()) return std::string_view(facts.arch).substr(0, facts.arch.find(':'));
  if (name.starts_with("version.")) return look_up(facts.versions, name.substr(8));
  if (name.starts_with("env.")) return look_up(lane->env, name.substr(4)).value_or("");
  const auto capability = name.starts_with("caps.") ? facts.caps.find(name.substr(5)) : facts.caps.end();
  if (capability == facts.caps.end()) return std::nullopt;
  return capability->second ? "true" : "false";
}

bool is_true(const Term& term, const Subject& subject) {
  const auto& sides = term.operands;
  const auto holds = [&](const Term& operand) { return is_true(operand, subject); };
  const auto order = [&] { return compare(sides[0], sides[1], subject); };
  const auto equals_first = [&](const Term& other) { return compare(sides[0], other, subject) == 0; };
  switch (term.kind) {
    case Kind::logical_not:
      return !holds(sides[0]);
    case Kind::logical_and:
      return std::ranges::all_of(sides, holds);
    case Kind::logical_or:
      return std::ranges::any_of(sides, holds);
    case Kind::equal:
    case Kind::in:
      return std::any_of(sides.begin() + 1, sides.end(), equals_first);
    case Kind::unequal:
    case Kind::not_in:
      return std::none_of(sides.begin() + 1, sides.end(), equals_first);
    case Kind::less:
      return order() < 0;
    case Kind::at_most:
      return order() <= 0;
    case Kind::greater:
      return order() > 0;
    case Kind::at_least:
      return order() >= 0;
    case Kind::matches:
      return fnmatch(text_of(sides[1], subject).c_str(), text_of(sides[0], subject).c_str(), 0) == 0;
    default:
      return number_of(term, subject) != 0;
  }
}

Condition::Condition(std::string text, const Location& start, const Vocabulary& vocabulary)
    : text_(std::move(text)), root_(parse_term(text_, start)) {
  check_types(root_, vocabulary, start);
  for (const std::string& name : names_in(root_)) {
    const auto index = find_parameter(name);
    index ? parameters_.push_back(*index) : facts_.push_back(name);
  }
}

bool Condition::holds(const Subject& subject) const {
  const auto known = [&](const std::string& name) { return subject.fact(name).has_value(); };
  return (subject.c != nullptr || parameters_.empty()) && std::ranges::all_of(facts_, known) && is_true(root_, subject);
}

}  // namespace attest
