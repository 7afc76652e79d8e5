#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <map>
#include <string>

// HIP is one part of ROCm, with a version of its own. ROCm's is known to rocm-core, which not every installation has.
namespace attest {

/// Empty if the folder has no rocm-core.
inline std::string rocm_version_in(const std::filesystem::path& libraries) {
  for (const char* name : {"librocm-core.so.1", "librocm-core.so"}) {
    void* library = dlopen((libraries / name).c_str(), RTLD_LAZY);
    if (library == nullptr) continue;
    using GetVersion = int (*)(unsigned*, unsigned*, unsigned*);
    const auto get_version = reinterpret_cast<GetVersion>(dlsym(library, "getROCmVersion"));
    unsigned major = 0, minor = 0, patch = 0;
    const bool is_known = get_version != nullptr && get_version(&major, &minor, &patch) == 0;
    dlclose(library);
    if (is_known) return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
  }
  return "";
}

/// "hip", from what hipRuntimeGetVersion() gives, and "rocm" if rocm-core lies beside the HIP that is loaded.
inline std::map<std::string, std::string> amd_versions(int hip) {
  std::map<std::string, std::string> versions = {{"hip", std::to_string(hip / 10'000'000) + "." +
                                                             std::to_string(hip / 100'000 % 100) + "." +
                                                             std::to_string(hip % 100'000)}};
  Dl_info runtime{};
  if (dladdr(dlsym(RTLD_DEFAULT, "hipRuntimeGetVersion"), &runtime) == 0) return versions;
  const std::string rocm = rocm_version_in(std::filesystem::path(runtime.dli_fname).parent_path());
  if (!rocm.empty()) versions["rocm"] = rocm;
  return versions;
}

}  // namespace attest
