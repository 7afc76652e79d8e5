#include "sdk/step.h"

namespace attest {
namespace {

double element_of(const ServingStep& step, const HostTensor& stored, const std::optional<HostTensor>& fresh,
                  const ServingStep::Sequence& sequence, int64_t position, int64_t head, int64_t column) {
  const int64_t context = sequence.keys - sequence.queries;
  if (fresh && position >= context) return fresh->at({sequence.first_query + position - context, head, column});
  if (step.page_size == 0) return stored.at({sequence.first_key + position, head, column});
  return stored.at({sequence.pages[position / step.page_size], position % step.page_size, head, column});
}

int64_t integer_at(const HostTensor& tensor, std::initializer_list<int64_t> index) {
  return static_cast<int64_t>(tensor.at(index));
}

std::vector<int64_t> pages_of(const Task& task, int64_t b) {
  std::vector<int64_t> pages;
  if (task.has("block_table")) {
    const HostTensor table = task.input("block_table");
    for (int64_t i = 0; i < table.shape[1]; ++i) pages.push_back(integer_at(table, {b, i}));
  } else if (task.has("kv_indices")) {
    const HostTensor starts = task.input("kv_indptr"), indices = task.input("kv_indices");
    for (int64_t i = integer_at(starts, {b}); i < integer_at(starts, {b + 1}); ++i)
      pages.push_back(integer_at(indices, {i}));
  }
  return pages;
}

}  // namespace

double ServingStep::key(const Sequence& sequence, int64_t position, int64_t head, int64_t column) const {
  return element_of(*this, k, new_k, sequence, position, head, column);
}

double ServingStep::value(const Sequence& sequence, int64_t position, int64_t head, int64_t column) const {
  return element_of(*this, v, new_v, sequence, position, head, column);
}

ServingStep read_step(Task& task) {
  ServingStep step{task.input("q"), task.output("out"), task.input("k"), task.input("v")};
  if (task.has("k_new")) step.new_k = task.input("k_new");
  if (task.has("v_new")) step.new_v = task.input("v_new");
  if (task.has("lse")) step.lse = task.output("lse");
  if (task.has("q_descale")) step.q_descale = task.input("q_descale");
  if (task.has("k_descale")) step.k_descale = task.input("k_descale");
  if (task.has("v_descale")) step.v_descale = task.input("v_descale");
  if (task.has("block_indices")) {
    step.block_indices = task.input("block_indices");
    step.sparse_block = static_cast<int64_t>(task.call.attributes.features.at("sparse_block"));
  }
  const bool is_paged = step.k.shape.size() == 4;
  step.q_heads = step.q.shape[1];
  step.kv_heads = step.k.shape[is_paged ? 2 : 1];
  step.head_dim = step.q.shape.back();
  step.v_head_dim = step.v.shape.back();
  step.page_size = is_paged ? step.k.shape[1] : 0;
  step.scale = task.call.attributes.scale.value_or(default_scale(step.head_dim));

  const HostTensor queries = task.input("cu_seqlens_q"), keys = task.input("cu_seqlens_k");
  for (int64_t b = 0; b + 1 < queries.shape[0]; ++b) {
    const int64_t first_query = integer_at(queries, {b}), first_key = integer_at(keys, {b});
    step.sequences.push_back({first_query, integer_at(queries, {b + 1}) - first_query,
                              integer_at(keys, {b + 1}) - first_key, first_key, pages_of(task, b)});
  }
  return step;
}

}  // namespace attest
