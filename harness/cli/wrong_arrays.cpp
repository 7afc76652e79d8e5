#include "cli/wrong_arrays.h"

#include "base/format.h"
#include "model/case_id.h"
#include "run/trial.h"

namespace attest {
namespace {

constexpr size_t least_failures = 5;
constexpr size_t failures_for_each_pass = 5;

// With one head and one token, the order of the axes makes no difference, so a few cases pass.
bool fails_nearly_all(const Report& report, const Lane& lane) {
  size_t failures = 0, passes = 0;
  for (const Result& result : report.results) {
    if (result.lane != lane.name) continue;
    passes += result.outcome == Outcome::pass && result.compared;
    failures += result.outcome == Outcome::mismatch || result.outcome == Outcome::error;
  }
  return failures >= std::max(least_failures, failures_for_each_pass * passes);
}

BOOST_DEFINE_ENUM_CLASS(Fit, absent, wrong, right);

Fit fit_of(LaneSpec spec, const WorkerOptions& options) {
  spec.forks = false;
  Worker worker(spec, options);
  if (!worker.start().absent.empty()) return Fit::absent;
  for (const char* model :
       {"dtype=f32", "dtype=f16", "dtype=bf16", "dtype=f16,head_dim=128", "dtype=bf16,head_dim=128"}) {
    for (const char* causal : {"none", "top_left"}) {
      const Case c = parse_case_id(formatted("sdpa:{},causal={},q_heads=4", model, causal));
      const Outcome outcome = Trial(c, {.scrutiny = Scrutiny::judge}).run_on(worker, spec.lane).outcome;
      if (outcome == Outcome::pass) return Fit::right;
      if (outcome == Outcome::timeout || outcome == Outcome::crash) return Fit::wrong;
    }
  }
  return Fit::wrong;
}

// The flags that make the lane right, or nothing.
std::string fitting_flags(const Lane& lane, const WorkerOptions& options, const Backends& backends) {
  const std::string own_library = lane.choice.arrays.empty() ? "torch" : lane.choice.arrays;
  const std::string own_axes = lane.choice.axes.empty() ? "bhsd" : lane.choice.axes;
  Strings libraries = {own_library};
  for (const std::string& library : array_libraries) add_unique(libraries, library);
  for (const std::string& library : libraries) {
    for (const std::string& axes : {own_axes, std::string(own_axes == "bhsd" ? "bshd" : "bhsd")}) {
      const LaneOptions other{.device = "", .arrays = library, .axes = axes == own_axes ? "" : axes};
      const Fit fit = fit_of(restore_lane(lane, other, backends), options);
      if (fit == Fit::absent) break;
      if (fit == Fit::right)
        return (library == own_library ? "" : " --arrays " + library) + (axes == own_axes ? "" : " --axes " + axes);
    }
  }
  return "";
}

}  // namespace

void refuse_wrong_arrays(const Report& report, const WorkerOptions& options, const Backends& backends) {
  for (const Lane& lane : report.lanes) {
    if (!report.run.interrupted.empty() || !lane.backend.starts_with("python:") || !fails_nearly_all(report, lane))
      continue;
    if (const std::string flags = fitting_flags(lane, options, backends); !flags.empty()) {
      throw InputError(printable(
          formatted("{} fails nearly every case, but is right on other arrays than it was given. Run it with{}",
                    lane.name, flags)));
    }
  }
}

}  // namespace attest
