#include "call/packed.h"

#include "call/block_lists.h"
#include "call/features.h"
#include "call/padding.h"
#include "call/page_pool.h"
#include "inputs/layout.h"

namespace attest {
namespace {

const Form token_rows = {2, 1, 3};

// A causal mask at the top left comes here only where the two corners agree.
Request request_at_bottom_right(const Problem& problem) {
  Request request = DenseCall().encode(problem, 0, {"bottom_right", "window"});
  request.inputs.erase("mask");
  if (problem.c.causal != Causal::none) request.attributes.causal = Causal::bottom_right;
  return request;
}

Counted counted_by(const std::string& tensor) {
  return contains({"k", "v", "dk", "dv"}, tensor) ? &Lengths::keys : &Lengths::queries;
}

/// Where each sequence's rows lie in a packed tensor.
class Packing {
 public:
  Packing(const Case& c, Counted rows) : case_(c) {
    for (const Lengths& lengths : all_lengths(c)) starts_.push_back(starts_.back() + lengths.*rows);
  }

  int64_t rows() const { return starts_.back() + case_.spare_rows; }
  Operand starts() const { return vector_of(DType::i32, {starts_.begin(), starts_.end()}); }

  Operand unfilled(const Tensor& padded, Layout layout) const {
    return {allocate(padded.dtype, {1, padded.shape[1], rows(), padded.shape[3]}, with_tokens_first(layout)),
            token_rows};
  }

  /// `first_row` says where in each padded sequence to begin.
  Operand pack(const Tensor& padded, Layout layout, const std::function<int64_t(int64_t)>& first_row = {}) const {
    Operand packed = unfilled(padded, layout);
    fill_with_unused(packed.tensor, case_);
    for_each_token(padded, [&](int64_t b, int64_t h, int64_t s) {
      packed.tensor.copy_row({0, h, starts_[b] + s}, padded, {b, h, first_row ? first_row(b) + s : s});
    });
    return packed;
  }

  Tensor unpack(const Tensor& packed, int64_t padded_rows) const {
    Tensor padded = Tensor::contiguous(packed.dtype, {case_.batch, packed.shape[1], padded_rows, packed.shape[3]});
    for_each_token(
        padded, [&](int64_t b, int64_t h, int64_t s) { padded.copy_row({b, h, s}, packed, {0, h, starts_[b] + s}); });
    return padded;
  }

 private:
  template <class Visit>
  void for_each_token(const Tensor& padded, Visit visit) const {
    for_each_row(padded.shape, [&](int64_t b, int64_t h, int64_t s) {
      if (s < starts_[b + 1] - starts_[b]) visit(b, h, s);
    });
  }

  const Case& case_;
  std::vector<int64_t> starts_ = {0};
};

Lengths longest_of(const Case& c) { return Sequences(all_lengths(c)).longest(); }

void add_packed_keys(const Problem& problem, Request& request) {
  const Case& c = problem.c;
  const Packing keys(c, &Lengths::keys);
  request.inputs["k"] = keys.pack(problem.k, c.k_layout);
  request.inputs["v"] = keys.pack(problem.v, c.v_layout);
  request.attributes.max_seqlen_k = c.loose_maxima ? keys.rows() : longest_of(c).keys;
}

void add_paged_keys(const Problem& problem, const Strings& features, Request& request) {
  const Case& c = problem.c;
  const bool has_new_keys = gets_new_keys_apart(c, features);
  const PagePool pool(problem, {.is_tokens_first = true, .lacks_new_keys = has_new_keys});
  contains(features, "page_lists") ? pool.add_with_lists(request) : pool.add_with_table(request);
  if (c.descale == Descale::token) pool.add_token_scales(problem, request);
  request.attributes.max_seqlen_k = std::max(longest_of(c).keys, c.loose_maxima ? pool.capacity() : 0);
  if (!has_new_keys) return;
  const Packing queries(c, &Lengths::queries);
  const auto context = [&](int64_t b) { return sequence_lengths(c, b).keys - sequence_lengths(c, b).queries; };
  request.inputs["k_new"] = queries.pack(problem.k, Layout::contiguous, context);
  request.inputs["v_new"] = queries.pack(problem.v, Layout::contiguous, context);
}

Tensor values_of_codes(const Tensor& codes, double scale) {
  Tensor values = Tensor::contiguous(DType::f64, codes.shape);
  fill_rows(values, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
    codes.read_row(b, h, s, row);
    for (double& x : row) x *= scale;
  });
  return values;
}

}  // namespace

Request TokensFirstCall::encode(const Problem& problem, size_t /*step*/, const Strings& /*features*/) const {
  const Case& c = problem.c;
  Request request = request_at_bottom_right(problem);
  const std::pair<const char*, Layout> layouts[] = {
      {"q", c.q_layout}, {"k", c.k_layout}, {"v", c.v_layout}, {"grad_out", c.grad_layout}};
  for (const auto& [name, layout] : layouts) {
    const auto input = request.inputs.find(name);
    if (input == request.inputs.end()) continue;
    input->second = {padded_copy(input->second.tensor, c, counted_by(name), with_tokens_first(layout)), tokens_first};
  }
  for (auto& [name, output] : request.outputs) {
    if (name != "lse") output = {allocate(c.dtype, output.tensor.shape, Layout::bshd), tokens_first};
  }
  if (c.varlen || c.page_size > 0) request.inputs["kv_lens"] = lengths_of(c, &Lengths::keys);
  if (c.page_size > 0) PagePool(problem, {.is_tokens_first = true}).add_with_table(request);
  return request;
}

Request PackedCall::encode(const Problem& problem, size_t /*step*/, const Strings& features) const {
  const Case& c = problem.c;
  Request request = request_at_bottom_right(problem);
  const Packing queries(c, &Lengths::queries);
  request.inputs["q"] = queries.pack(problem.q, c.q_layout);
  if (c.backward) request.inputs["grad_out"] = queries.pack(*problem.grad_out, c.grad_layout);
  if (c.sparse_block > 0) request.inputs["block_indices"] = block_lists(problem, queries.rows());
  request.inputs["cu_seqlens_q"] = queries.starts();
  request.inputs["cu_seqlens_k"] = Packing(c, &Lengths::keys).starts();
  request.inputs["kv_lens"] = lengths_of(c, &Lengths::keys);
  request.attributes.max_seqlen_q = c.loose_maxima ? queries.rows() : longest_of(c).queries;
  c.page_size > 0 ? add_paged_keys(problem, features, request) : add_packed_keys(problem, request);
  for (auto& [name, output] : request.outputs) {
    if (name == "lse")
      output = {Tensor::contiguous(lse_dtype(c), {1, c.q_heads, queries.rows(), 1}), {1, 2}};
    else
      output = Packing(c, counted_by(name)).unfilled(output.tensor, Layout::contiguous);
  }
  if (c.out_quant) {
    Tensor& out = request.outputs["out"].tensor;
    out = allocate(DType::e4m3, out.shape, Layout::bshd);
    request.inputs["output_scale"] = vector_of(DType::f32, {problem.output_scale});
  }
  return request;
}

std::optional<Judgement> PackedCall::decode(const Problem& problem, size_t /*step*/, const Request& answered,
                                            Outputs& outputs) const {
  const Case& c = problem.c;
  for (const auto& [name, output] : answered.outputs) {
    const Counted rows = counted_by(name);
    outputs[name] = Packing(c, rows).unpack(output.tensor, Lengths{c.q_len, c.kv_len}.*rows);
  }
  if (c.out_quant) outputs["out"] = values_of_codes(outputs["out"], problem.output_scale);
  return std::nullopt;
}

}  // namespace attest
