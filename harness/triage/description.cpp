#include "triage/description.h"

#include "model/settings.h"
#include "triage/restated.h"

namespace attest {
namespace {

constexpr size_t max_exact_terms = 3;
// A true term leaves out dozens of the experiments' passes. One that leaves out fewer than this fits their luck.
constexpr size_t least_passes_of_a_term = 6;
// Few cases are restated in each way, so a bound that leaves out fewer than this fits the luck of the draw.
constexpr size_t least_cases_of_a_term = 20;

Hints hints_of(const std::vector<Strikes>& all) {
  Hints hints{size_names()};
  hints.names.emplace_back("seqs");
  for (const Parameter& parameter : parameters()) {
    if (!parameter.is_data && parameter.role != Parameter::Role::edge) add_unique(hints.names, parameter.name);
  }
  for (const Strikes& strikes : all) {
    hints.periods.insert(strikes.periods.begin(), strikes.periods.end());
    for (const Need& need : strikes.region.needs()) {
      add_unique(hints.names, need.name);
      if (need.period > 0) hints.periods[need.name] = need.period;
    }
  }
  if (contains(hints.names, "scale")) hints.names.emplace_back("custom_scale");
  return hints;
}

bool is_empty(const Case& c) { return c.batch * c.q_heads * c.q_len * c.kv_len * c.head_dim * c.v_head_dim == 0; }

// A pass says nothing of where the fault is if the case has no element, or values that the fault does not need.
std::vector<Case> telling_passes(std::vector<Case> passes, const Hints& hints) {
  const auto is_needless = [&](const Setting& setting) {
    const std::string& name = parameters()[setting.parameter].name;
    return !contains(hints.names, name) && !contains({"seed", "cache_len", "steps"}, name);
  };
  std::erase_if(passes, [&](const Case& c) { return is_empty(c) || std::ranges::any_of(settings_of(c), is_needless); });
  return passes;
}

struct Wording {
  std::string text;
  bool is_exact = false;
};

Wording wording_of(const std::vector<Case>& failing, const std::vector<Case>& passing, const Hints& hints) {
  Examples examples(failing, passing, hints);
  const Description loose = examples.learner.enclose(examples.wanted, examples.unwanted, least_passes_of_a_term);
  const size_t left = (loose.rows & examples.unwanted).count();
  const std::optional<Inferred> exact = examples.learner.infer(examples.wanted, examples.unwanted, max_exact_terms);
  const bool is_exact =
      exact && (exact->terms <= loose.terms || left >= least_passes_of_a_term * (exact->terms - loose.terms));
  return {is_exact ? exact->text : loose.text, is_exact};
}

}  // namespace

Condition describe_strikes(const std::vector<Strikes>& all, const std::vector<Case>& passes) {
  const Hints hints = hints_of(all);
  const std::vector<Case> passing = telling_passes(passes, hints);
  std::vector<Case> failing;
  for (const Strikes& strikes : all) std::ranges::copy(strikes.cases, std::back_inserter(failing));
  const Wording whole = wording_of(failing, passing, hints);
  if (whole.is_exact || all.size() == 1) return learned_condition(whole.text);
  Strings alternatives;
  for (const Strikes& strikes : all) add_unique(alternatives, wording_of(strikes.cases, passing, hints).text);
  return learned_condition(contains(alternatives, "") ? "" : joined(alternatives, " or "));
}

std::string describe_indirect_cases(const Condition& when, const std::vector<Case>& failures,
                                    const std::vector<Case>& others) {
  std::map<std::string, std::vector<Case>> by_way;
  std::vector<Case> unaffected;
  for (const std::vector<Case>* cases : {&failures, &others}) {
    for (const Case& c : *cases) {
      if (when.holds({&c})) continue;
      const std::optional<Restated> restated = restatement_within(when, c);
      if (restated && (cases == &failures || by_way.contains(restated->way)))
        by_way[restated->way].push_back(c);
      else
        unaffected.push_back(c);
    }
  }
  Hints hints{{"steps", "causal", "mask", "window_left", "window_right", "primed_by", "q_len"}};
  for (const size_t index : when.parameters()) add_unique(hints.names, parameters()[index].name);
  Strings alternatives;
  for (const auto& [way, cases] : by_way) {
    Examples examples(cases, unaffected, hints);
    add_unique(alternatives, examples.learner.enclose(examples.wanted, examples.unwanted, least_cases_of_a_term).text);
  }
  std::erase(alternatives, "");
  return joined(alternatives, " or ");
}

}  // namespace attest
