#include "call/dense.h"

#include "call/features.h"
#include "call/padding.h"
#include "inputs/geometry.h"
#include "inputs/layout.h"
#include "inputs/mask.h"
#include "model/parameter.h"
#include "model/quantisation.h"
#include "model/route.h"

namespace attest {
namespace {

// The last `dimensions` of a tensor whose case has that rank.
Form form_of(int64_t rank, size_t dimensions = 4) {
  Form form = {outer_batch, 0, 1, 2, 3};
  form.erase(form.begin(), form.end() - (dimensions == 4 ? rank : std::min<int64_t>(rank, dimensions)));
  return form;
}

void add_mask(const Problem& problem, const Strings& features, Request& request) {
  const Case& c = problem.c;
  if (const Strings lacking = needs_explicit_mask(c, features); !lacking.empty()) {
    request.attributes.causal = Causal::none;
    request.attributes.window_left = request.attributes.window_right = std::nullopt;
    request.inputs["mask"] = {explicit_mask(problem), form_of(c.rank)};
    request.route.push_back(explicit_mask_step + joined(lacking, " and "));
  } else if (problem.mask) {
    request.inputs["mask"] = {*problem.mask, form_of(c.rank, c.mask_expanded ? 4 : name_of(c.mask_shape).size())};
  }
}

void add_scales(const Problem& problem, Request& request) {
  if (problem.c.descale == Descale::token) return;  // They lie in pages.
  const Form form = has_block_scales(problem.c.kv_quant) ? Operand().form : Form{0, 1};
  if (problem.q_descale) request.inputs["q_descale"] = {*problem.q_descale, form};
  if (problem.k_descale) request.inputs["k_descale"] = {*problem.k_descale, form};
  if (problem.v_descale) request.inputs["v_descale"] = {*problem.v_descale, form};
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

// With the gaps that the layout leaves.
double elements(const Index& shape, Layout layout) {
  const auto [b, h, s, d] = shape;
  if (layout == Layout::sliced) return size_product(b, h + 2, s + 24, d);
  if (layout == Layout::padded || layout == Layout::padded_odd) return size_product(b, h, s, d + 16);
  return size_product(b, h, s, d, layout == Layout::packed ? 3 : layout == Layout::strided ? 2 : 1);
}

double tensor_bytes(const Case& c, int64_t stored_keys) {
  Case stored = c;
  stored.kv_len = stored_keys;
  double count = elements(q_shape(c), c.q_layout) + elements(k_shape(stored), c.k_layout) +
                 elements(v_shape(stored), c.v_layout) + elements(out_shape(c), c.out_layout);
  if (c.backward) {
    count += elements(out_shape(c), c.grad_layout);
    for (const Index& shape : {q_shape(c), k_shape(c), v_shape(c)}) count += elements(shape, c.out_layout);
  }
  return count * static_cast<double>(size_of(c.dtype));
}

double mask_bytes(const Case& c) {
  const Index own = c.mask_kind() == Mask::none ? Index{1, 1, 1, 1} : mask_shape(c);
  double count = elements(own, c.mask_layout);
  if (!needs_explicit_mask(c, {}).empty())
    count += c.mask_expanded ? elements(score_shape(c), {})
                             : size_product(c.varlen ? c.batch : own[0], own[1], c.q_len, c.kv_len);
  const double per_score = (c.mask_grad ? 32 : 0) + (c.dropout > 0 ? 4 : 0) + (c.sparse_block > 0 ? 8 : 0);
  return count * static_cast<double>(c.mask == Mask::additive ? size_of(c.mask_dtype) : 2) +
         per_score * elements(score_shape(c), {});
}

}  // namespace

Request DenseCall::encode(const Problem& problem, size_t /*step*/, const Strings& features) const {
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
  for (const Parameter& parameter : parameters()) {
    if (!parameter.worker_feature.empty() && parameter.kind != Parameter::Kind::text && parameter.is_set_in(c))
      request.attributes.features[parameter.name] = std::get<double>(parameter.get(c));
  }
  if (c.is_serving_step()) request.attributes.features["varlen"] = 1;
  add_mask(problem, features, request);
  if (c.alibi) request.inputs["alibi_slopes"] = vector_of(DType::f32, problem.slopes);
  if (c.sinks) request.inputs["sinks"] = vector_of(DType::f32, problem.sinks);
  add_scales(problem, request);
  add_outputs(problem, request);
  return request;
}

double DenseCall::size_with_keys(const Case& c, int64_t stored_keys) {
  return tensor_bytes(c, stored_keys) + mask_bytes(c);
}

Request PaddedCall::encode(const Problem& problem, size_t step, const Strings& features) const {
  Request request = DenseCall::encode(problem, step, features);
  const Case& c = problem.c;
  request.inputs["q_lens"] = lengths_of(c, &Lengths::queries);
  request.inputs["kv_lens"] = lengths_of(c, &Lengths::keys);
  if (c.unused == Unused::nan && c.page_size == 0) {
    request.inputs["k"].tensor = padded_copy(problem.k, c, &Lengths::keys, c.k_layout);
    request.inputs["v"].tensor = padded_copy(problem.v, c, &Lengths::keys, c.v_layout);
  }
  return request;
}

}  // namespace attest
