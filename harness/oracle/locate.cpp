#include "oracle/locate.h"

#include "base/format.h"
#include "base/strings.h"

namespace attest {
namespace {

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

}  // namespace

std::string locate(const Expected& expected, const std::vector<size_t>& wrong) {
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
    if (scattered || (sampled && dimension < 3)) {
      if (span.last - span.first < size * 3 / 4)
        parts.push_back(formatted("some {} from {} to {}", noun, span.first, span.last));
    } else if (runs.size() > 1 || !everywhere) {
      Strings ranges;
      for (const Run& run : runs)
        ranges.push_back(run.first == run.last ? std::to_string(run.first) : formatted("{}-{}", run.first, run.last));
      parts.push_back(formatted("only {} {}{}", noun, joined(ranges, ", "),
                                dimension >= 2 && runs.size() == 1 ? tile_tail(span, size) : ""));
    }
  }
  return joined(parts, "; ");
}

}  // namespace attest
