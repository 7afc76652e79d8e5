#include "triage/session.h"

#include "model/case_id.h"
#include "report/redaction.h"
#include "text/format.h"

namespace attest {

Session::Session(LaneSpec spec, const WorkerOptions& options, MemoryBudget& memory)
    : spec_(std::move(spec)), deadline_(options.deadline), worker_(spec_, options), memory_(memory) {
  deadline_.check();
  adopt_hello(spec_.lane, worker_.start());
  if (!lane().absent.empty()) throw LaneUnavailable(formatted("{} is absent: {}", lane().name, lane().absent));
}

Result Session::run(const Case& c, Scrutiny scrutiny) {
  Result only;
  run_while(c, scrutiny, [&](Result result) { return only = std::move(result), false; });
  return only;
}

void Session::run_while(const Case& c, Scrutiny scrutiny, const std::function<bool(Result)>& more) {
  deadline_.check();
  const Result blank{.case_id = case_id(c), .lane = lane().name};
  const double bytes = bytes_needed(c);
  if (bytes > memory_.total()) {
    more({blank.case_id, blank.lane, Outcome::unsupported, Verdict::ok, "", memory_.refusal(bytes)});
    return;
  }
  const MemoryBudget::Lease lease(memory_, bytes);
  Trial trial(c, scrutiny);
  for (bool again = true; again;) {
    Result result = blank;
    trial.run_on(worker_, {lane().precision.begin(), lane().precision.end()}, result);
    redact(result);
    if (result.outcome == Outcome::not_run) throw LaneUnavailable(formatted("on {}, {}", lane().name, result.message));
    result.verdict = is_failure(result.outcome) ? Verdict::new_failure : Verdict::ok;
    again = more(std::move(result)) && worker_.is_running();
  }
}

}  // namespace attest
