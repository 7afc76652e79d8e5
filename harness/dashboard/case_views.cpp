#include "dashboard/case_views.h"

#include <set>

#include "model/case_id.h"
#include "model/parameter.h"
#include "model/trigger.h"

namespace attest {
namespace {

constexpr size_t most_sequences = 32;

bool is_off_by_default(const Parameter& parameter) {
  const bool is_an_amount = parameter.kind == Parameter::Kind::integer || parameter.kind == Parameter::Kind::real;
  return parameter.kind == Parameter::Kind::text || (is_an_amount && parameter.role == Parameter::Role::feature) ||
         contains({"page_size", "shared_prefix", "checked_rows"}, parameter.name);
}

// A step's sizes and a cache's length cannot be set, but follow from the rest.
bool is_used(const Parameter& parameter, const Case& c) {
  return parameter.applies(c) || contains({"batch", "q_len", "kv_len", "varlen"}, parameter.name) ||
         (parameter.name == "causal" && c.has_cache());
}

ParameterView view_parameter(const Parameter& parameter, const SiteCases& cases) {
  std::map<Value, int> indices;
  for (const std::optional<Case>& c : cases) {
    if (c && is_used(parameter, *c)) indices.try_emplace(parameter.get(*c));
  }
  ParameterView view{parameter.name};
  for (auto& [value, index] : indices) {
    index = static_cast<int>(view.values.size());
    view.values.push_back(parameter.print(value));
    if (is_off_by_default(parameter) && value == parameter.default_in({})) view.off = index;
  }
  for (const std::optional<Case>& c : cases) {
    view.by_row.push_back(!c                       ? ParameterView::no_case
                          : is_used(parameter, *c) ? indices[parameter.get(*c)]
                                                   : ParameterView::not_used);
  }
  return view;
}

}  // namespace

std::vector<ParameterView> view_parameters(const SiteCases& cases) {
  std::vector<ParameterView> views;
  for (const Parameter& parameter : parameters()) {
    if (ParameterView view = view_parameter(parameter, cases); !view.values.empty()) views.push_back(std::move(view));
  }
  return views;
}

std::vector<TriggerView> view_triggers(const SiteCases& cases) {
  std::vector<TriggerView> views;
  for (const TriggerKind& kind : trigger_kinds()) {
    TriggerView& view = views.emplace_back(TriggerView{kind.name});
    for (size_t row = 0; row < cases.size(); ++row) {
      if (cases[row] && kind.holds(*cases[row])) view.rows.push_back(row);
    }
  }
  return views;
}

std::optional<StepView> view_step(const Result& result) {
  if (result.is_test() || !is_failure(result.outcome) || !contains(result.case_id, "seqs=")) return std::nullopt;
  const Case c = parse_case_id(result.case_id);
  std::set<int64_t> shown;
  const auto show = [&](int64_t index) {
    if (shown.size() < most_sequences && index >= 0 && index < c.batch) shown.insert(index);
  };
  for (const Shape& stretch : result.wrong_rows) show(stretch.empty() ? -1 : stretch[0]);
  for (int64_t index = 0; index < c.batch; ++index) show(index);
  StepView step{.count = c.batch, .page_size = c.page_size, .shared_prefix = c.shared_prefix};
  for (const int64_t index : shown) step.sequences.push_back({index, c.seqs[index].queries, c.seqs[index].keys});
  return step;
}

}  // namespace attest
