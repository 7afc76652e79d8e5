#include "run/binding.h"

#include "text/format.h"

namespace attest {
namespace {

// Its dimensions in the order in which the kernel sees them.
Tensor as_seen(Tensor tensor, const Form& form) {
  if (form != tokens_first) return tensor;
  std::swap(tensor.shape[1], tensor.shape[2]);
  std::swap(tensor.strides[1], tensor.strides[2]);
  return tensor;
}

// The elements of `source` in the shape of `like`. Nothing if they are all equal, since those could be any output's.
std::optional<Tensor> reshaped(const Operand& source, const Operand& like) {
  const Tensor from = as_seen(source.tensor, source.form);
  std::vector<double> values(element_count(from.shape));
  std::span<double> rest = values;
  for_each_row(from.shape, [&](int64_t b, int64_t h, int64_t s) {
    from.read_row(b, h, s, rest.first(from.shape[3]));
    rest = rest.subspan(from.shape[3]);
  });
  if (std::ranges::none_of(values, [&](double x) { return x < values[0] || x > values[0]; })) return std::nullopt;
  Tensor copy = Tensor::contiguous(like.tensor.dtype, like.tensor.shape);
  rest = values;
  fill_rows(as_seen(copy, like.form), [&](int64_t, int64_t, int64_t, std::span<double> row) {
    std::ranges::copy(rest.first(row.size()), row.begin());
    rest = rest.subspan(row.size());
  });
  return copy;
}

void blame(const std::string& name, const std::string& other, bool is_mutual, const char* what, Result& result) {
  result.diagnosis = is_mutual
                         ? formatted("the outputs {} and {} are swapped: each has the other's {}", name, other, what)
                         : formatted("the outputs are mixed up: {} has the {} of {}", name, what, other);
  result.outcome = Outcome::mismatch;
  if (result.message.empty()) result.message = name + " is wrong";
  // A kernel can write k where v belongs, but only its caller can take a cache for `out`.
  if (name.ends_with("_cache") != other.ends_with("_cache")) result.blamed = Fault::harness;
}

}  // namespace

void diagnose_binding(const Request& request, const OutputTest& is_right, Result& result) {
  const auto holds = [&](const std::string& name, const std::string& other) {
    const Operand &source = request.outputs.at(name), &like = request.outputs.at(other);
    if (name == other || element_count(source.tensor.shape) != element_count(like.tensor.shape)) return false;
    const std::optional<Tensor> values = reshaped(source, like);
    return values && is_right(other, *values);
  };
  for (const auto& [name, operand] : request.outputs) {
    for (const auto& [other, unused] : request.outputs) {
      if (holds(name, other) && !is_right(name, operand.tensor))
        return blame(name, other, holds(other, name), "values", result);
    }
  }
}

void diagnose_shapes(const Call& call, const Reply& reply, Result& result) {
  const auto has_shape_of = [&](const std::string& name, const std::string& other) {
    return reply.outputs.contains(name) && reply.outputs.at(name).shape == call.outputs.at(other).shape;
  };
  for (const auto& [name, wanted] : call.outputs) {
    for (const auto& [other, unused] : call.outputs) {
      if (!has_shape_of(name, name) && has_shape_of(name, other) && has_shape_of(other, name))
        return blame(name, other, true, "shape", result);
    }
  }
  // Among gradients, one wrong shape is more often a sum that was left out.
  if (call.outputs.contains("k_cache") && !has_shape_of("out", "out") && has_shape_of("out", "k_cache"))
    blame("out", "k_cache", false, "shape", result);
}

}  // namespace attest
