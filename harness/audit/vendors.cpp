#include "audit/vendors.h"

#include <set>

#include "base/format.h"

namespace attest {

// A vendor is a platform. The CPU's failures count only beside a single GPU vendor: its kernels are other code.
Vendors::Vendors(ResultTable& table) : table_(table) {
  std::map<std::string_view, std::map<std::string, std::set<Outcome>>> seen;
  for (const size_t row : members(table.failures())) seen[table.result(row).case_id];
  for (const size_t row : members(table.failures() | table.with(Outcome::pass))) {
    const auto found = seen.find(table.result(row).case_id);
    if (found != seen.end()) found->second[table.lane(row).facts.platform].insert(table.result(row).outcome);
  }
  for (auto& [id, vendors] : seen) {
    if (std::ranges::any_of(vendors, [](const auto& vendor) { return vendor.second.contains(Outcome::pass); }))
      continue;
    if (vendors.size() > 2) vendors.erase("cpu");
    const auto everywhere = [&](Outcome outcome) {
      return is_failure(outcome) &&
             std::ranges::all_of(vendors, [&](const auto& vendor) { return vendor.second.contains(outcome); });
    };
    if (vendors.size() < 2 || std::ranges::none_of(vendors.begin()->second, everywhere)) continue;
    for (const auto& [vendor, outcomes] : vendors) failing_everywhere_[id].push_back(vendor);
  }
}

std::optional<std::string> Vendors::describe(const Bits& rows) const {
  std::set<std::string_view> cases, shared;
  for (const size_t row : members(rows)) {
    const std::string& id = table_.result(row).case_id;
    cases.insert(id);
    if (failing_everywhere_.contains(id)) shared.insert(id);
  }
  if (shared.empty() || 2 * shared.size() < cases.size()) return std::nullopt;
  return formatted(
      "{} of {} fail in the same way on every vendor that ran them ({}), such as {}. Suspect shared code or the case, "
      "not an arch.",
      shared.size(), counted(cases.size(), "case"), joined(failing_everywhere_.at(*shared.begin()), ", "),
      *shared.begin());
}

std::optional<Finding> Vendors::check(const Rule& rule, const Bits& matched) const {
  if (failing_everywhere_.empty()) return std::nullopt;
  const auto message = describe(matched & (table_.failures() | table_.with(Outcome::skipped)));
  return message ? std::optional(advice(Finding::Kind::every_vendor, rule, *message)) : std::nullopt;
}

std::optional<Finding> Vendors::check_unruled(const Rules& rules) {
  if (failing_everywhere_.empty()) return std::nullopt;
  Bits rows = table_.where(table_.failures(),
                           [&](size_t row) { return failing_everywhere_.contains(table_.result(row).case_id); });
  std::set<std::string_view> ruled;
  for (const Rule& rule : rules) {
    for (const size_t row : members(table_.matching(rule) & rows)) ruled.insert(table_.result(row).case_id);
  }
  const auto message =
      describe(table_.where(rows, [&](size_t row) { return !ruled.contains(table_.result(row).case_id); }));
  return message ? std::optional(Finding{Finding::Kind::every_vendor, false, "(no rule)", "", *message}) : std::nullopt;
}

}  // namespace attest
