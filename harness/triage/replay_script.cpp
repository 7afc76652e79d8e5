#include "triage/replay_script.h"

#include "base/format.h"
#include "base/secrets.h"
#include "call/presentation.h"
#include "lanes/environment.h"
#include "model/case_id.h"
#include "model/primer.h"
#include "run/arena_layout.h"
#include "run/exchange.h"
#include "triage/python_text.h"
#include "triage/script_frame.h"
#include "triage/tolerance.h"

namespace attest {
namespace {

struct Replayed {
  std::string id;
  int64_t repeats = 1;
  Request request;
  std::map<std::string, WantedOutput> wanted;  ///< Empty for a call that is made only for the state that it leaves.
};

void add_calls(const Case& c, const Lane& lane, const Strings& features, bool is_checked,
               std::vector<Replayed>& calls) {
  const char* unstated = c.dropout > 0                ? "dropout"
                         : c.has_cache()              ? "a cache that is written"
                         : c.invalid != Invalid::none ? "an invalid call"
                                                      : nullptr;
  if (unstated != nullptr)
    throw InputError(formatted("cannot export {}: a script states {} only in torch's signature", case_id(c), unstated));
  if (c.primed_by != Primer::none) add_calls(primer_of(c), lane, features, is_checked, calls);
  const Problem problem = make_problem(c);
  const Presentation& presentation = presentation_of(c, features);
  Replayed call{case_id(c), c.repeats, presentation.encode(problem, 0, features)};
  call.request.guard_pages = c.guard_pages;
  for (const auto& [name, input] : call.request.inputs) {
    if (input.untouched_pages > 0)
      throw InputError(formatted("cannot export {}: its pool is too large for a script", call.id));
  }
  if (is_checked) call.wanted = wanted_outputs(problem, lane, presentation, call.request);
  calls.push_back(std::move(call));
}

std::vector<Replayed> replayed_calls(const std::vector<Case>& cases, const Lane& lane, const Strings& features) {
  std::vector<Replayed> calls;
  for (const Case& c : cases) add_calls(c, lane, features, &c == &cases.back(), calls);
  return calls;
}

std::string torch_type(DType dtype) { return formatted("torch.{}", traits_of(dtype).torch_name); }
std::string protocol_type(DType dtype) { return python_string(name_of(dtype)); }

std::string wanted_statement(const Replayed& call, std::string (*as_type)(DType),
                             std::string (*as_values)(const Operand&)) {
  std::string text = formatted("\n# {}\nwanted = {{}}\n", call.id);
  for (const auto& [name, output] : call.wanted) {
    text += formatted("wanted[\"{}\"] = ({},\n    {},\n    {})\n", name,
                      as_type(call.request.outputs.at(name).tensor.dtype), as_values(output.values),
                      as_values(output.bounds));
  }
  return text;
}

std::string numpy_array(const Operand& values) {
  Strings sizes;
  for (const int64_t size : values.view().shape) sizes.push_back(std::to_string(size));
  return formatted("numpy.reshape({}, [{}])", python_list(values), joined(sizes, ", "));
}

std::string repeated(const Replayed& call, const std::string& statements) {
  if (call.repeats == 1) return statements;
  std::string text = formatted("for _ in range({}):\n", call.repeats);
  for (const std::string& line : split(trimmed(statements), '\n')) text += "    " + line + "\n";
  return text;
}

// As the worker would make it.
std::string written_call(Replayed& call, Worker& worker, const Path& call_file) {
  remove(call_file);
  call.request.guard_pages = GuardPages::none;
  const std::optional<Judgement> refusal = Exchange(worker, call.id).invoke(call.request);
  if (!exists(call_file))
    throw InputError(formatted("cannot export {}: {}", call.id, refusal.value_or(Judgement()).message));
  return read_bytes(call_file);
}

}  // namespace

std::string function_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen, Worker& worker,
                            const Path& call_file) {
  std::string text;
  for (Replayed& call : replayed_calls(cases, lane, worker.start().features)) {
    text += wanted_statement(call, torch_type, python_tensor);
    text += repeated(call, written_call(call, worker, call_file) + "faults += count_faults(found, wanted)\n");
  }
  return torch_frame(lane, seen, "script_replay", text);
}

std::string array_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen,
                         const std::string& library, Worker& worker, const Path& call_file) {
  std::string text;
  for (Replayed& call : replayed_calls(cases, lane, worker.start().features)) {
    text += wanted_statement(call, protocol_type, numpy_array);
    text += repeated(call, written_call(call, worker, call_file) + "faults += count_faults(library, found, wanted)\n");
  }
  return array_frame(lane, seen, library, text);
}

std::string worker_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen, const LaneSpec& spec,
                          const Strings& features) {
  Strings command, variables;
  for (const std::string& word : spec.command) command.push_back(python_string(redacted(word)));
  for (const auto& [name, value] : worker_environment(spec)) {
    if (value) variables.push_back(formatted("{}: {}", python_string(name), python_string(redacted(*value))));
  }
  std::string text = opening_comment(lane, seen) + module_source("script_worker");
  text += formatted("\n\ninf, nan = math.inf, math.nan\nworker = Worker([{}], {{{}}})\nfaults = 0",
                    joined(command, ", "), joined(variables, ", "));
  for (const Replayed& replayed : replayed_calls(cases, lane, features)) {
    Call call{replayed.id, replayed.request.op, replayed.request.attributes};
    const ArenaLayout placement(replayed.request, call);
    std::vector<std::byte> arena(call.arena_bytes);
    placement.copy_into(arena.data());
    text += wanted_statement(replayed, protocol_type, python_list);
    text += formatted("call = {}\nmemory = {}\n", python_string(std::string(trimmed(encode(call)))),
                      python_hexadecimal(arena));
    text += repeated(replayed, "faults += worker.count_faults(call, memory, wanted)\n");
  }
  return text + "print(\"FAILED\" if faults else \"passed\")\nsys.exit(1 if faults else 0)\n";
}

}  // namespace attest
