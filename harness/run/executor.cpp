#include "run/executor.h"

#include "results/redaction.h"

namespace attest {

void CaseExecutor::prepare() {
  if (trial_ || !fits()) return;
  if (!lease_) lease_.emplace(memory_, bytes_);
  trial_.emplace(case_, options_);
}

Result CaseExecutor::run_on(Worker& worker, const Lane& lane, Identity identity, const std::function<void()>& release) {
  prepare();
  if (!trial_) return joined_result(std::move(identity), Judgement{Outcome::unsupported, memory_.refusal(bytes_)});
  Result result = joined_result(std::move(identity), trial_->run_on(worker, lane, release));
  redact(result);
  return result;
}

}  // namespace attest
