#pragma once

#include "call/request.h"

// Values as Python source.
namespace attest {

std::string python_string(const std::string& text);
std::string python_number(double value);

std::string python_hexadecimal(std::span<const std::byte> bytes);

/// The operand's elements in row-major order.
std::string python_list(const Operand& operand);

/// A call of `tensor()` in script_tensors.py that gives the operand, bit for bit and with its strides.
std::string python_tensor(const Operand& operand);

}  // namespace attest
