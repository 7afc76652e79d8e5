#include "base/splice.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace attest {
namespace {

constexpr size_t context_lines = 2;

Strings lines_of(std::string_view text) {
  Strings lines;
  for (size_t at = 0; at < text.size(); at = next_line(text, at))
    lines.emplace_back(text.substr(at, next_line(text, at) - at));
  return lines;
}

// Every line of both versions, each behind ' ', '-' or '+'.
Strings marked_lines(std::string_view text, const std::vector<Splice>& splices) {
  Strings marked;
  const auto mark = [&](char sign, auto first, auto last) {
    for (; first != last; ++first) marked.push_back(sign + *first);
  };
  size_t done = 0;
  for (size_t i = 0; i < splices.size();) {
    const size_t begin = line_start(text, splices[i].begin);
    size_t end = begin;
    std::vector<Splice> local;
    for (; i < splices.size() && (local.empty() || splices[i].begin <= end); ++i) {
      end = next_line(text, splices[i].end);
      local.push_back({splices[i].begin - begin, splices[i].end - begin, splices[i].text});
    }
    const Strings same = lines_of(text.substr(done, begin - done)), before = lines_of(text.substr(begin, end - begin));
    const Strings after = lines_of(spliced(text.substr(begin, end - begin), local));
    const auto [old_first, new_first] = std::ranges::mismatch(before, after);
    const auto [old_last, new_last] = std::mismatch(before.rbegin(), std::reverse_iterator(old_first), after.rbegin(),
                                                    std::reverse_iterator(new_first));
    mark(' ', same.begin(), same.end());
    mark(' ', before.begin(), old_first);
    mark('-', old_first, old_last.base());
    mark('+', new_first, new_last.base());
    mark(' ', old_last.base(), before.end());
    done = end;
  }
  const Strings rest = lines_of(text.substr(done));
  mark(' ', rest.begin(), rest.end());
  return marked;
}

}  // namespace

size_t line_start(std::string_view text, size_t offset) { return text.substr(0, offset).rfind('\n') + 1; }

size_t next_line(std::string_view text, size_t offset) {
  const size_t end = text.find('\n', offset);
  return end == std::string_view::npos ? text.size() : end + 1;
}

std::string spliced(std::string_view text, std::vector<Splice> splices) {
  std::ranges::stable_sort(splices, {}, &Splice::begin);
  std::string result;
  size_t done = 0;
  for (const Splice& splice : splices) {
    result.append(text.substr(done, splice.begin - done)).append(splice.text);
    done = splice.end;
  }
  return result.append(text.substr(done));
}

std::string unified_diff(const std::string& name, std::string_view text, std::vector<Splice> splices) {
  std::ranges::stable_sort(splices, {}, &Splice::begin);
  const Strings marked = marked_lines(text, splices);
  const auto shown = [&](size_t i) {
    return std::any_of(marked.begin() + (i - std::min(i, context_lines)),
                       marked.begin() + std::min(marked.size(), i + context_lines + 1),
                       [](const std::string& line) { return line[0] != ' '; });
  };
  std::string diff = formatted("--- {}\n+++ {}\n", text.empty() ? "/dev/null" : name, name);
  for (size_t i = 0, old_line = 0, new_line = 0; i < marked.size(); ++i, ++old_line, ++new_line) {
    std::string hunk;
    size_t old_count = 0, new_count = 0;
    for (; i < marked.size() && shown(i); ++i) {
      hunk += marked[i].ends_with('\n') ? marked[i] : marked[i] + "\n\\ No newline at end of file\n";
      old_count += marked[i][0] != '+';
      new_count += marked[i][0] != '-';
    }
    if (hunk.empty()) continue;
    diff += formatted("@@ -{},{} +{},{} @@\n{}", old_line + (old_count > 0), old_count, new_line + (new_count > 0),
                      new_count, hunk);
    old_line += old_count;
    new_line += new_count;
  }
  return diff;
}

}  // namespace attest
