#include "triage/python_text.h"

#include "base/format.h"
#include "protocol/json_fields.h"

namespace attest {
namespace {

constexpr int64_t max_listed_values = 512;

std::string tuple_of(const Shape& numbers) {
  Strings parts;
  for (const int64_t number : numbers) parts.push_back(std::to_string(number));
  return formatted("({}{})", joined(parts, ", "), parts.size() == 1 ? "," : "");
}

std::string listed(DType dtype, const std::byte* data, int64_t count) {
  std::string text = "[";
  for (int64_t i = 0; i < count; ++i) {
    const double value = load(dtype, data + i * size_of(dtype));
    // Nine digits give back any float32.
    const bool is_short = dtype != DType::f64 && std::isfinite(value);
    text += (i == 0       ? ""
             : i % 8 == 0 ? ",\n    "
                          : ", ") +
            (is_short ? formatted("{:.9g}", value) : python_number(value));
  }
  return text + "]";
}

}  // namespace

std::string python_string(const std::string& text) { return dump(text); }

std::string python_number(double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
  const std::string text = shortest(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string python_hexadecimal(std::span<const std::byte> bytes) {
  std::string text = "'";
  for (const std::byte byte : bytes) text += formatted("{:02x}", std::to_integer<int>(byte));
  return text + "'";
}

std::string python_list(const Operand& operand) {
  const TensorRef view = operand.view();
  Strings values;
  for (int64_t position = 0; position < element_count(operand.tensor.shape); ++position) {
    int64_t element = view.offset, rest = position;
    for (size_t i = view.shape.size(); i-- > 0; rest /= view.shape[i])
      element += rest % view.shape[i] * view.strides[i];
    values.push_back(python_number(load(view.dtype, operand.tensor.storage->data() + element * size_of(view.dtype))));
  }
  return "[" + joined(values, ", ") + "]";
}

std::string python_tensor(const Operand& operand) {
  const TensorRef view = operand.view();
  int64_t count = view.offset + 1, dense = 1;
  bool is_contiguous = view.offset == 0;
  for (size_t i = view.shape.size(); i-- > 0; dense *= view.shape[i]) {
    count += (view.shape[i] - 1) * view.strides[i];
    is_contiguous &= view.strides[i] == dense;
  }
  if (dense == 0) count = 0;
  const std::byte* data = operand.tensor.storage->data();
  return formatted(
      "tensor({}, torch.{}, {}{})",
      count <= max_listed_values ? listed(view.dtype, data, count)
                                 : python_hexadecimal({data, data + count * size_of(view.dtype)}),
      traits_of(view.dtype).torch_name, tuple_of(view.shape),
      is_contiguous || count == 0 ? "" : formatted(", strides={}, offset={}", tuple_of(view.strides), view.offset));
}

}  // namespace attest
