#include "triage/script.h"

#include "base/format.h"
#include "call/features.h"
#include "call/invalid_call.h"
#include "call/presentation.h"
#include "model/case_id.h"
#include "model/primer.h"
#include "render/terminal.h"
#include "run/memory.h"
#include "triage/python_text.h"
#include "triage/tolerance.h"

namespace attest {
namespace {

constexpr double max_script_bytes = 256e6;

constexpr const char* last_remark = "The script exits 1 if the fault shows.";
const Strings torch_features = {"backward", "dropout", "any_rank"};

// A module's definitions, without its docstring and imports.
std::string definitions_in(const Path& module) {
  const std::string text = read_text_file(module).source->text;
  return text.substr(text.find('\n', text.rfind("\nimport ") + 1));
}

std::string device_of(const Lane& lane) {
  if (lane.backend.starts_with("torch-cpu-")) return "cpu";
  if (!lane.choice.device.empty()) return lane.choice.device;
  return lane.backend.starts_with("torch-") ? "cuda" : "cpu";
}

std::string kernel_definition(const std::string& backend) {
  if (backend.starts_with("python:")) {
    const std::string source = backend.substr(7, backend.rfind(':') - 7), name = backend.substr(backend.rfind(':') + 1);
    const bool is_file = source.ends_with(".py") || contains(source, "/");
    const std::string folder = is_file ? Path(source).parent_path().string() : "";
    return formatted(
        "sys.path[:0] = [os.path.abspath({}), {}]\nattention = operator.attrgetter({})(importlib.import_module({}))\n",
        python_string(folder), python_string((std::filesystem::current_path() / folder).lexically_normal()),
        python_string(name), python_string(is_file ? Path(source).stem().string() : source));
  }
  const TextMap kernels = {{"math", "MATH"},
                           {"flash", "FLASH_ATTENTION"},
                           {"efficient", "EFFICIENT_ATTENTION"},
                           {"cudnn", "CUDNN_ATTENTION"}};
  const auto forced = kernels.find(split(backend, '-').back());
  if (forced == kernels.end()) return "attention = torch.nn.functional.scaled_dot_product_attention\n";
  return formatted(
      "def attention(*tensors, **keywords):\n"
      "    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.{}):\n"
      "        return torch.nn.functional.scaled_dot_product_attention(*tensors, **keywords)\n",
      forced->second);
}

std::string preamble(const Lane& lane, const Result& seen, const Installation& installation) {
  std::string text;
  Strings remarks = split(describe_outcome(seen), '\n');
  remarks.back() = formatted("Seen on: {}. {}", describe_lane(lane), last_remark);
  for (const std::string& line : remarks) text += "# " + line + "\n";
  text += "from __future__ import annotations\n\n";
  text += lane.backend.starts_with("python:") ? "import importlib\nimport operator\n" : "";
  text += "import os\nimport sys\nfrom math import inf, nan\nfrom typing import Any, Callable\n\n";
  for (const auto& [name, value] : portable_env(lane))
    text += formatted("os.environ[{}] = {}\n", python_string(name), python_string(value));
  text += formatted("import torch\nimport torch.nn.attention\n\nDEVICE = {}\n\n\n", python_string(device_of(lane)));
  text += kernel_definition(lane.backend);
  std::string flags;
  for (const auto& [name, value] : profile_settings(lane, "numerics.")) {
    flags += formatted("torch_flags()[{}][1]({})\n", python_string(name),
                       value == "true"    ? "True"
                       : value == "false" ? "False"
                                          : python_string(value));
  }
  const Path modules = installation.share() / "python/attest_function";
  if (!flags.empty()) text += definitions_in(modules / "numerics.py") + "\n\n" + flags;
  const std::string checks = definitions_in(modules / "script_checks.py");
  return text + "\n\n" + checks.substr(checks.find("def ")) + "\n";
}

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
  const Outputs bounds =
      is_compared ? element_bounds(problem, {lane.precision.begin(), lane.precision.end()}) : Outputs();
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

void require_exportable(const std::string& id) {
  const Case c = parse_case_id(id);
  if (const std::string lacking = why_not_taken(c, {.features = torch_features}); !lacking.empty())
    throw InputError(formatted("cannot export {}: in PyTorch's own signature, {}", id, lacking));
  if (bytes_needed(c) > max_script_bytes)
    throw InputError(
        formatted("cannot export {}: its tensors are too large for a script; try `attest shrink` first", id));
}

bool is_exportable(const Lane& lane) {
  if (lane.facts.caps.contains("flash_vocabulary")) return false;
  const Strings parts = split(lane.backend, '-');
  return lane.backend.starts_with("python:") || (parts.size() == 3 && parts[0] == "torch");
}

bool is_exported_script(const Path& path) {
  return is_regular_file(path) && (is_empty(path) || contains(read_bytes(path), last_remark));
}

std::string standalone_script(const Strings& ids, const Lane& lane, const Result& seen,
                              const Installation& installation) {
  std::string text = preamble(lane, seen, installation) + "\nfaults = 0";
  for (const std::string& id : ids)
    text += statements_for(parse_case_id(id), lane, &id == &ids.back() ? &seen : nullptr);
  return text +
         "print(f\"torch {torch.__version__}:\", \"FAILED\" if faults else \"passed\")\nsys.exit(1 if faults else 0)\n";
}

std::string script_caveat(const Result& seen) {
  if (seen.outcome == Outcome::corruption) return "it sees a changed input, but has no guard bands";
  if (seen.outcome != Outcome::mismatch) return "";
  if (parse_case_id(seen.case_id).dropout > 0) return "with dropout it checks only that the outputs are finite";
  const auto is_beyond = [](const TensorCheck& check) { return check.max_share > 1; };
  return seen.checks.empty() || std::ranges::any_of(seen.checks, is_beyond)
             ? ""
             : "it checks each element, and this error is too large only on average";
}

}  // namespace attest
