#include "audit/narrow.h"

#include <span>

#include "base/format.h"
#include "base/splice.h"
#include "expr/clauses.h"

namespace attest {
namespace {

using Kind = Term::Kind;

// The text of an alternative: an operand of `or`, or an item of a list as an equality.
std::string as_condition(const Condition& condition, const Term& choice, const std::string& part) {
  return choice.kind == Kind::in ? condition.text_of(choice.operands[0]) + " == " + part : part;
}

std::string rebuilt(const Condition& condition, const Term& choice, const Strings& parts) {
  if (parts.size() == 1) return as_condition(condition, choice, parts[0]);
  if (choice.kind == Kind::logical_or) return joined(parts, " or ");
  return formatted("{} in [{}]", condition.text_of(choice.operands[0]), joined(parts, ", "));
}

// 1 for `name > constant` and `>=`, -1 for `<` and `<=`, else 0.
int direction(const Term& term) {
  const bool is_upper = term.kind == Kind::less || term.kind == Kind::at_most;
  const bool is_lower = term.kind == Kind::greater || term.kind == Kind::at_least;
  if (!(is_upper || is_lower) || !term.operands[0].operands.empty()) return 0;
  if (term.operands[1].kind != Kind::number && term.operands[1].kind != Kind::quoted) return 0;
  return is_upper ? -1 : 1;
}

}  // namespace

Narrowing::Narrowing(const Rule& rule, SubjectTable& table, Vocabulary vocabulary)
    : table_(table), vocabulary_(std::move(vocabulary)), scope_(rule.scope), when_(rule.when) {
  for (const std::string& fact : rule.facts()) vocabulary_.declare(fact);
}

// Innermost first, so that an untried part does not go with the alternative around it.
std::optional<Narrowing::Choice> Narrowing::find_choice(const Condition& condition, const Term& term,
                                                        const Bits& needed, const Bits& passes) {
  if (term.kind == Kind::logical_and || term.kind == Kind::logical_or) {
    for (const Term& operand : term.operands) {
      if (auto inner = find_choice(condition, operand, needed, passes)) return inner;
    }
  }
  if (term.kind != Kind::logical_or && (term.kind != Kind::in || !term.operands[0].operands.empty()))
    return std::nullopt;
  Choice choice{&term};
  for (size_t i = term.kind == Kind::in ? 1 : 0; i < term.operands.size(); ++i) {
    const std::string part = condition.text_of(term.operands[i]);
    const Bits holds = table_.select(parse(as_condition(condition, term, part)));
    (holds.intersects(passes) && !holds.intersects(needed) ? choice.dropped : choice.kept).push_back(part);
  }
  return choice.kept.empty() || choice.dropped.empty() ? std::nullopt : std::optional(choice);
}

void Narrowing::drop_alternatives(const Bits& needed, const Bits& passes) {
  while (const auto choice = find_choice(when_, when_.root(), needed, passes & rows())) {
    when_ =
        parse(spliced(text(), {{choice->term->begin, choice->term->end, rebuilt(when_, *choice->term, choice->kept)}}));
  }
  // The scope is shared with other rules, so its alternatives are excluded here.
  while (const auto choice = find_choice(scope_, scope_.root(), needed, passes & rows())) {
    require("not (" + rebuilt(scope_, *choice->term, choice->dropped) + ")");
  }
}

void Narrowing::require(const std::string& condition) {
  if (condition.empty()) return;
  for (const std::string& word : words_in(condition)) vocabulary_.declare(word);
  const Condition added = parse(condition);
  const Term& root = when_.root();
  const auto terms = root.kind == Kind::logical_and ? std::span(root.operands) : std::span(&root, 1);
  const auto looser = std::ranges::find_if(terms, [&](const Term& term) {
    const bool is_chained = std::ranges::any_of(
        terms, [&](const Term& other) { return &other != &term && other.begin < term.end && term.begin < other.end; });
    return direction(term) != 0 && direction(term) == direction(added.root()) &&
           names_in(term) == names_in(added.root()) && !is_chained;
  });
  when_ = parse(looser == terms.end() ? conjunction(text(), condition)
                                      : spliced(text(), {{looser->begin, looser->end, condition}}));
}

}  // namespace attest
