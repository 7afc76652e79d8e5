#include "model/sequences.h"

#include <algorithm>

#include "base/format.h"

namespace attest {
namespace {

constexpr int64_t max_sequences = 4096;
constexpr int64_t max_tokens = (int64_t{1} << 31) - 1;  // The kernel gets its lengths as int32.

// The text before the separator, which is taken off `rest`.
std::optional<std::string> take_before(std::string& rest, std::string_view separator) {
  const size_t at = rest.find(separator);
  if (at == std::string::npos) return std::nullopt;
  std::string before = rest.substr(0, at);
  rest.erase(0, at + separator.size());
  return before;
}

}  // namespace

Lengths Sequences::Run::at(int64_t index) const {
  return {queries, first_keys + (last_keys - first_keys) * index / std::max<int64_t>(count - 1, 1)};
}

Sequences::Sequences(const std::vector<Lengths>& all) {
  for (const auto [queries, keys] : all) append({1, queries, keys, keys});
}

Sequences Sequences::parse(std::string_view text, const Location& where) {
  Sequences sequences;
  if (trimmed(text).empty()) return sequences;
  std::string list = lowercase(text);
  std::ranges::replace(list, ',', '+');
  int64_t tokens = 0;
  for (const std::string& entry : split(list, '+')) {
    const auto number = [&](const std::string& part, int64_t least) {
      if (const auto value = parse_integer(trimmed(part), least, max_tokens)) return *value;
      if (parse_integer(trimmed(part), least, INT64_MAX))
        throw InputError(where, formatted("a number in seqs may be at most {}; found {}", max_tokens, trimmed(part)));
      throw InputError(where, formatted("seqs must be QUERIES/KEYS joined by '+', such as 5/77+3x1/300; found '{}'",
                                        printable(trimmed(entry).substr(0, 80))));
    };
    std::string rest = entry;
    Run run;
    run.count = number(take_before(rest, "x").value_or("1"), 0);
    if (run.count == 0) throw InputError(where, "a count in seqs must be at least 1");
    run.queries = number(take_before(rest, "/").value_or(""), 0);
    run.first_keys = number(take_before(rest, "..").value_or(rest), 0);
    run.last_keys = number(rest, 0);
    if (run.count == 1 && run.first_keys != run.last_keys)
      throw InputError(where, "a range of keys in seqs needs a count, such as 20x1/1..20");
    sequences.append(run);
    if (sequences.size() > max_sequences)
      throw InputError(where, formatted("seqs may hold {} sequences at most", max_sequences));
    tokens += run.count * std::max({run.queries, run.first_keys, run.last_keys});
    if (tokens > max_tokens) throw InputError(where, formatted("seqs may hold {} tokens at most", max_tokens));
  }
  return sequences;
}

void Sequences::append(const Run& run) {
  const auto is_level = [](const Run& each) { return each.first_keys == each.last_keys; };
  if (!runs_.empty() && is_level(run) && is_level(runs_.back()) && run.at(0) == runs_.back().at(0))
    runs_.back().count += run.count;
  else
    runs_.push_back(run);
}

int64_t Sequences::size() const {
  int64_t count = 0;
  for (const Run& run : runs_) count += run.count;
  return count;
}

Lengths Sequences::operator[](int64_t index) const {
  for (const Run& run : runs_) {
    if (index < run.count) return run.at(index);
    index -= run.count;
  }
  return {};
}

std::vector<Lengths> Sequences::all() const {
  std::vector<Lengths> lengths;
  for (const Run& run : runs_) {
    for (int64_t i = 0; i < run.count; ++i) lengths.push_back(run.at(i));
  }
  return lengths;
}

Lengths Sequences::longest() const {
  Lengths most;
  for (const Run& run : runs_)
    most = {std::max(most.queries, run.queries), std::max({most.keys, run.first_keys, run.last_keys})};
  return most;
}

bool Sequences::have_equal_queries() const {
  return std::ranges::all_of(runs_, [&](const Run& run) { return run.queries == runs_.front().queries; });
}

std::string Sequences::text() const {
  Strings entries;
  for (const Run& run : runs_) {
    entries.push_back(formatted("{}{}/{}{}", run.count > 1 ? formatted("{}x", run.count) : "", run.queries,
                                run.first_keys,
                                run.last_keys == run.first_keys ? "" : formatted("..{}", run.last_keys)));
  }
  return joined(entries, "+");
}

}  // namespace attest
