#include "compiler.h"

#include <hip/hiprtc.h>

#include <memory>
#include <stdexcept>

#include "arguments_source.h"
#include "kernel_source.h"

namespace tiled {
namespace {

void check(hiprtcResult status, const std::string& details = "") {
  if (status != HIPRTC_SUCCESS)
    throw std::runtime_error(std::string("hiprtc: ") + hiprtcGetErrorString(status) + details);
}

std::string fetch(hiprtcProgram program, hiprtcResult (*size_of)(hiprtcProgram, size_t*),
                  hiprtcResult (*copy)(hiprtcProgram, char*)) {
  size_t size = 0;
  check(size_of(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(copy(program, bytes.data()));
  return bytes;
}

}  // namespace

std::string compile_kernels(const std::string& target) {
  const char *headers[] = {arguments_source}, *names[] = {"arguments.h"};
  hiprtcProgram program = nullptr;
  check(hiprtcCreateProgram(&program, kernel_source, "attention.cu", 1, headers, names));
  const std::unique_ptr<hiprtcProgram, decltype(&hiprtcDestroyProgram)> owner(&program, hiprtcDestroyProgram);
  const std::string arch = "--offload-arch=" + target;
  const char* options[] = {arch.c_str(), "-O3", "-std=c++17"};
  const hiprtcResult status = hiprtcCompileProgram(program, std::size(options), options);
  check(status, "\n" + fetch(program, hiprtcGetProgramLogSize, hiprtcGetProgramLog));
  return fetch(program, hiprtcGetCodeSize, hiprtcGetCode);
}

}  // namespace tiled
