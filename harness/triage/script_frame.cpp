#include "triage/script_frame.h"

#include "base/format.h"
#include "lanes/installation.h"
#include "render/terminal.h"
#include "triage/python_text.h"

namespace attest {
namespace {

std::string functions_in(const std::string& module) {
  const std::string text = module_source(module);
  return text.substr(text.find("\n\ndef "));
}

Path adapter_of(std::string backend) {
  std::ranges::replace(backend, '-', '_');
  return Installation().share() / "python" / ("attest_" + backend + ".py");
}

std::string without_attest(const std::string& source) {
  std::string text;
  for (const std::string& line : split(source, '\n')) {
    if (!line.starts_with("from attest_") && !line.starts_with("from __future__")) text += line + "\n";
  }
  return text;
}

// After the adapters that it builds on.
std::string adapter_source(const std::string& backend) {
  constexpr std::string_view import = "from attest_";
  const std::string source = read_text_file(adapter_of(backend)).source->text;
  std::string text;
  for (const std::string& line : split(source, '\n')) {
    if (line.starts_with(import) && !line.starts_with("from attest_worker"))
      text += adapter_source(split(line.substr(import.size()), ' ').front());
  }
  return text + without_attest(source);
}

std::string device_of(const Lane& lane) {
  if (lane.facts.platform == "cpu") return "cpu";
  return lane.choice.device.starts_with("cuda") ? lane.choice.device : "cuda";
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
  if (exists(adapter_of(backend))) return adapter_source(backend);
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

std::string flag_assignments(const Lane& lane, const std::string& table) {
  std::string flags;
  for (const auto& [name, value] : profile_settings(lane, "numerics.")) {
    flags += formatted("{}[{}][1]({})\n", table, python_string(name),
                       value == "true"    ? "True"
                       : value == "false" ? "False"
                                          : python_string(value));
  }
  return flags;
}

std::string flag_settings(const Lane& lane) {
  const std::string flags = flag_assignments(lane, "torch_flags()");
  if (flags.empty()) return "";
  const std::string text = module_source("numerics");
  return text.substr(text.find('\n', text.rfind("\nimport ") + 1)) + "\n\n" + flags;
}

std::string opening_of(const Lane& lane, const Result& seen) {
  std::string text = opening_comment(lane, seen) + "from __future__ import annotations\n\n";
  text += lane.backend.starts_with("python:") ? "import importlib\nimport operator\n" : "";
  text += "import os\nimport sys\nfrom math import inf, nan\nfrom types import SimpleNamespace\n";
  text += "from typing import Any, Callable\n\n";
  for (const auto& [name, value] : portable_env(lane))
    text += formatted("os.environ[{}] = {}\n", python_string(name), python_string(value));
  return text;
}

std::string closing_with(const std::string& version) {
  return "print(f\"" + version + ":\", \"FAILED\" if faults else \"passed\")\nsys.exit(1 if faults else 0)\n";
}

}  // namespace

std::string opening_comment(const Lane& lane, const Result& seen) {
  std::string text;
  Strings remarks = split(describe_outcome(seen), '\n');
  remarks.back() = formatted("Seen on: {}. {}", describe_lane(lane), script_remark);
  for (const std::string& line : remarks) text += "# " + line + "\n";
  return text;
}

std::string module_source(const std::string& name) {
  const std::string text =
      read_text_file(Installation().share() / "python/attest_function" / (name + ".py")).source->text;
  return text.substr(text.find("from __future__"));
}

std::string torch_frame(const Lane& lane, const Result& seen, const std::string& checks,
                        const std::string& statements) {
  std::string text = opening_of(lane, seen);
  text += formatted("import torch\nimport torch.nn.attention\n\nDEVICE = {}\n\n\n", python_string(device_of(lane)));
  text += kernel_definition(lane.backend) + flag_settings(lane) + functions_in("script_tensors") + functions_in(checks);
  return text + "\n\nfaults = 0" + statements + closing_with("torch {torch.__version__}");
}

std::string array_frame(const Lane& lane, const Result& seen, const std::string& library,
                        const std::string& statements) {
  std::string text = opening_of(lane, seen) + without_attest(module_source("library_numpy"));
  if (library != "numpy") text += without_attest(module_source("library_" + library));
  text += formatted("library = Library()\nlibrary.select({})\n", python_string(device_of(lane)));
  text += flag_assignments(lane, "library.flags()") + kernel_definition(lane.backend) + functions_in("script_arrays");
  return text + "\n\nfaults = 0" + statements + closing_with("{library.name} {library.version()}");
}

}  // namespace attest
