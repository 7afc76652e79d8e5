#include "oracle/locate.h"

#include <map>

#include "base/format.h"
#include "base/strings.h"

namespace attest {
namespace {

constexpr int64_t longest_period = 256;

struct Run {
  int64_t first, last;
};

std::vector<Run> runs_in(const std::vector<bool>& marked) {
  std::vector<Run> runs;
  for (int64_t i = 0; i < std::ssize(marked); ++i) {
    if (!marked[i]) continue;
    if (runs.empty() || runs.back().last != i - 1) runs.push_back({i, i});
    runs.back().last = i;
  }
  return runs;
}

std::string tile_tail(const Run& run, int64_t size) {
  for (int64_t tile = 512; tile >= 8; tile /= 2) {
    if (run.last == size - 1 && run.first > 0 && run.first == size / tile * tile)
      return formatted(" (the tail after tiles of {})", tile);
  }
  return "";
}

std::string listed(const std::vector<Run>& runs) {
  Strings ranges;
  for (const Run& run : runs)
    ranges.push_back(run.first == run.last ? std::to_string(run.first) : formatted("{}-{}", run.first, run.last));
  return joined(ranges, ", ");
}

// Such as "6-7 in each tile of 8", if one stretch of each period has all the marks and is mostly marked.
std::string period_of(const std::vector<bool>& marked, const Run& span) {
  const int64_t count = std::ranges::count(marked, true);
  for (int64_t period = 2; period <= longest_period && 2 * period < span.last - span.first; ++period) {
    std::vector<bool> remainders(period);
    for (int64_t i = span.first; i <= span.last; ++i) remainders[i % period] = remainders[i % period] || marked[i];
    int64_t covered = 0;
    for (int64_t i = span.first; i <= span.last; ++i) covered += remainders[i % period];
    const std::vector<Run> runs = runs_in(remainders);
    if (runs.size() == 1 && std::ranges::count(remainders, false) > 0 && 10 * count >= 9 * covered)
      return formatted("{} in each tile of {}", listed(runs), period);
  }
  return "";
}

std::string pattern_of(const Expected& expected, const std::vector<size_t>& wrong) {
  constexpr const char* nouns[][2] = {{"batch", "batches"}, {"head", "heads"}, {"row", "rows"}, {"column", "columns"}};
  const bool sampled = std::ssize(expected.value) < element_count(expected.shape);
  Strings parts;
  for (size_t dimension = 0; dimension < 4 && !wrong.empty(); ++dimension) {
    const int64_t size = expected.shape[dimension];
    std::vector<bool> marked(size);
    for (const size_t position : wrong) marked[expected.index_of(position)[dimension]] = true;
    const std::vector<Run> runs = runs_in(marked);
    const Run span{runs.front().first, runs.back().last};
    const char* noun = nouns[dimension][span.first != span.last];
    const bool everywhere = span.first == 0 && span.last == size - 1;
    // A few right elements scattered among wrong ones are luck, not a clue.
    const bool scattered = runs.size() > 4 || (runs.size() > 2 && std::ranges::count(marked, true) > size * 3 / 4);
    const bool has_gaps = sampled && dimension < 3;
    if (const std::string period = scattered && !has_gaps ? period_of(marked, span) : ""; !period.empty()) {
      parts.push_back(formatted("only {} {}", noun, period));
    } else if (scattered || has_gaps) {
      if (size > 1 && span.first == span.last)
        parts.push_back(formatted("only {} {}{}", noun, span.first, has_gaps ? " of those checked" : ""));
      else if (size > 1 && span.last - span.first < size * 3 / 4)
        parts.push_back(formatted("some {} from {} to {}", noun, span.first, span.last));
    } else if (runs.size() > 1 || !everywhere) {
      parts.push_back(formatted("only {} {}{}", noun, listed(runs),
                                dimension >= 2 && runs.size() == 1 ? tile_tail(span, size) : ""));
    }
  }
  return joined(parts, "; ");
}

}  // namespace

std::vector<Shape> wrong_rows_of(const Expected& expected, const std::vector<size_t>& wrong) {
  constexpr size_t most_stretches = 64;
  std::map<int64_t, std::vector<bool>> marked;
  for (const size_t position : wrong) {
    const Index at = expected.index_of(position);
    marked.try_emplace(at[0], expected.shape[2]).first->second[at[2]] = true;
  }
  std::vector<Shape> stretches;
  for (const auto& [sequence, rows] : marked) {
    for (const Run& run : runs_in(rows)) stretches.push_back({sequence, run.first, run.last});
  }
  stretches.resize(std::min(stretches.size(), most_stretches));
  return stretches;
}

std::string locate(const Expected& expected, std::span<const double> got, std::vector<size_t> wrong) {
  std::vector<size_t> nonfinite = wrong;
  std::erase_if(nonfinite, [&](size_t i) { return std::isfinite(got[i]); });
  if (nonfinite.empty() || nonfinite.size() == wrong.size()) return pattern_of(expected, wrong);
  std::erase_if(wrong, [&](size_t i) { return !std::isfinite(got[i]); });
  const std::string first = pattern_of(expected, nonfinite), second = pattern_of(expected, wrong);
  return formatted("{}{} wrong{}", first.empty() ? "" : "not finite: " + first + ". ",
                   counted(wrong.size(), "finite element") + (wrong.size() == 1 ? " is" : " are"),
                   second.empty() ? " too" : " too: " + second);
}

}  // namespace attest
