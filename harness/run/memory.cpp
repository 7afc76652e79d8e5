#include "run/memory.h"

#include <unistd.h>

#include <fstream>

namespace attest {

double bytes_needed(const Case& c) {
  const auto product = [](auto... sizes) { return (1.0 * ... * static_cast<double>(std::max<int64_t>(sizes, 1))); };
  const double element = static_cast<double>(size_of(c.dtype));
  const double out = product(c.batch, c.q_heads, c.q_len, c.v_head_dim);
  const double keys = product(c.kv_len, c.head_dim + c.v_head_dim);
  const double inputs = product(c.batch, c.q_heads, c.q_len, c.head_dim) + product(c.batch, c.kv_heads) * keys;
  const double mask = c.mask != Mask::none               ? product(c.batch, c.q_heads, c.q_len, c.kv_len) * element
                      : c.causal == Causal::bottom_right ? product(c.q_len, c.kv_len)
                                                         : 0;
  const double oracle = sizeof(double) * (8 * out + 2 * keys + product(128, c.kv_len));
  return 3 * (element * (inputs + out) + mask) + oracle;
}

double available_bytes() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) bytes = kibibytes * 1024;
  }
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

MemoryBudget::Lease::Lease(MemoryBudget& budget, double bytes) : budget_(budget), bytes_(static_cast<int64_t>(bytes)) {
  std::unique_lock lock(budget_.mutex_);
  budget_.released_.wait(lock, [&] { return static_cast<double>(budget_.used_ + bytes_) <= budget_.total_; });
  budget_.used_ += bytes_;
}

MemoryBudget::Lease::~Lease() {
  const std::lock_guard lock(budget_.mutex_);
  budget_.used_ -= bytes_;
  budget_.released_.notify_all();
}

}  // namespace attest
