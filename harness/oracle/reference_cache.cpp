#include "oracle/reference_cache.h"

namespace attest {
namespace {

constexpr size_t most_entries = 128, most_elements = 4 << 20;

Case without_layouts(Case c) {
  c.q_layout = c.k_layout = c.v_layout = c.mask_layout = c.grad_layout = c.out_layout = Layout::contiguous;
  c.rank = Case().rank;
  return c;
}

}  // namespace

std::shared_ptr<const Reference> ReferenceCache::find(const Case& c, const Precision& classes) {
  const Case problem = without_layouts(c);
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.problem == problem && entry.classes == classes; });
  return found == entries_.end() ? nullptr : found->reference;
}

void ReferenceCache::offer(const Case& c, const Precision& classes, std::shared_ptr<const Reference> reference) {
  Entry entry{without_layouts(c), classes, std::move(reference)};
  for (const Expected& expected : *entry.reference) entry.elements += expected.value.size();
  if (entry.problem == c || entry.elements > most_elements) return;
  const std::lock_guard lock(mutex_);
  elements_ += entries_.emplace_back(std::move(entry)).elements;
  for (; entries_.size() > most_entries || elements_ > most_elements; entries_.pop_front())
    elements_ -= entries_.front().elements;
}

}  // namespace attest
