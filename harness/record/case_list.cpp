#include "record/case_list.h"

#include <set>
#include <utility>

#include "base/format.h"
#include "base/yaml_edit.h"
#include "inputs/geometry.h"
#include "model/case_id.h"
#include "model/impossible.h"
#include "model/settings.h"

namespace attest {
namespace {

constexpr size_t most_kept_whole = 8;
constexpr double gap = 4;
constexpr int64_t tile = 64;
constexpr double most_checked_scores = 1 << 28;
constexpr int64_t rows_of_a_huge_case = 256;
constexpr const char* first_words = "# Recorded by attest from: ";

std::string phase_of(const Case& c) {
  const std::vector<Lengths> all = all_lengths(c);
  if (std::ranges::all_of(all, [](Lengths each) { return each.queries <= 1; })) return "decode";
  if (std::ranges::all_of(all, [](Lengths each) { return each.queries == each.keys; })) return "prefill";
  return c.is_serving_step() ? "mixed" : c.causal == Causal::none && c.mask == Mask::none ? "cross" : "chunk";
}

std::string kind_of(Case c) {
  const std::string phase = phase_of(c);
  if (c.is_serving_step()) c.set_sequences({{1, 1}});
  c.batch = c.q_len = c.kv_len = 1;
  c.spare_rows = std::min<int64_t>(c.spare_rows, 1);
  return phase + " " + case_id(c);
}

double scores_of(const Case& c) {
  double scores = 0;
  for (const Lengths each : all_lengths(c))
    scores += static_cast<double>(each.queries) * static_cast<double>(each.keys);
  return scores * static_cast<double>(c.q_heads);
}

// The extremes, the commonest, those before a gap, and the last key at a tile's end and just past it. The calls are in
// order of size.
std::set<size_t> worth_keeping(const std::vector<RecordedCall>& calls) {
  std::set<size_t> kept = {0, calls.size() - 1};
  for (size_t i = 0; i + 1 < calls.size(); ++i) {
    if (calls.size() <= most_kept_whole || scores_of(calls[i + 1].c) > gap * scores_of(calls[i].c)) kept.insert(i);
  }
  const auto keep = [&](auto found) {
    if (found != calls.end()) kept.insert(found - calls.begin());
  };
  keep(std::ranges::max_element(calls, {}, &RecordedCall::count));
  for (const int64_t Case::* size : {&Case::batch, &Case::q_len, &Case::kv_len})
    keep(std::ranges::max_element(calls, {}, [&](const RecordedCall& call) { return call.c.*size; }));
  for (const int64_t rest : {0, 1})
    keep(
        std::ranges::find_if(calls, [&](auto& call) { return call.c.kv_len >= tile && call.c.kv_len % tile == rest; }));
  return kept;
}

// Under the default inputs, a query's scores spread by scale·√D.
Case with_spread(Case c, double spread) {
  const double usual = std::abs(c.scale) / c.default_scale();
  if (spread > 0 && usual > 0 && !c.is_quantised())
    c.q_exp = std::clamp(std::lround(std::log2(spread / usual)), -8L, 12L);
  return c;
}

// A mask that hides something says more than one that hides nothing.
Case with_mask_of(const Case& c, const std::vector<ValueSample>& samples) {
  std::map<TextMap, size_t> counts;
  for (const ValueSample& sample : samples) ++counts[sample.settings];
  std::erase_if(counts, [](const auto& each) { return each.first.empty(); });
  const auto rank = [](const auto& each) { return std::pair(each.first.at("mask_pattern") != "dense", each.second); };
  const Case masked = counts.empty() ? c : with_settings(c, std::ranges::max_element(counts, {}, rank)->first);
  return why_impossible(masked) ? c : masked;
}

void add_cases(std::vector<RecordedCall> calls, std::vector<ListedCase>& listed) {
  std::ranges::stable_sort(calls, {}, [](const RecordedCall& call) { return scores_of(call.c); });
  std::vector<ValueSample> samples;
  std::vector<double> spreads;
  double peak = 0;
  for (const RecordedCall& call : calls) std::ranges::copy(call.samples, std::back_inserter(samples));
  for (const ValueSample& sample : samples) {
    if (sample.spread) spreads.push_back(*sample.spread);
    peak = std::max(peak, sample.peak);
  }
  std::ranges::sort(spreads);
  const std::set<size_t> kept = worth_keeping(calls);
  size_t count = 0;
  for (size_t i = 0; i < calls.size(); ++i) {
    count += calls[i].count;
    if (!kept.contains(i)) continue;
    Case c = with_mask_of(with_spread(calls[i].c, spreads.empty() ? 0 : spreads[spreads.size() / 2]), samples);
    if (scores_of(c) > most_checked_scores) c.checked_rows = rows_of_a_huge_case;
    listed.push_back({phase_of(c), c, std::exchange(count, 0)});
  }
  listed.back().peak_score = peak;
  const ListedCase largest = listed.back();
  if (const Case sharpest = with_spread(largest.c, spreads.empty() ? 0 : spreads.back()); sharpest != largest.c)
    listed.push_back({largest.name + "_sharpest", sharpest, 0, std::exchange(listed.back().peak_score, 0)});
  if (std::ranges::any_of(samples, &ValueSample::has_empty_rows))
    listed.push_back({largest.name + "_empty_rows", with_settings(largest.c, {{"mask_pattern", "rows"}})});
}

}  // namespace

std::vector<ListedCase> few_cases_for(const std::vector<RecordedCall>& calls) {
  std::map<std::string, std::map<std::string, RecordedCall>> kinds;
  for (const RecordedCall& call : calls) {
    RecordedCall& equal = kinds[kind_of(call.c)][case_id(call.c)];
    equal.c = call.c;
    equal.count += call.count;
    std::ranges::copy(call.samples, std::back_inserter(equal.samples));
  }
  std::vector<ListedCase> listed;
  for (auto& [kind, by_id] : kinds) {
    std::vector<RecordedCall> distinct;
    for (auto& [id, call] : by_id) distinct.push_back(std::move(call));
    add_cases(std::move(distinct), listed);
  }
  return listed;
}

std::string recorded_case_file(const std::vector<ListedCase>& cases, const std::string& command) {
  std::string text = first_words + joined(words(printable(command)), " ") + "\nversion: 1\ncases:\n";
  for (const ListedCase& listed : cases) {
    Strings entries = {"name: " + listed.name};
    if (listed.calls > 0) entries.push_back(formatted("calls: {}", listed.calls));
    for (const Setting& setting : settings_of(listed.c)) {
      const Parameter& parameter = parameters()[setting.parameter];
      const std::string value = parameter.print(parameter.get(listed.c));
      const bool is_a_word = parameter.kind == Parameter::Kind::choice || parameter.kind == Parameter::Kind::text;
      entries.push_back(parameter.name + ": " + (is_a_word ? yaml_scalar(value, /*in_brackets=*/true) : value));
    }
    text += "  - {" + joined(entries, ", ") + "}";
    text += listed.peak_score > 0 ? formatted("  # scores up to {:.4g}\n", listed.peak_score) : "\n";
  }
  return text;
}

bool is_recorded_case_file(const Path& path) { return read_bytes(path).starts_with(first_words); }

}  // namespace attest
