#include "call/binding.h"

#include "base/format.h"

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

}  // namespace

Judgement MixUp::explain(Judgement judgement) const {
  const std::string text =
      is_mutual ? formatted("the outputs {} and {} are swapped: each has the other's {}", name, other, what)
                : formatted("the outputs are mixed up: {} has the {} of {}", name, what, other);
  judgement.diagnosis = {text, text};
  judgement.outcome = Outcome::mismatch;
  if (judgement.message.empty()) judgement.message = name + " is wrong";
  // A kernel can write k where v belongs, but only its caller can take a cache for `out`.
  if (name.ends_with("_cache") != other.ends_with("_cache")) judgement.blamed = Fault::harness;
  return judgement;
}

std::optional<MixUp> find_mixed_values(const Request& answered, const OutputTest& is_right) {
  const auto holds = [&](const std::string& name, const std::string& other) {
    const Operand &source = answered.outputs.at(name), &like = answered.outputs.at(other);
    if (name == other || element_count(source.tensor.shape) != element_count(like.tensor.shape)) return false;
    const std::optional<Tensor> values = reshaped(source, like);
    return values && is_right(other, *values);
  };
  for (const auto& [name, operand] : answered.outputs) {
    for (const auto& [other, unused] : answered.outputs) {
      if (holds(name, other) && !is_right(name, operand.tensor)) return MixUp{name, other, holds(other, name)};
    }
  }
  return std::nullopt;
}

std::optional<MixUp> find_mixed_shapes(const Call& call, const Reply& reply) {
  const auto has_shape_of = [&](const std::string& name, const std::string& other) {
    return reply.outputs.contains(name) && reply.outputs.at(name).shape == call.outputs.at(other).shape;
  };
  for (const auto& [name, wanted] : call.outputs) {
    for (const auto& [other, unused] : call.outputs) {
      if (!has_shape_of(name, name) && has_shape_of(name, other) && has_shape_of(other, name))
        return MixUp{name, other, true, "shape"};
    }
  }
  // Among gradients, one wrong shape is more often a sum that was left out.
  if (call.outputs.contains("k_cache") && !has_shape_of("out", "out") && has_shape_of("out", "k_cache"))
    return MixUp{"out", "k_cache", false, "shape"};
  return std::nullopt;
}

}  // namespace attest
