#pragma once

#include "call/request.h"

// Values as Python source.
namespace attest {

std::string python_string(const std::string& text);
std::string python_number(double value);

/// A call of `tensor()` in script_checks.py that gives the operand, bit for bit and with its strides.
std::string python_tensor(const Operand& operand);

}  // namespace attest
