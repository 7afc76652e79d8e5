#include "run/memory.h"

#include "inputs/geometry.h"
#include "oracle/reference.h"
#include "run/request.h"
#include "text/format.h"

namespace attest {

namespace {

double product(auto... sizes) { return (1.0 * ... * static_cast<double>(std::max<int64_t>(sizes, 1))); }

// With the gaps that the layout leaves.
double elements(const Index& shape, Layout layout) {
  const auto [b, h, s, d] = shape;
  if (layout == Layout::sliced) return product(b, h + 2, s + 24, d);
  if (layout == Layout::padded || layout == Layout::padded_odd) return product(b, h, s, d + 16);
  return product(b, h, s, d, layout == Layout::packed ? 3 : layout == Layout::strided ? 2 : 1);
}

double tensor_bytes(const Case& c) {
  Case stored = c;
  stored.kv_len = c.has_cache() ? 3 * c.cache_len : c.page_size > 0 ? 2 * c.kv_len + 3 * c.page_size : c.kv_len;
  double count = elements(q_shape(c), c.q_layout) + elements(k_shape(stored), c.k_layout) +
                 elements(v_shape(stored), c.v_layout) + elements(out_shape(c), c.out_layout);
  if (c.backward) {
    count += elements(out_shape(c), c.grad_layout);
    for (const Index& shape : {q_shape(c), k_shape(c), v_shape(c)}) count += elements(shape, c.out_layout);
  }
  return count * static_cast<double>(size_of(c.dtype));
}

double mask_bytes(const Case& c) {
  const Index own = c.mask == Mask::none ? Index{1, 1, 1, 1} : mask_shape(c);
  double count = elements(own, c.mask_layout);
  if (!needs_explicit_mask(c, {}).empty())
    count += c.mask_expanded ? elements(score_shape(c), {})
                             : product(c.varlen ? c.batch : own[0], own[1], c.q_len, c.kv_len);
  const double per_score = (c.mask_grad ? 32 : 0) + (c.dropout > 0 ? 4 : 0);
  return count * static_cast<double>(c.mask == Mask::additive ? size_of(c.mask_dtype) : 2) +
         per_score * elements(score_shape(c), {});
}

double oracle_bytes(const Case& c) {
  const bool sampled = c.checked_rows > 0;
  const double kv_heads = std::min(product(c.batch, c.kv_heads), sampled ? sampled_heads : HUGE_VAL);
  const double rows =
      kv_heads * product(c.group(), sampled && !c.backward ? std::min(c.checked_rows, c.q_len) : c.q_len);
  const double elements = c.backward ? 12 * (rows + kv_heads * product(c.kv_len)) * product(c.head_dim + c.v_head_dim)
                                     : 8 * rows * product(c.v_head_dim);
  return sizeof(double) * elements + workspace_bytes(c);
}

}  // namespace

double bytes_needed(const Case& c) {
  // The harness, the arena and the kernel each hold a copy; a priming call is up to twice as large again.
  return (3 * (tensor_bytes(c) + mask_bytes(c)) + oracle_bytes(c)) * (c.primed_by == Primer::none ? 1 : 3);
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
