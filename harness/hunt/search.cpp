#include "hunt/search.h"

#include "model/case_id.h"
#include "model/hash.h"
#include "model/impossible.h"
#include "triage/lane_experiments.h"
#include "triage/neighbours.h"

namespace attest {
namespace {

constexpr size_t kept_near_the_bound = 32;
constexpr size_t tries_for_each_case = 5000;
// Products of a query and a key element. New lengths must not make a case of many heads slow.
constexpr double max_work = 5e7;

double work_of(const Case& c) {
  return static_cast<double>(c.batch * c.q_heads * c.head_dim) * static_cast<double>(c.q_len * c.kv_len);
}

Selection of_all_shards(Selection selection) {
  selection.shard = {};
  return selection;
}

}  // namespace

CaseSearch::CaseSearch(const Selection& selection, const Path& suites, Surveys surveys, uint64_t seed)
    : fuzzer_(of_all_shards(selection), suites, seed),
      filter_(parse_filter(selection.filter, read_sources(selection.sources, suites))),
      shard_(selection.shard),
      surveys_(std::move(surveys)),
      state_(mix(~seed)) {}

size_t CaseSearch::below(size_t bound) { return mix(++state_) % bound; }

// Short lengths have every pair of remainders of the usual tiles, and are quick.
Case CaseSearch::with_other_lengths(Case c) {
  const size_t kind = below(10);
  const int64_t queries = up_to(kind < 7 ? 128 : kind < 9 ? 320 : 16);
  const int64_t keys = up_to(kind < 7 ? 128 : kind < 9 ? 640 : 8192);
  c = with_value(c, "q_len", static_cast<double>(queries));
  c = with_value(c, "kv_len", static_cast<double>(keys));
  return with_value(c, "seed", static_cast<double>(up_to(999'999)));
}

std::optional<PlannedCase> CaseSearch::promising() {
  if (!of_new_routes_.empty() && below(2) == 0) return of_new_routes_[below(of_new_routes_.size())];
  if (nearest_to_bound_.empty()) return std::nullopt;
  return std::next(nearest_to_bound_.begin(), static_cast<ptrdiff_t>(below(nearest_to_bound_.size())))->second;
}

std::optional<PlannedCase> CaseSearch::next() {
  for (size_t tries = 0; tries < tries_for_each_case * shard_.count; ++tries) {
    const std::optional<PlannedCase> earlier = below(5) == 0 ? promising() : std::nullopt;
    const std::vector<PlannedCase> start = earlier ? std::vector{*earlier} : fuzzer_.draw(1, surveys_);
    if (start.empty()) break;
    for (const Case& drawn : cases_inside({start.front()})) {
      const bool keeps_lengths = !earlier && below(5) == 0;
      const Case c = keeps_lengths ? drawn : with_other_lengths(drawn);
      const TextMap labels = {{"name", start.front().name.substr(fuzz_prefix.size())}};
      if (why_impossible(c) || (!keeps_lengths && work_of(c) > max_work) || !filter_.holds({&c, nullptr, &labels}))
        continue;
      if (const std::string id = case_id(c); shard_.holds(id)) return PlannedCase{id, start.front().name};
    }
  }
  return std::nullopt;
}

void CaseSearch::learn_from(const Result& result) {
  if (result.outcome != Outcome::pass) return;
  const PlannedCase planned{result.case_id, result.name};
  Strings route = result.route;
  route.push_back(result.kernel);
  if (routes_.insert(route).second) of_new_routes_.push_back(planned);
  nearest_to_bound_.emplace(result.share(), planned);
  if (nearest_to_bound_.size() > kept_near_the_bound) nearest_to_bound_.erase(nearest_to_bound_.begin());
}

}  // namespace attest
