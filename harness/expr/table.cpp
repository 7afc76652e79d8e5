#include "expr/table.h"

#include <numeric>

#include "model/parameter.h"

namespace attest {
namespace {

using Kind = Term::Kind;

bool is_of_the_lane(const std::string& name) { return !find_parameter(name) && !Subject::is_result_fact(name); }

Subject moved(Subject row, const Subject* elsewhere) {
  if (elsewhere != nullptr) {
    row.lane = elsewhere->lane;
    row.labels = elsewhere->labels;
  }
  return row;
}

template <class Key, class KeyOf>
auto refined(const std::vector<std::vector<uint32_t>>& classes, KeyOf key_of) {
  std::vector<std::vector<uint32_t>> finer;
  for (const auto& rows : classes) {
    std::unordered_map<std::optional<Key>, size_t> index;
    for (const uint32_t row : rows) {
      const auto [entry, fresh] = index.try_emplace(key_of(row), finer.size());
      if (fresh) finer.emplace_back();
      finer[entry->second].push_back(row);
    }
  }
  return finer;
}

}  // namespace

std::vector<size_t> members(const Bits& bits) {
  std::vector<size_t> rows;
  for (size_t row = bits.find_first(); row != Bits::npos; row = bits.find_next(row)) rows.push_back(row);
  return rows;
}

SubjectTable SubjectTable::part(const std::vector<size_t>& rows) const {
  std::vector<Subject> chosen;
  chosen.reserve(rows.size());
  for (const size_t row : rows) chosen.push_back(rows_[row]);
  return SubjectTable(std::move(chosen));
}

const SubjectTable::Partition& SubjectTable::partition(const Strings& names) {
  if (const auto found = partitions_.find(names); found != partitions_.end()) return found->second;
  if (names.empty()) {
    Partition whole(rows_.empty() ? 0 : 1, std::vector<uint32_t>(rows_.size()));
    for (auto& rows : whole) std::iota(rows.begin(), rows.end(), 0);
    return partitions_[names] = std::move(whole);
  }
  const Partition& coarse = partition({names.begin(), names.end() - 1});
  const auto index = find_parameter(names.back());
  const auto fact = [&](size_t row) { return rows_[row].fact(names.back()); };
  const auto value = [&](size_t row) {
    return rows_[row].c != nullptr ? std::optional(parameters()[*index].get(*rows_[row].c)) : std::nullopt;
  };
  return partitions_[names] = index ? refined<Value>(coarse, value) : refined<std::string_view>(coarse, fact);
}

template <class Predicate>
Bits SubjectTable::rows_where(const Strings& names, Predicate holds) {
  const Partition& classes = partition(names);
  std::vector<bool> truth;
  size_t true_rows = 0;
  for (const auto& rows : classes) {
    truth.push_back(holds(rows_[rows.front()]));
    true_rows += truth.back() ? rows.size() : 0;
  }
  const bool mostly = 2 * true_rows > size();  // Only the smaller side is written.
  Bits bits(size());
  for (size_t i = 0; i < classes.size(); ++i) {
    if (truth[i] == mostly) continue;
    for (const uint32_t row : classes[i]) bits.set(row);
  }
  return mostly ? std::move(bits.flip()) : std::move(bits);
}

const Bits& SubjectTable::having(const std::string& name) {
  const auto [entry, fresh] = having_.try_emplace(name);
  if (fresh) entry->second = rows_where({name}, [&](const Subject& row) { return row.has(name); });
  return entry->second;
}

std::vector<size_t> SubjectTable::samples(const std::string& name) {
  std::vector<size_t> rows;
  for (const auto& alike : partition({name})) {
    if (rows_[alike.front()].has(name)) rows.push_back(alike.front());
  }
  return rows;
}

Bits SubjectTable::evaluate(const Term& term, const Condition& condition, const Subject* elsewhere) {
  if (term.is_logical()) {
    Bits bits = evaluate(term.operands[0], condition, elsewhere);
    for (size_t i = 1; i < term.operands.size(); ++i) {
      const Bits next = evaluate(term.operands[i], condition, elsewhere);
      term.kind == Kind::logical_and ? bits &= next : bits |= next;
    }
    return term.kind == Kind::logical_not ? std::move(bits.flip()) : std::move(bits);
  }
  const Strings names = names_in(term);
  const auto holds = [&](const Subject& row) {
    const Subject subject = moved(row, elsewhere);
    return std::ranges::all_of(names, [&](const auto& name) { return subject.has(name); }) && is_true(term, subject);
  };
  if (elsewhere != nullptr &&
      !std::ranges::all_of(names, [](const auto& name) { return find_parameter(name).has_value(); })) {
    Strings of_the_row = names;
    std::erase_if(of_the_row, is_of_the_lane);
    return rows_where(of_the_row, holds);
  }
  const auto [entry, fresh] = comparisons_.try_emplace(condition.text_of(term));
  if (fresh) entry->second = rows_where(names, holds);
  return entry->second;
}

Bits SubjectTable::select(const Condition& condition, const Subject* elsewhere) {
  if (elsewhere != nullptr && !may_hold(condition.root(), *elsewhere)) return Bits(size());
  Bits bits = evaluate(condition.root(), condition, elsewhere);
  if (!condition.parameters().empty()) bits &= having("op");
  for (const std::string& name : condition.facts()) {
    if (elsewhere == nullptr || Subject::is_test_fact(name)) {
      bits &= having(name);
    } else if (!elsewhere->has(name)) {
      bits.reset();
    }
  }
  return bits;
}

}  // namespace attest
