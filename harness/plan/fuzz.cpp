#include "plan/fuzz.h"

#include "model/case_id.h"
#include "model/hash.h"
#include "model/impossible.h"
#include "plan/expand.h"

namespace attest {

constexpr size_t max_varied_sequences = 16;

Fuzzer::Fuzzer(const Selection& selection, const Path& suites, uint64_t seed)
    : matrices_(read_sources(selection.sources, suites)),
      filter_(parse_filter(selection.filter, matrices_)),
      shard_(selection.shard),
      state_(mix(seed)) {
  const auto single = [](const CaseMatrix& matrix) { return matrix.axes.empty(); };
  if (!std::ranges::all_of(matrices_, single)) std::erase_if(matrices_, single);
}

size_t Fuzzer::below(size_t bound) { return mix(++state_) % bound; }

void Fuzzer::vary_sizes(Settings& settings) {
  const Case c = resolve(settings);
  const auto set = [&](const char* name, int64_t value) {
    settings.push_back({*find_parameter(name), static_cast<double>(value)});
  };
  // Sizes of 0 and 1 are what their matrices are about.
  const auto near = [&](int64_t size) {
    return size < 2 || below(4) == 0 ? size : size / 2 + 1 + static_cast<int64_t>(below(size));
  };
  const int64_t q_len = c.steps.empty() ? near(c.q_len) : c.q_len, start_pos = near(c.start_pos);
  set("q_len", q_len);
  set("kv_len", c.q_len == c.kv_len ? q_len : near(c.kv_len));
  set("start_pos", start_pos);
  set("cache_len", std::max(c.cache_len, start_pos + q_len));
  std::vector<Lengths> lengths = c.seqs.all();
  for (auto& [queries, keys] : lengths) {
    const int64_t context = keys - queries;
    queries = near(queries);
    keys = std::max<int64_t>(queries + near(context), 0);
  }
  // Many sequences, each with lengths of its own, would make a long id.
  if (lengths.size() <= max_varied_sequences) settings.push_back({*find_parameter("seqs"), Sequences(lengths).text()});
  if (c.head_dim >= 16 && below(3) == 0) set("head_dim", (near(c.head_dim) + 7) / 8 * 8);
  set("seed", 1 + static_cast<int64_t>(below(999'999)));
}

std::optional<WrittenCase> Fuzzer::draw_one() {
  const CaseMatrix& matrix = matrices_[below(matrices_.size())];
  Choice choice;
  for (const Axis& axis : matrix.axes) choice.push_back(below(axis.size()));
  Settings settings = settings_for(matrix, choice);
  vary_sizes(settings);
  const Case c = resolve(settings);
  if (!matrix.where.holds({&c}) || why_impossible(c)) return std::nullopt;
  return WrittenCase{c, &matrix};
}

std::vector<PlannedCase> Fuzzer::draw(size_t count, const Surveys& surveys) {
  std::vector<PlannedCase> cases;
  for (int misses = 0; cases.size() < count && misses < 100'000;) {
    const size_t before = cases.size();
    const std::optional<WrittenCase> drawn = draw_one();
    for (PlannedCase& planned :
         drawn ? fit_cases({*drawn}, filter_, surveys.empty() ? Surveys(1) : surveys) : std::vector<PlannedCase>()) {
      if (surveys.empty()) planned.assignments.clear();
      planned.name.insert(0, fuzz_prefix);
      if (shard_.holds(planned.id) && drawn_.insert(planned.id).second) cases.push_back(std::move(planned));
    }
    if (cases.size() == before) ++misses;
  }
  return cases;
}

}  // namespace attest
