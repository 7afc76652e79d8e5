#include "run/memory.h"

#include "base/format.h"
#include "call/presentation.h"
#include "oracle/reference.h"

namespace attest {

namespace {

double oracle_bytes(const Case& c) {
  const bool sampled = c.checked_rows > 0;
  const double kv_heads = std::min(size_product(c.batch, c.kv_heads), sampled ? sampled_heads : HUGE_VAL);
  const double rows =
      kv_heads * size_product(c.group(), sampled && !c.backward ? std::min(c.checked_rows, c.q_len) : c.q_len);
  const double elements =
      c.backward ? 12 * (rows + kv_heads * size_product(c.kv_len)) * size_product(c.head_dim + c.v_head_dim)
                 : 8 * rows * size_product(c.v_head_dim);
  return sizeof(double) * elements + workspace_bytes(c);
}

}  // namespace

double bytes_needed(const Case& c) {
  // The harness, the arena and the kernel each hold a copy; a priming call is up to twice as large again.
  return (3 * presentation_of(c, {}).size(c) + oracle_bytes(c)) * (c.primed_by == Primer::none ? 1 : 3);
}

std::string MemoryBudget::refusal(double bytes) const {
  return formatted("too large for this machine's memory: it needs {:.3g} GB, and {:.3g} GB can be used", bytes / 1e9,
                   total_ / 1e9);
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
