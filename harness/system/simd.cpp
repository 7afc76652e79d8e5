#include "system/simd.h"

#include <cstdlib>
#include <string_view>

namespace attest {

Simd detect_simd() {
#ifdef __x86_64__
  const char* asked = std::getenv("ATTEST_SIMD");
  const std::string_view limit = asked == nullptr ? "" : asked;
  const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  if (has_avx2 && limit != "baseline") return has_avx512 && limit != "avx2" ? Simd::avx512 : Simd::avx2;
#endif
  return Simd::baseline;
}

}  // namespace attest
