#include "results/attempts.h"

#include <utility>

#include "model/symptom.h"

namespace attest {
namespace {

auto weight(const Result& result) {
  return std::tuple(result.verdict == Verdict::new_failure, is_failure(result.outcome), result.outcome == Outcome::pass,
                    is_beyond_measure(result), is_failure(result.outcome) ? result.share() : 0, wrong_part(result));
}

Attempt attempt_of(const Result& result) {
  return {result.outcome, first_line(result.message).substr(0, 300), result.turn};
}

}  // namespace

void ResultMerger::add(Result next) {
  const auto [row, fresh] = rows_.try_emplace(next.lane + '\n' + next.case_id, results_.size());
  if (fresh) return results_.push_back(std::move(next));
  Result& result = results_[row->second];
  if (result.outcome == Outcome::not_run && result.attempts.empty() && next.outcome != Outcome::not_run) {
    result = std::move(next);
    return;
  }
  if (next.outcome == Outcome::not_run) return;
  std::vector<Attempt> attempts = std::exchange(result.attempts, {});
  if (attempts.empty()) attempts.push_back(attempt_of(result));
  attempts.push_back(attempt_of(next));
  if (weight(next) > weight(result)) std::swap(result, next);
  result.left_changed.merge(next.left_changed);
  result.attempts = std::move(attempts);
}

}  // namespace attest
