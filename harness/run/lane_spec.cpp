#include "run/lane_spec.h"

#include "text/format.h"

namespace attest {
namespace {

// Only these, and the variables that rules name, reach a report: the rest of an environment may hold secrets.
constexpr const char* recorded_variables[] = {
    "ATEN_CPU_CAPABILITY",
    "CUBLAS_WORKSPACE_CONFIG",
    "CUDA_VISIBLE_DEVICES",
    "HIPBLASLT_ALLOW_TF32",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "NVIDIA_TF32_OVERRIDE",
    "OMP_NUM_THREADS",
    "ONEDNN_MAX_CPU_ISA",
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "TORCH_CUDNN_SDPA_DEPRIORITIZED",
    "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL",
    "TORCH_ROCM_FA_PREFER_CK",
    "TRITON_F32_DEFAULT",
};

TextMap recorded_environment(Strings names) {
  names.insert(names.end(), std::begin(recorded_variables), std::end(recorded_variables));
  TextMap values;
  for (const std::string& name : names) {
    if (const char* value = std::getenv(name.c_str())) values[name] = value;
  }
  return values;
}

void check_device(const std::string& device) {
  const bool indexed = device.starts_with("cuda:") && device.size() > 5 && device.size() < 9 &&
                       device.find_first_not_of("0123456789", 5) == std::string::npos;
  if (device != "cpu" && device != "cuda" && !indexed) {
    throw InputError(formatted("--device must be cpu, cuda or cuda:N, found '{}'", device));
  }
}

Strings substituted(Strings command, const TextMap& values) {
  for (std::string& word : command) {
    for (const auto& [key, value] : values) {
      if (word.starts_with(key)) word.replace(0, key.size(), value);
    }
  }
  return command;
}

LaneSpec resolve_lane(const std::string& argument, const LaneOptions& options, const Backends& backends) {
  const size_t equals = argument.find('=');
  const bool renamed = equals < argument.find(':');
  const std::string backend = renamed ? argument.substr(equals + 1) : argument;
  if (equals == 0 || backend == "exec:")
    throw InputError(formatted("--backend '{}' lacks a name or a command", argument));

  LaneSpec spec{{.name = renamed ? argument.substr(0, equals) : backend,
                 .backend = backend,
                 .arguments = {"--backend", argument}}};
  spec.environment["ATTEST_DEVICE"] = options.device;
  // Idle kernel threads that spin would starve the oracle and the other workers.
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) spec.environment["OMP_WAIT_POLICY"] = "PASSIVE";
  // glibc then fills fresh memory with huge values, so that an output that a CPU kernel leaves unwritten shows.
  if (std::getenv("MALLOC_PERTURB_") == nullptr) spec.environment["MALLOC_PERTURB_"] = "1";
  for (const std::string& list : options.precision) {
    for (const std::string& name : split(list, ',')) {
      const auto allowed = enum_from<PrecisionClass>(lowercase(trimmed(name)));
      if (!allowed) throw InputError(unknown_name("precision class", name, names_of<PrecisionClass>()));
      spec.lane.precision.push_back(*allowed);
    }
    spec.lane.arguments.insert(spec.lane.arguments.end(), {"--precision", list});
  }
  if (options.device != "cpu") spec.lane.arguments.insert(spec.lane.arguments.end(), {"--device", options.device});
  if (backend.starts_with("exec:")) {
    spec.command = {"/bin/sh", "-c", backend.substr(5)};
    return spec;
  }

  const bool function = backend.starts_with("python:");
  if (function && (std::ranges::count(backend, ':') < 2 || backend.ends_with(':'))) {
    throw InputError(formatted("expected python:FILE_OR_MODULE:FUNCTION, found '{}'", backend));
  }
  const Manifest& manifest =
      backends.manifest(function ? "python:torch.nn.functional:scaled_dot_product_attention" : backend);
  spec.hint = manifest.hint;
  spec.command = substituted(manifest.command, {{"{name}", backend},
                                                {"{python}", options.python},
                                                {"{libexec}", backends.installation.libexec()},
                                                {"{share}", backends.installation.share()}});
  if (contains(manifest.command, "{python}") && options.python != LaneOptions().python) {
    spec.lane.arguments.insert(spec.lane.arguments.end(), {"--python", options.python});
  }
  return spec;
}

}  // namespace

std::vector<Lane> lanes_of(const std::vector<LaneSpec>& specs) {
  std::vector<Lane> lanes;
  lanes.reserve(specs.size());
  for (const LaneSpec& spec : specs) lanes.push_back(spec.lane);
  return lanes;
}

std::vector<LaneSpec> resolve_lanes(const LaneOptions& options, const Backends& backends, const Strings& variables) {
  check_device(options.device);
  Strings arguments = options.backends;
  if (arguments.empty()) {
    if (options.device != "cpu") throw InputError("--device needs a --backend; the default lanes run on the CPU");
    for (const Manifest& manifest : backends.manifests) {
      arguments.insert(arguments.end(), manifest.defaults.begin(), manifest.defaults.end());
    }
  }
  std::vector<LaneSpec> specs;
  for (const std::string& argument : arguments) {
    LaneSpec spec = resolve_lane(argument, options, backends);
    spec.lane.env = recorded_environment(variables);
    if (std::ranges::any_of(specs, [&](const LaneSpec& other) { return other.lane.name == spec.lane.name; })) {
      throw InputError(formatted("two lanes are named '{}'; rename one with --backend NAME=BACKEND", spec.lane.name));
    }
    specs.push_back(std::move(spec));
  }
  return specs;
}

}  // namespace attest
