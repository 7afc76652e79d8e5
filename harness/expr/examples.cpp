#include "expr/examples.h"

namespace attest {
namespace {

std::vector<Subject> as_rows(const std::vector<Case>& first, const std::vector<Case>& second) {
  std::vector<Subject> rows;
  for (const std::vector<Case>* cases : {&first, &second}) {
    for (const Case& c : *cases) rows.push_back({&c});
  }
  return rows;
}

}  // namespace

Examples::Examples(const std::vector<Case>& wanted_cases, const std::vector<Case>& unwanted_cases, Hints hints)
    : table(as_rows(wanted_cases, unwanted_cases)),
      learner(table, {}, std::move(hints)),
      wanted(first(wanted_cases.size())),
      unwanted(~wanted) {}

Condition learned_condition(const std::string& text) { return text.empty() ? Condition() : Condition(text, {}, {}); }

}  // namespace attest
