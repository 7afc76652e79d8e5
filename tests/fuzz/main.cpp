// libFuzzer's entry. FUZZ_TARGET names the target.
#include "base/strings.h"
#include "fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const attest::FuzzTarget target = attest::fuzz_targets().at(attest::environment_variable("FUZZ_TARGET"));
  target(std::string(data, data + size));
  return 0;
}
