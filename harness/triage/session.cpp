#include "triage/session.h"

#include "base/format.h"
#include "expect/verdict.h"
#include "model/case_id.h"

namespace attest {

Session::Session(LaneSpec spec, const WorkerOptions& options, MemoryBudget& memory)
    : spec_(std::move(spec)), deadline_(options.deadline), worker_(spec_, options), memory_(memory) {
  deadline_.check();
  adopt_hello(spec_.lane, worker_.start());
  if (!lane().absent.empty()) throw LaneUnavailable(formatted("{} is absent: {}", lane().name, lane().absent));
}

Result Session::run(const Case& c, Scrutiny scrutiny) {
  CaseExecutor executor(c, memory_, {scrutiny});
  return run_once(executor, c);
}

void Session::run_while(const Case& c, Scrutiny scrutiny, const std::function<bool(Result)>& wants_more) {
  CaseExecutor executor(c, memory_, {scrutiny});
  while (wants_more(run_once(executor, c)) && worker_.is_running()) continue;
}

Result Session::run_once(CaseExecutor& executor, const Case& c) {
  deadline_.check();
  Result result = executor.run_on(worker_, lane(), {case_id(c), lane().name});
  if (result.outcome == Outcome::not_run) throw LaneUnavailable(formatted("on {}, {}", lane().name, result.message));
  result.join(ruling_on(result, {}));
  return result;
}

}  // namespace attest
