#include "triage/script.h"

#include "base/format.h"
#include "call/features.h"
#include "model/case_id.h"
#include "run/memory.h"
#include "system/scratch.h"
#include "triage/replay_script.h"
#include "triage/script_frame.h"
#include "triage/torch_script.h"

namespace attest {
namespace {

constexpr double max_script_bytes = 256e6;

bool is_a_kernel_of_torch(const Lane& lane) {
  const Strings parts = split(lane.backend, '-');
  return parts.size() == 3 && parts[0] == "torch";
}

}  // namespace

void require_exportable(const std::string& id) {
  if (bytes_needed(parse_case_id(id)) > max_script_bytes)
    throw InputError(
        formatted("cannot export {}: its tensors are too large for a script; try `attest shrink` first", id));
}

bool is_exported_script(const Path& path) {
  return is_regular_file(path) && (is_empty(path) || contains(read_bytes(path), script_remark));
}

std::string standalone_script(const Strings& ids, const Lane& lane, const Result& seen, const LaneSpec& spec) {
  std::ranges::for_each(ids, require_exportable);
  std::vector<Case> cases;
  for (const std::string& id : ids) cases.push_back(parse_case_id(id));
  const ScratchFolder scratch;
  const Path call_file = scratch.path() / "call.py";
  LaneSpec writing = spec;
  writing.environment["ATTEST_CALL_FILE"] = call_file;
  Worker worker(writing, {});
  const Hello hello = worker.start();
  if (!hello.absent.empty()) throw InputError(formatted("cannot export: {} is absent", lane.name));
  for (const Case& c : cases) {
    if (const std::string lacking = why_not_taken(c, hello); !lacking.empty())
      throw InputError(formatted("cannot export {}: {}", case_id(c), lacking));
  }
  if (!spec.arrays.empty()) return array_script(cases, lane, seen, spec.arrays, worker, call_file);
  const bool is_function = lane.backend.starts_with("python:");
  const bool are_torch_calls = !contains(hello.features, "bshd") && std::ranges::all_of(cases, [&](const Case& c) {
    return is_torch_call(c, hello.features);
  });
  if (are_torch_calls && (is_function || is_a_kernel_of_torch(lane))) return torch_script(cases, lane, seen);
  if (is_function || spec.exports_adapter) return function_script(cases, lane, seen, worker, call_file);
  return worker_script(cases, lane, seen, spec, hello.features);
}

std::string script_caveat(const Result& seen) {
  if (parse_case_id(seen.case_id).cuda_graph) return "it makes plain calls, and captures no CUDA graph";
  if (seen.outcome == Outcome::corruption) return "it sees a changed input, but has no guard bands";
  if ((seen.outcome == Outcome::crash || seen.outcome == Outcome::error) &&
      parse_case_id(seen.case_id).guard_pages != GuardPages::none)
    return "only the script of a worker has guard pages";
  if (seen.outcome != Outcome::mismatch) return "";
  if (parse_case_id(seen.case_id).dropout > 0) return "with dropout it checks only that the outputs are finite";
  const auto is_beyond = [](const TensorCheck& check) { return check.max_share > 1; };
  return seen.checks.empty() || std::ranges::any_of(seen.checks, is_beyond)
             ? ""
             : "it checks each element, and this error is too large only on average";
}

}  // namespace attest
