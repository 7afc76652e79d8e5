#include "triage/torch_script.h"

#include "base/format.h"
#include "call/features.h"
#include "call/invalid_call.h"
#include "call/presentation.h"
#include "model/case_id.h"
#include "model/primer.h"
#include "triage/python_text.h"
#include "triage/script_frame.h"
#include "triage/tolerance.h"

namespace attest {
namespace {

const Strings torch_features = {"backward", "dropout", "any_rank"};

std::string inputs_of(const Request& request) {
  std::string text;
  for (const char* name : {"q", "k", "v", "mask", "grad_out"}) {
    const auto input = request.inputs.find(name);
    if (input == request.inputs.end()) continue;
    text += formatted("{} = {}{}\n", name, python_tensor(input->second),
                      request.outputs.contains(std::string("d") + name) ? ".requires_grad_()" : "");
  }
  return text;
}

std::string arguments_of(const Request& request) {
  const Attributes& attributes = request.attributes;
  std::string text = "q, k, v";
  if (request.inputs.contains("mask")) text += ", attn_mask=mask";
  if (attributes.dropout > 0) text += ", dropout_p=" + python_number(attributes.dropout);
  if (attributes.causal == Causal::top_left) text += ", is_causal=True";
  if (attributes.scale) text += ", scale=" + python_number(*attributes.scale);
  if (attributes.enable_gqa) text += ", enable_gqa=True";
  return request.inputs.contains("grad_out") ? text + ", grad_out=grad_out" : text;
}

std::vector<Request> calls_of(const Problem& problem) {
  if (problem.c.invalid != Invalid::none) return {make_invalid_call(problem, torch_features).request};
  const Presentation& presentation = presentation_of(problem.c, torch_features);
  std::vector<Request> calls(presentation.steps(problem.c));
  for (size_t step = 0; step < calls.size(); ++step) calls[step] = presentation.encode(problem, step, torch_features);
  return calls;
}

// `seen` is null for a case that runs only for the state that it leaves.
std::string statements_for(const Case& c, const Lane& lane, const Result* seen) {
  std::string text = c.primed_by == Primer::none ? "" : statements_for(primer_of(c), lane, seen);
  const Problem problem = make_problem(c);
  const bool is_compared = seen != nullptr && c.invalid == Invalid::none;
  const Outputs bounds = is_compared ? element_bounds(problem, lane) : Outputs();
  text += formatted("\n# {}\n", case_id(c));
  int64_t first_row = 0;
  for (const Request& request : calls_of(problem)) {
    text += inputs_of(request) + (c.dropout > 0 ? formatted("torch.manual_seed({})\n", c.seed) : "");
    const std::string repeat = c.repeats > 1 ? formatted("for _ in range({}):\n    ", c.repeats) : "";
    if (is_compared) {
      text += formatted("tolerance = {}\n{}faults += compare(attention, tolerance, {})\n",
                        python_tolerance(bounds, request, first_row, *seen), repeat, arguments_of(request));
      first_row += request.inputs.at("q").tensor.shape[2];
    } else {
      text +=
          formatted("{}{}accepts(attention, {})\n", repeat, seen != nullptr ? "faults += " : "", arguments_of(request));
    }
  }
  return text;
}

}  // namespace

bool is_torch_call(const Case& c, const Strings& features) {
  if (contains(features, "packed") || contains(features, "tokens_first")) return false;
  if (!why_not_taken(c, {.features = torch_features}).empty()) return false;
  return c.has_cache() || needs_explicit_mask(c, features) == needs_explicit_mask(c, torch_features);
}

std::string torch_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen) {
  std::string text;
  for (const Case& c : cases) text += statements_for(c, lane, &c == &cases.back() ? &seen : nullptr);
  return torch_frame(lane, seen, "script_checks", text);
}

}  // namespace attest
