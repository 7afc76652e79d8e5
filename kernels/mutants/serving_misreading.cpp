// The slips that lie in how a step's lengths, tables and strides are taken.
#include <algorithm>

#include "serving.h"

namespace attest::mutants {
namespace {

using enum Slip;
using Sequences = std::vector<ServingStep::Sequence>;

void misread_lengths(ServingStep& step, const Attributes& attributes, Slip slip) {
  Sequences& all = step.sequences;
  const int64_t tokens = step.q.shape[0];
  if (slip == idle_entry_ends_step) all.erase(std::ranges::find(all, 0, &ServingStep::Sequence::queries), all.end());
  if (slip == sequences_capped && all.size() > 256) all.resize(256);
  if (slip == spare_rows_join_last) all.back().queries = tokens - all.back().first_query;
  for (int64_t b = 0; b < std::ssize(all); ++b) {
    if (slip == decodes_by_count && tokens == std::ssize(all)) {
      all[b].first_query = b;
      all[b].queries = 1;
    }
    if (step.page_size == 0) continue;
    if (slip == keys_from_longest) all[b].keys = *attributes.max_seqlen_k;
    if (slip == full_last_page_empty && all[b].keys > 0 && all[b].keys % step.page_size == 0)
      all[b].keys -= step.page_size;
  }
}

void reuse_lengths(ServingStep& step, const Attributes& attributes) {
  // The process-wide state is the fault.
  static Shape planned_sizes;
  static Sequences planned;
  const Shape sizes = {std::ssize(step.sequences), step.q.shape[0], step.k.shape[0], step.page_size,
                       *attributes.max_seqlen_k};
  for (size_t b = 0; sizes == planned_sizes && b < planned.size(); ++b)
    step.sequences[b].keys = std::min(step.sequences[b].keys, planned[b].keys);
  planned_sizes = sizes;
  planned = step.sequences;
}

void misread_table(ServingStep& step, const Task& task, Slip slip) {
  const HostTensor table = task.input("block_table");
  const int64_t width = (*task.call.attributes.max_seqlen_k + step.page_size - 1) / step.page_size;
  for (int64_t b = 0; b < std::ssize(step.sequences); ++b) {
    std::vector<int64_t>& pages = step.sequences[b].pages;
    for (int64_t i = 0; i < std::ssize(pages); ++i) {
      if (slip == table_stride_from_longest) pages[i] = static_cast<int64_t>(table.at({0, b * width + i}));
      if (slip == page_ids_in_16_bits) pages[i] %= 1 << 16;
      if (slip == offsets_in_32_bits) pages[i] = pages[i] * step.k.strides[0] % (int64_t{1} << 31) / step.k.strides[0];
    }
  }
}

void misread_pools(ServingStep& step, Slip slip) {
  for (HostTensor* pool : {&step.k, &step.v}) {
    const Shape dense = dense_strides(pool->shape);
    if (slip == pages_taken_as_dense && step.head_dim == step.v_head_dim) pool->strides[0] = dense[0];
    if (slip == heads_taken_as_dense && step.head_dim == step.v_head_dim)
      std::ranges::copy(dense.begin() + 1, dense.end(), pool->strides.begin() + 1);
  }
  if (slip == latent_rows_of_value_size && step.v.data == step.k.data)
    step.v.strides[1] = step.kv_heads * step.v_head_dim;
}

// The values are dropped, so only a guard page shows these.
void read_beyond(const ServingStep& step, const Task& task, Slip slip) {
  [[maybe_unused]] volatile double dropped = 0;
  for (int64_t b = 0; b < std::ssize(step.sequences); ++b) {
    const ServingStep::Sequence& sequence = step.sequences[b];
    if (sequence.keys == 0) continue;
    // One key more is the least that a whole tile reads.
    if (slip == last_tile_read_whole && step.page_size == 0 && sequence.keys % 32 != 0)
      dropped = step.key(sequence, sequence.keys, 0, 0);
    if (slip == table_read_ahead && task.has("block_table"))
      dropped = task.input("block_table").at({b, (sequence.keys + step.page_size - 1) / step.page_size});
  }
}

}  // namespace

ServingStep misread_step(Task& task, Slip slip) {
  ServingStep step = read_step(task);
  read_beyond(step, task, slip);
  if ((slip == fnuz_read_as_fn && step.k.dtype == DType::e4m3fnuz) ||
      (slip == e5m2_read_as_e4m3 && step.k.dtype == DType::e5m2))
    step.k.dtype = step.v.dtype = DType::e4m3;
  if (task.has("block_table")) {
    misread_table(step, task, slip);
    misread_pools(step, slip);
  }
  misread_lengths(step, task.call.attributes, slip);
  if (slip == stale_lengths) reuse_lengths(step, task.call.attributes);
  if (slip == queries_taken_as_dense) step.q.strides = dense_strides(step.q.shape);
  return step;
}

}  // namespace attest::mutants
