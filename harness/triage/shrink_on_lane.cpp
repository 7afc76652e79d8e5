#include "triage/shrink_on_lane.h"

#include "model/case_id.h"
#include "model/symptom.h"
#include "triage/boundary.h"
#include "triage/same_fault.h"

namespace attest {
namespace {

class LaneShrinker {
 public:
  LaneShrinker(const Case& c, const LaneSpec& spec, const WorkerOptions& options)
      : case_(c), spec_(spec), options_(options) {}

  // Probes share a worker, since a start takes seconds. Fresh workers check the answer, and if they disagree, the
  // kernel keeps state and each probe gets its own.
  Shrunk run() {
    shrunk_.original = run_fresh(case_, Scrutiny::diagnose);
    if (!is_failure(shrunk_.original.outcome)) return shrunk_;
    shrunk_.smallest = shrunk_.original;
    try {
      if (!search(/*share_a_worker=*/true) && !search(/*share_a_worker=*/false)) {
        shrunk_.smallest = shrunk_.original;
        shrunk_.unfinished = "the failure comes and goes, even in fresh workers";
      }
    } catch (const Interrupted& error) {
      shrunk_.unfinished = error.what();
    } catch (const LaneUnavailable& error) {
      shrunk_.unfinished = error.what();
    }
    return shrunk_;
  }

 private:
  Result run_fresh(const Case& c, Scrutiny scrutiny) {
    session_.emplace(spec_, options_, memory_);
    shrunk_.lane = session_->lane();
    return session_->run(c, scrutiny);
  }

  bool search(bool share_a_worker) {
    std::map<std::string, Result> results = {{shrunk_.original.case_id, shrunk_.original}};
    Case smallest = case_;
    const Probe probe = [&](const Case& c) {
      shrunk_.smallest = results.at(case_id(smallest));
      const std::string id = case_id(c);
      if (!results.contains(id)) {
        results.emplace(id, share_a_worker ? session_->run(c) : run_fresh(c, Scrutiny::judge));
        ++shrunk_.probes;
      }
      return results.at(id);
    };
    Laboratory laboratory(probe, {shrunk_.original});
    shrink_keeping_fault(smallest, laboratory, Margin::clear);
    const Outcome found = probe(smallest).outcome;
    Result again = run_fresh(smallest, Scrutiny::diagnose);
    // A kernel that fails only a process's first call passes every probe of a shared worker.
    const Result second = share_a_worker ? session_->run(smallest) : run_fresh(smallest, Scrutiny::judge);
    if (!fail_alike(again.outcome, found) || !fail_alike(second.outcome, found)) return false;
    again.diagnosis = diagnosis_of_both(again, shrunk_.original);
    results[again.case_id] = std::move(again);
    shrunk_.smallest = results.at(case_id(smallest));
    Case edge = smallest;
    shrink_keeping_fault(edge, laboratory, Margin::any);
    shrunk_.boundary = find_boundary(edge, case_, probe);
    return true;
  }

  const Case& case_;
  const LaneSpec& spec_;
  const WorkerOptions& options_;
  MemoryBudget memory_;
  std::optional<Session> session_;
  Shrunk shrunk_;
};

}  // namespace

Shrunk shrink_on_lane(const Case& c, const LaneSpec& spec, const WorkerOptions& options) {
  return LaneShrinker(c, spec, options).run();
}

}  // namespace attest
