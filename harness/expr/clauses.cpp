#include "expr/clauses.h"

#include "base/format.h"
#include "model/parameter.h"

namespace attest {
namespace {

using Kind = Term::Kind;

void add_deciding(const Term& term, const Condition& condition, const Subject& subject, Strings& clauses) {
  if (term.kind != Kind::logical_and && term.kind != Kind::logical_or) {
    Strings values;
    for (const std::string& name : names_in(term)) values.push_back(name + " is " + literal_of(name, subject));
    clauses.push_back(condition.text_of(term) + (values.empty() ? "" : " (" + joined(values, ", ") + ")"));
    return;
  }
  const bool truth = is_true(term, subject), one_suffices = truth == (term.kind == Kind::logical_or);
  for (const Term& operand : term.operands) {
    if (is_true(operand, subject) != truth) continue;
    add_deciding(operand, condition, subject, clauses);
    if (one_suffices) return;
  }
}

void add_words(const Term& term, Strings& found) {
  if (term.kind == Kind::word) found.push_back(term.text);
  for (const Term& operand : term.operands) add_words(operand, found);
}

bool needs_brackets_under_and(const std::string& condition) {
  const Term root = parse_term(condition, {});
  return root.kind == Kind::logical_or && root.begin == 0;
}

std::string text_that_fits(std::string_view pattern) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const size_t close = pattern[i] == '[' ? pattern.find(']', i + 2) : std::string_view::npos;
    if (close != std::string_view::npos) {
      text += pattern[i + 1] == '!' || pattern[i + 1] == '^' ? '~' : pattern[i + 1];
      i = close;
    } else {
      text += pattern[i];  // A wildcard fits itself.
    }
  }
  return text;
}

void add_required(const Term& term, const std::string& fact, const std::vector<Kind>& comparisons, Strings& texts) {
  if (term.kind == Kind::logical_not) return;
  const bool is_about_it = std::ranges::count(comparisons, term.kind) > 0 && contains(names_in(term), fact);
  for (const Term& operand : term.operands) {
    if (is_about_it && operand.kind == Kind::quoted) texts.push_back(operand.text);
    add_required(operand, fact, comparisons, texts);
  }
}

}  // namespace

Decision decide(const Condition& condition, const Subject& subject) {
  for (const std::string& name : names_in(condition.root())) {
    if (!subject.has(name)) return {false, {formatted("it names {}, which is not known here", name)}};
  }
  Decision decision{is_true(condition.root(), subject)};
  if (!condition.text().empty()) add_deciding(condition.root(), condition, subject, decision.clauses);
  return decision;
}

std::string quoted_literal(std::string_view text) {
  const char* quote = contains(text, "\"") ? "'" : "\"";
  return contains(text, quote) ? "" : quote + std::string(text) + quote;
}

std::string literal_of(const std::string& name, const Subject& subject) {
  if (!subject.has(name)) return "";
  const auto index = find_parameter(name);
  if (!index) return name.starts_with("caps.") ? std::string(*subject.fact(name)) : quoted_literal(*subject.fact(name));
  const Parameter& parameter = parameters()[*index];
  const std::string text = parameter.print(parameter.get(*subject.c));
  const bool quote = parameter.kind == Parameter::Kind::text ||
                     (parameter.kind == Parameter::Kind::choice && std::isalpha(text[0]) == 0);
  return quote ? quoted_literal(text) : text;
}

Strings words_in(const std::string& condition) {
  Strings found;
  add_words(parse_term(condition, {}), found);
  return found;
}

std::string conjunction(const std::string& first, const std::string& second) {
  if (first.empty() || second.empty()) return first + second;
  const auto side = [](const std::string& text) { return needs_brackets_under_and(text) ? "(" + text + ")" : text; };
  return side(first) + " and " + side(second);
}

Strings values_required(const Term& term, const std::string& fact) {
  Strings values;
  add_required(term, fact, {Kind::equal, Kind::in}, values);
  return values;
}

Strings patterns_required(const Term& term, const std::string& fact) {
  Strings patterns;
  add_required(term, fact, {Kind::matches}, patterns);
  return patterns;
}

Strings values_compared(const Term& term, const std::string& fact) {
  Strings values;
  const bool about_it = term.is_comparison() && contains(names_in(term), fact);
  for (const Term& operand : term.operands) {
    if (about_it && operand.kind == Kind::quoted) {
      values.push_back(term.kind == Kind::matches ? text_that_fits(operand.text) : operand.text);
    }
    std::ranges::move(values_compared(operand, fact), std::back_inserter(values));
  }
  return values;
}

}  // namespace attest
