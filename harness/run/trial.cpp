#include "run/trial.h"

#include "run/invoke.h"

namespace attest {

void Trial::run_on(Worker& worker, Result& result) {
  const Hello& hello = worker.start();
  if (!hello.absent.empty()) {
    result.outcome = Outcome::not_run;
    result.message = "its worker did not start again: " + hello.absent;
    return;
  }
  const Request request = make_request(problem_, hello.features);
  result.route = request.route;
  if (invoke(worker, request, result)) {
    Judgement judgement = oracle_.judge(request.outputs);
    result.outcome = judgement.outcome;
    result.message = std::move(judgement.message);
    result.checks = std::move(judgement.checks);
    result.compared = judgement.compared;
  }
  if (!is_failure(result.outcome)) result.stderr_tail.clear();
}

}  // namespace attest
