#include "run/request.h"

#include "inputs/layout.h"
#include "inputs/mask.h"
#include "inputs/pages.h"
#include "text/format.h"

namespace attest {
namespace {

// The last `dimensions` of a tensor whose case has that rank.
Form form_of(int64_t rank, size_t dimensions = 4) {
  Form form = {outer_batch, 0, 1, 2, 3};
  form.erase(form.begin(), form.end() - (dimensions == 4 ? rank : std::min<int64_t>(rank, dimensions)));
  return form;
}

template <class Values>
Operand vector_of(DType dtype, const Values& values) {
  const Tensor tensor = Tensor::contiguous(dtype, {1, 1, 1, std::ssize(values)});
  tensor.write_row(0, 0, 0, values);
  return {tensor, {3}};
}

void add_mask(const Problem& problem, const Strings& features, Request& request) {
  const Case& c = problem.c;
  if (const Strings lacking = needs_explicit_mask(c, features); !lacking.empty()) {
    request.attributes.causal = Causal::none;
    request.attributes.window_left = request.attributes.window_right = std::nullopt;
    request.inputs["mask"] = {explicit_mask(problem), form_of(c.rank)};
    request.route.push_back("explicit mask for " + joined(lacking, " and "));
  } else if (problem.mask) {
    request.inputs["mask"] = {*problem.mask, form_of(c.rank, c.mask_expanded ? 4 : name_of(c.mask_shape).size())};
  }
}

void add_extras(const Problem& problem, Request& request) {
  const Case& c = problem.c;
  if (c.alibi) request.inputs["alibi_slopes"] = vector_of(DType::f32, problem.slopes);
  if (c.sinks) request.inputs["sinks"] = vector_of(DType::f32, problem.sinks);
  std::vector<double> q_lens, kv_lens;
  for (int64_t b = 0; b < c.batch && (c.varlen || c.page_size > 0); ++b) {
    q_lens.push_back(sequence_lengths(c, b).queries);
    kv_lens.push_back(sequence_lengths(c, b).keys);
  }
  if (c.varlen) request.inputs["q_lens"] = vector_of(DType::i32, q_lens);
  if (c.varlen || c.page_size > 0) request.inputs["kv_lens"] = vector_of(DType::i32, kv_lens);
  if (c.page_size > 0) {
    const Pages pages = paginate(problem);
    request.inputs["k"] = {pages.k};
    request.inputs["v"] = {pages.v};
    request.inputs["block_table"] = {pages.table, {2, 3}};
  }
}

void add_outputs(const Problem& problem, Request& request) {
  const Case& c = problem.c;
  Form form = form_of(c.rank);
  request.outputs["out"] = {allocate(c.dtype, out_shape(c), c.out_layout), form};
  if (c.backward) request.inputs["grad_out"] = {*problem.grad_out, form};
  for (const std::string name : {"q", "k", "v", "mask"}) {
    if (name == "mask" ? !c.mask_grad : !c.needs_grad(name[0])) continue;
    const Operand& input = request.inputs.at(name);
    request.outputs["d" + name] = {allocate(input.tensor.dtype, input.tensor.shape, c.out_layout), input.form};
  }
  form.pop_back();
  if (c.lse) request.outputs["lse"] = {Tensor::contiguous(lse_dtype(c), lse_shape(c)), form};
}

}  // namespace

TensorRef Operand::view() const {
  TensorRef ref{tensor.dtype, {}, {}, tensor.offset, 0, std::ssize(*tensor.storage)};
  const int64_t outer = form.front() == outer_batch && tensor.shape[0] > 0 && tensor.shape[0] % 2 == 0 ? 2 : 1;
  const int64_t inner = tensor.shape[0] / outer;
  for (const int dimension : form) {
    ref.shape.push_back(dimension == outer_batch ? outer : dimension == 0 ? inner : tensor.shape[dimension]);
    ref.strides.push_back(dimension == outer_batch ? inner * tensor.strides[0] : tensor.strides[dimension]);
  }
  return ref;
}

Outputs Request::output_tensors() const {
  Outputs tensors;
  for (const auto& [name, operand] : outputs) tensors[name] = operand.tensor;
  return tensors;
}

Strings needs_explicit_mask(const Case& c, const Strings& features) {
  Strings lacking;
  if (c.causal == Causal::bottom_right) lacking.emplace_back("bottom_right");
  if (c.causal != Causal::none && c.mask != Mask::none) lacking.emplace_back("causal_with_mask");
  if (c.has_window()) lacking.emplace_back("window");
  std::erase_if(lacking, [&](const std::string& feature) { return contains(features, feature); });
  return lacking;
}

std::string missing_feature(const Case& c, const Strings& features) {
  const std::pair<bool, const char*> needs[] = {
      {c.backward, "backward"},   {c.dropout > 0, "dropout"},
      {c.softcap > 0, "softcap"}, {c.alibi, "alibi"},
      {c.sinks, "sinks"},         {c.varlen, "varlen"},
      {c.page_size > 0, "paged"}, {c.lse, "lse"},
      {c.rank != 4, "any_rank"},  {c.invalid == Invalid::cache_overflow, "kv_cache"}};
  for (const auto& [needed, feature] : needs) {
    if (needed && !contains(features, feature)) return formatted("the backend lacks the feature '{}'", feature);
  }
  if (needs_explicit_mask(c, features).empty()) return "";
  const Index own = c.mask_expanded ? score_shape(c) : mask_shape(c);
  if (c.mask_grad && (own[2] != c.q_len || own[3] != c.kv_len || c.varlen))
    return "an explicit mask cannot give a broadcast mask's gradient";
  if (c.alibi && c.causal == Causal::top_left && (c.q_len != c.kv_len || c.varlen))
    return "an explicit mask cannot align ALiBi at the top left";
  return "";
}

Request make_request(const Problem& problem, const Strings& features) {
  const Case& c = problem.c;
  const Form form = form_of(c.rank);
  Request request{.attributes = {.causal = c.causal,
                                 .enable_gqa = c.q_heads != c.kv_heads,
                                 .dropout = c.dropout,
                                 .seed = c.seed,
                                 .softcap = c.softcap},
                  .inputs = {{"q", {problem.q, form}}, {"k", {problem.k, form}}, {"v", {problem.v, form}}}};
  if (c.scale != c.default_scale()) request.attributes.scale = c.scale;
  if (c.window_left >= 0) request.attributes.window_left = c.window_left;
  if (c.window_right >= 0) request.attributes.window_right = c.window_right;
  add_mask(problem, features, request);
  add_extras(problem, request);
  add_outputs(problem, request);
  return request;
}

}  // namespace attest
