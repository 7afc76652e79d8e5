#include "render/lane_notes.h"

#include "base/format.h"
#include "model/case_id.h"
#include "model/parameter.h"
#include "model/settings.h"
#include "model/trigger.h"

namespace attest {
namespace {

constexpr size_t max_named_values = 8;

Strings values_on(const std::map<std::string, Strings>& axes, const std::string& axis) {
  Strings values = axes.contains(axis) ? axes.at(axis) : Strings();
  std::erase_if(values, [](const std::string& value) { return value.starts_with('0') || value.ends_with("/0"); });
  std::ranges::stable_sort(values, {},
                           [](const std::string& value) { return parse_number(split(value, '/').front()); });
  return values;
}

std::string describe_sizes(const Domain& domain, const std::string& type) {
  Strings taken = values_on(domain.takes, "head_dim in " + type),
          refused = values_on(domain.refuses, "head_dim in " + type);
  const auto is_a_pair = [](const std::string& value) { return contains(value, "/"); };
  const bool has_pairs = std::ranges::any_of(taken, is_a_pair);
  const bool has_only_pairs = std::ranges::all_of(taken, is_a_pair);
  if (!has_only_pairs) std::erase_if(taken, is_a_pair);
  const bool needs_equal_sizes = std::erase_if(refused, is_a_pair) > 0 && !has_pairs;
  const char* values = needs_equal_sizes ? ", the same in v" : "";
  if (refused.empty() && taken.size() == 1)
    return formatted("head size {}, the only one tried{}", taken.front(), values);
  if (refused.empty()) return formatted("every head size tried{}", values);
  if (taken.size() > max_named_values)
    return formatted("{} head sizes from {} to {}{}", taken.size(), taken.front(), taken.back(), values);
  return formatted("head size {}{}", joined(taken, ", "), values);
}

std::string describe_heads(const Domain& domain) {
  const Strings taken = values_on(domain.takes, "heads"), refused = values_on(domain.refuses, "heads");
  const auto is_grouped = [](const std::string& value) {
    return split(value, '/').front() != split(value, '/').back();
  };
  if (refused.empty()) return "";
  if (std::ranges::none_of(taken, is_grouped) && std::ranges::all_of(refused, is_grouped)) return "no grouped heads";
  if (taken.size() > max_named_values)
    return formatted("{} of {} head counts", taken.size(), taken.size() + refused.size());
  return "heads " + joined(taken, ", ");
}

std::string describe_pages(const Domain& domain) {
  const Strings taken = values_on(domain.takes, "page_size"), refused = values_on(domain.refuses, "page_size");
  if (taken.empty()) return "";
  const char* pages = domain.is_refused(page_trait(0)) ? "only pages," : "pages";
  if (refused.empty()) return formatted("{} of every size tried", pages);
  if (refused.size() < taken.size()) return formatted("{} of every size tried but {}", pages, joined(refused, ", "));
  return formatted("{} of {} among the sizes tried", pages, joined(taken, ", "));
}

std::string describe_codes(const Domain& domain) {
  Strings caches, whole_calls, scales;
  for (const std::string& format : domain.takes.contains("codes") ? domain.takes.at("codes") : Strings()) {
    const Strings parts = split(format, '/');
    if (format != "none") add_unique(contains(format, "+q") ? whole_calls : caches, split(parts.front(), '+').front());
    if (parts.size() > 1) add_unique(scales, parts.back());
  }
  Strings parts;
  if (!caches.empty()) parts.push_back("caches of " + joined(caches, ", "));
  if (!whole_calls.empty()) parts.push_back("q and caches of " + joined(whole_calls, ", "));
  if (parts.empty()) return "";
  const bool has_fewer_scales = !scales.empty() && !contains(scales, "sequence");
  return (domain.is_refused(format_trait({})) ? "only " : "") + joined(parts, ", or ") +
         (has_fewer_scales ? ", scaled by " + joined(scales, " or ") : "");
}

std::string describe_carriers(const Domain& domain) {
  std::map<std::string, Strings> types_by_sizes;
  for (const std::string& type : values_on(domain.takes, "dtype"))
    types_by_sizes[describe_sizes(domain, type)].push_back(type);
  Strings parts;
  for (const auto& [sizes, types] : types_by_sizes) parts.push_back(joined(types, ", ") + " at " + sizes);
  parts.push_back(describe_heads(domain));
  parts.push_back(describe_pages(domain));
  parts.push_back(describe_codes(domain));
  std::erase(parts, "");
  return joined(parts, "; ");
}

std::string describe_refusals(const Domain& domain) {
  Strings parts;
  size_t layouts = 0;
  for (const auto& [axis, values] : domain.refuses) {
    const std::optional<size_t> index = find_parameter(axis);
    const bool is_carrier = index ? parameters()[*index].role == Parameter::Role::carrier : axis != "kv_cache";
    if (is_carrier) continue;
    if (axis.ends_with("_layout") || axis.ends_with("_alias"))
      layouts += values.size();
    else if (values == Strings{"true"} ||
             (!domain.takes.contains(axis) && values.size() > 1 && !contains(values, "none")))
      parts.push_back(axis);
    else
      parts.push_back(values.size() > 3 ? formatted("{} kinds of {}", values.size(), axis)
                                        : axis + "=" + joined(values, "|"));
  }
  if (layouts > 0) parts.push_back(counted(layouts, "layout"));
  return joined(parts, ", ");
}

// A probe shows a feature in one form only. The lane may have taken most of its cases, as beside a causal mask.
Domain without_disproved_refusals(const Report& report, const Lane& lane) {
  std::map<std::pair<std::string, std::string>, int> compared_less_unsupported;
  for (const Result& result : report.results) {
    if (result.lane != lane.name || result.is_test()) continue;
    if (!result.compared && result.outcome != Outcome::unsupported) continue;
    const auto is_in_its_id = [&](const auto& axis) { return contains(result.case_id, axis.first); };
    if (std::ranges::none_of(lane.domain.refuses, is_in_its_id)) continue;
    for (const Setting& setting : settings_of(parse_case_id(result.case_id))) {
      const Parameter& parameter = parameters()[setting.parameter];
      for (const std::string& value : std::set<std::string>{parameter.print(*setting.value), "true"}) {
        if (lane.domain.is_refused({parameter.name, value}))
          compared_less_unsupported[{parameter.name, value}] += result.compared ? 1 : -1;
      }
    }
  }
  Domain domain = lane.domain;
  for (const auto& [trait, balance] : compared_less_unsupported) {
    if (balance > 0) domain.note({trait.first, trait.second}, true);
  }
  return domain;
}

}  // namespace

Strings lane_notes(const Report& report, const Lane& lane) {
  size_t moved = 0, compared = 0, fell_back = 0;
  for (const Result& result : report.results) {
    if (result.lane != lane.name) continue;
    moved += result.moved.has_value();
    compared += result.compared;
    fell_back += result.compared && result.fell_back;
  }
  Strings notes, untested;
  if (const std::string carriers = describe_carriers(lane.domain); !carriers.empty())
    notes.push_back("takes: " + carriers + (moved > 0 ? formatted("; {} moved there", counted(moved, "case")) : ""));
  if (const std::string refusals = describe_refusals(without_disproved_refusals(report, lane)); !refusals.empty())
    notes.push_back("refuses: " + refusals);
  for (const TriggerKind& kind : trigger_kinds()) {
    if (lane.triggers.contains(kind.name) && lane.triggers.at(kind.name) == 0) untested.emplace_back(kind.name);
  }
  if (!untested.empty() && compared > 0) notes.push_back("not tested: " + joined(untested, ", "));
  if (fell_back > 0)
    notes.push_back(formatted("fallback: {} of {} ran torch's own attention; --forbid-fallback fails those", fell_back,
                              counted(compared, "compared case")));
  return notes;
}

}  // namespace attest
