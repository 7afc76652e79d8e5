#include "results/clusters.h"

#include <set>

#include "model/symptom.h"

namespace attest {
namespace {

constexpr size_t max_described = 40;

// Empty if triage found nothing that sets the failure apart.
std::string finding_of(const Result& result) {
  if (result.triage && !result.triage->settings.empty()) return "with " + describe_settings(result.triage->settings);
  if (result.cause == Cause::flaky) return "flaky " + name_of(result.outcome);
  if (result.sequence.empty()) return result.when.empty() ? "" : "when " + result.when;
  return "after " + joined(result.polluters(), " ");
}

// A failure that triage has not reached goes with those of its kind, if they agree.
std::map<std::string, Bits> sort_by_key(const ResultTable& table, const Bits& failures) {
  std::map<std::string, std::set<std::string>> findings;
  for (const size_t row : members(failures)) {
    if (table.result(row).cause && table.result(row).when.empty())
      findings[kind_of(table.result(row))].insert(finding_of(table.result(row)));
  }
  std::map<std::string, Bits> sorted;
  for (const size_t row : members(failures)) {
    const Result& result = table.result(row);
    const std::string kind = kind_of(result);
    const std::string finding = result.cause || !result.when.empty() ? finding_of(result)
                                : findings[kind].size() == 1         ? *findings[kind].begin()
                                                                     : "";
    std::string key = name_of(result.fault()) + " " + (finding.empty() ? kind : finding);
    if (!result.convention.empty() && finding.empty()) key = result.convention;
    sorted.try_emplace(key, table.size()).first->second.set(row);
  }
  return sorted;
}

class Clusterer {
 public:
  Clusterer(const ResultTable& table, const Bits& passes, Learner& learner)
      : table_(table), passes_(passes), learner_(learner) {
    ordinary_ = table.where(~Bits(table.size()), [&](size_t row) {
      return table.case_of(row) != nullptr && table.case_of(row)->is_ordinary();
    });
  }

  std::vector<Cluster> cluster(const Bits& failures) {
    for (auto& [key, rows] : sort_by_key(table_, failures)) clusters_.push_back({std::move(rows)});
    sort();
    for (size_t i = 0; i < std::min(clusters_.size(), max_described); ++i) describe(i);
    sort();
    for (size_t i = 0; i < std::min(clusters_.size(), max_described); ++i) absorb_into(i);
    sort();
    return std::move(clusters_);
  }

 private:
  template <class Predicate>
  bool all(const Cluster& cluster, Predicate holds) const {
    return std::ranges::all_of(members(cluster.rows), [&](size_t row) { return holds(table_.result(row)); });
  }

  // A fault of ordinary cases may hide in others, such as one whose output is all zeros.
  Bits telling_passes(const Bits& failures) const {
    return 2 * (failures & ordinary_).count() > failures.count() ? passes_ & ordinary_ : passes_;
  }

  std::optional<Description> exact_description(const Bits& failures) {
    std::optional<Description> found = learner_.describe_exactly(failures, telling_passes(failures));
    if (!found || !found->rows.intersects(passes_)) return found;
    const std::optional<Description> of_all = learner_.describe_exactly(failures, passes_);
    return of_all ? of_all : found;
  }

  bool is_exact(const Cluster& cluster) const {
    return cluster.description && !cluster.description->rows.intersects(telling_passes(cluster.rows));
  }

  bool has_only_wrong_values(const Cluster& cluster) const {
    return all(cluster, [](const Result& r) {
      return has_wrong_values(r.outcome) && !r.is_test() && finding_of(r).empty() && r.convention.empty();
    });
  }

  void sort() {
    std::erase_if(clusters_, [](const Cluster& cluster) { return cluster.rows.none(); });
    std::ranges::stable_sort(clusters_, {}, [](const Cluster& cluster) {
      return std::pair(-static_cast<int64_t>(cluster.rows.count()), cluster.rows.find_first());
    });
  }

  // A bare symptom such as "mismatch in out" may stand for several faults, so it is split if no condition fits it.
  void describe(size_t index) {
    Cluster& cluster = clusters_[index];
    const auto follows_from_the_case = [](const Result& r) {
      return r.fault() == Fault::kernel && r.cause.value_or(Cause::deterministic) == Cause::deterministic;
    };
    const std::string& when = table_.result(cluster.rows.find_first()).when;
    if (!when.empty() && all(cluster, [&](const Result& r) { return r.when == when; })) {
      const Condition condition(when, {}, {});
      const auto meets_it = [&](size_t row) { return condition.holds({table_.case_of(row)}); };
      cluster.description = {when, table_.where(passes_ | cluster.rows, meets_it)};
    }
    if (cluster.description || cluster.rows.count() < 2 || !all(cluster, follows_from_the_case)) return;
    cluster.description = exact_description(cluster.rows);
    if (cluster.description) return;
    const bool is_bare = has_only_wrong_values(cluster) &&
                         all(cluster, [](auto& r) { return r.diagnosis.empty() && !r.checks.empty(); });
    Bits rest = cluster.rows;
    std::vector<Cluster> parts;
    for (Description& part : is_bare ? learner_.parts(rest, telling_passes(rest)) : std::vector<Description>()) {
      parts.push_back({rest & part.rows, std::move(part)});
      rest -= parts.back().rows;
    }
    const bool parts_explain_little = 4 * rest.count() > 3 * cluster.rows.count();
    if (parts_explain_little) {
      parts.clear();
      rest = cluster.rows;
    }
    cluster = {rest};
    if (rest.count() > 1) cluster.description = learner_.describe(rest, passes_, /*allow_or=*/!is_bare);
    std::ranges::move(parts, std::back_inserter(clusters_));
  }

  // One fault may give NaN here and a wrong value there, or fit several diagnoses. A condition that holds on both
  // and is no longer than either's says so.
  void absorb_into(size_t index) {
    Cluster& large = clusters_[index];
    if (large.rows.none() || !is_exact(large) || !has_only_wrong_values(large)) return;
    for (size_t i = index + 1; i < clusters_.size(); ++i) {
      Cluster& small = clusters_[i];
      if (small.rows.none() || !has_only_wrong_values(small)) continue;
      if (!small.rows.is_subset_of(large.description->rows)) {
        auto wider = i < max_described ? exact_description(large.rows | small.rows) : std::nullopt;
        if (!wider || wider->terms > large.description->terms) continue;
        large.description = std::move(wider);
      }
      large.rows |= small.rows;
      small.rows.reset();
    }
  }

  const ResultTable& table_;
  const Bits& passes_;
  Learner& learner_;
  Bits ordinary_;
  std::vector<Cluster> clusters_;
};

}  // namespace

std::string kind_of(const Result& result) {
  if (result.diagnosis.empty()) return symptom_of(result);
  // A stored report may have only the text.
  return result.diagnosis.kind.empty() ? without_numbers(result.diagnosis.text) : result.diagnosis.kind;
}

std::vector<Cluster> cluster_failures(const ResultTable& table, const Bits& failures, const Bits& passes,
                                      Learner& learner) {
  return Clusterer(table, passes, learner).cluster(failures);
}

}  // namespace attest
