#include "inputs/problem.h"

#include "inputs/layout.h"
#include "inputs/mask.h"
#include "inputs/pattern.h"
#include "inputs/quantise.h"
#include "inputs/random.h"

namespace attest {
namespace {

// A NaN can get lost in a max(); with `bait`, padding is large and finite in every type instead.
Filler filler_of(const Case& c) { return c.inputs == Pattern::bait ? Filler(std::byte{0x5b}) : Filler(); }

Tensor allocate_input(const Case& c, const Index& shape, Layout layout, Alias alias) {
  if (layout != Layout::contiguous || alias != Alias::none)
    return allocate(c.dtype, shape, layout, alias, filler_of(c));
  return Tensor::unwritten(c.dtype, shape, {0, 1, 2, 3}, filler_of(c));
}

void allocate_qkv(Problem& problem) {
  const Case& c = problem.c;
  std::vector<Tensor*> packed;
  std::vector<Index> packed_shapes;
  const auto place = [&](Tensor& tensor, const Index& shape, Layout layout, Alias alias) {
    if (layout == Layout::packed && alias == Alias::none) {
      packed.push_back(&tensor);
      packed_shapes.push_back(shape);
    } else {
      tensor = allocate_input(c, shape, layout, alias);
    }
  };
  place(problem.q, q_shape(c), c.q_layout, c.q_alias);
  place(problem.k, k_shape(c), c.k_layout, c.k_alias);
  place(problem.v, v_shape(c), c.v_layout, c.v_alias);
  if (packed.size() == 1) {
    *packed[0] = allocate(c.dtype, packed_shapes[0], Layout::packed, Alias::none, filler_of(c));
    return;
  }
  const std::vector<Tensor> views = allocate_packed(c.dtype, packed_shapes, filler_of(c));
  for (size_t i = 0; i < views.size(); ++i) *packed[i] = views[i];
}

// One element of the first head, so that the other heads show whether it spreads.
void plant_special(const Case& c, const Tensor& tensor) {
  if (element_count(tensor.shape) == 0) return;
  const auto along = [&](int64_t size) {
    if (c.special_at == Position::first) return int64_t{0};
    return c.special_at == Position::last ? size - 1 : (size - 1) / 2;
  };
  const double value = c.special == Special::nan ? NAN : c.special == Special::infinity ? HUGE_VAL : -HUGE_VAL;
  store(tensor.dtype, tensor.address({0, 0, along(tensor.shape[2]), along(tensor.shape[3])}), value);
}

// 2^(-8(h+1)/H), with straight lines between the powers of two so that no maths library decides the bits.
double alibi_slope(const Case& c, int64_t head) {
  const double exponent = 8.0 * static_cast<double>(head + 1) / static_cast<double>(c.q_heads),
               whole = std::floor(exponent);
  return round_to(DType::f32, std::ldexp(1 - (exponent - whole) / 2, -static_cast<int>(whole)));
}

}  // namespace

Problem make_problem(const Case& c) {
  Problem problem{.c = c, .mask = make_mask(c)};
  allocate_qkv(problem);
  if (c.backward) problem.grad_out = allocate_input(c, out_shape(c), c.grad_layout, c.grad_alias);
  fill_inputs(problem);
  if (c.out_quant) problem.output_scale = output_scale_for(problem);
  if (c.is_quantised()) quantise(problem);
  if (c.special != Special::none) {
    const std::map<Input, std::optional<Tensor>> inputs = {{Input::q, problem.q},
                                                           {Input::k, problem.k},
                                                           {Input::v, problem.v},
                                                           {Input::mask, problem.mask},
                                                           {Input::grad_out, problem.grad_out}};
    plant_special(c, *inputs.at(c.special_in));
  }
  const RandomRow sinks(c.seed, Stream::sinks, 0, 0, 0);
  for (int64_t head = 0; head < c.q_heads; ++head) {
    if (c.alibi) problem.slopes.push_back(alibi_slope(c, head));
    // Some serving kernels take their sinks as bfloat16.
    if (c.sinks)
      problem.sinks.push_back(round_to(c.is_serving_step() ? DType::bf16 : DType::f32, 2 + 2 * sinks.normal(head)));
  }
  return problem;
}

}  // namespace attest
