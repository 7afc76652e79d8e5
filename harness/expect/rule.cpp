#include "expect/rule.h"

namespace attest {

Strings Rule::facts() const {
  Strings names = scope.facts();
  for (const std::string& name : when.facts()) add_unique(names, name);
  return names;
}

std::string Rule::expect_text() const {
  Strings names;
  for (const Outcome outcome : expect) names.push_back(name_of(outcome));
  return skips() ? "skip" : names.size() == 1 ? names[0] : "[" + joined(names, ", ") + "]";
}

Strings Expectations::variables() const {
  Strings names;
  const auto add = [&](std::initializer_list<const Condition*> conditions) {
    for (const Condition* condition : conditions) {
      for (const std::string& fact : condition->facts()) {
        if (fact.starts_with("env.") && !contains(names, fact.substr(4))) names.push_back(fact.substr(4));
      }
    }
  };
  for (const Rule& rule : rules) add({&rule.scope, &rule.when});
  for (const Requirement& required : requirements) add({&required.scope, &required.lanes, &required.when});
  return names;
}

}  // namespace attest
