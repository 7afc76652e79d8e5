#include "results/result_table.h"

#include <set>

#include "expect/verdict.h"
#include "model/case_id.h"
#include "system/parallel.h"

namespace attest {

std::vector<Subject> ResultTable::make_rows(std::span<const Report> reports) {
  std::unordered_map<std::string_view, size_t> index;
  std::vector<std::string_view> ids;
  for (const Report& report : reports) {
    for (const Result& result : report.results) {
      if (!result.is_test() && index.try_emplace(result.case_id, ids.size()).second) ids.emplace_back(result.case_id);
    }
  }
  cases_.resize(ids.size());
  parallel_for(ids.size(), core_count(), [&](size_t i, size_t) { cases_[i] = parse_case_id(ids[i]); });
  std::vector<Subject> rows;
  for (const Report& report : reports) {
    for (const Result& result : report.results) {
      const Case* c = result.is_test() ? nullptr : &cases_[index[result.case_id]];
      rows.push_back({c, &report.lane(result.lane), nullptr, &result});
    }
  }
  return rows;
}

ResultTable::ResultTable(std::span<const Report> reports) : subjects_(make_rows(reports)) { sort_outcomes(); }

ResultTable::ResultTable(const ResultTable& whole, const std::vector<size_t>& rows)
    : subjects_(whole.subjects_.part(rows)) {
  sort_outcomes();
}

void ResultTable::sort_outcomes() {
  outcomes_.resize(enum_names(Outcome{}).size(), Bits(size()));
  failures_.resize(size());
  for (size_t row = 0; row < size(); ++row) {
    outcomes_[static_cast<size_t>(result(row).outcome)].set(row);
    failures_[row] = is_failure(result(row).outcome);
  }
}

Bits ResultTable::excused(const Rule& rule, const Bits& rows) const {
  Bits expected(size());
  for (const Outcome outcome : rule.expect) expected |= with(outcome);
  return where(expected & rows, [&](size_t row) { return excuses(rule, result(row)); });
}

Bits ResultTable::without_repeats_of(const Bits& rows, const Bits& others) const {
  const auto key = [&](size_t row) { return std::tie(result(row).case_id, lane(row).name, lane(row).facts.arch); };
  std::set<decltype(key(0))> taken;
  for (const size_t row : members(others)) taken.insert(key(row));
  return where(rows, [&](size_t row) { return !taken.contains(key(row)); });
}

std::vector<const Result*> ResultTable::results(const Bits& rows) const {
  std::vector<const Result*> found;
  for (const size_t row : members(rows)) found.push_back(&result(row));
  return found;
}

size_t ResultTable::count_cases(const Bits& rows) const {
  std::set<std::string_view> ids;
  for (const size_t row : members(rows)) ids.insert(result(row).case_id);
  return ids.size();
}

std::vector<Outcome> ResultTable::outcomes_among(const Bits& rows) const {
  std::vector<Outcome> found;
  for (size_t i = 0; i < outcomes_.size(); ++i) {
    if (rows.intersects(outcomes_[i])) found.push_back(static_cast<Outcome>(i));
  }
  return found;
}

}  // namespace attest
