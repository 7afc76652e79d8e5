#pragma once

#include "run/request.h"

// Recognises right outputs that came back under the wrong names.
namespace attest {

/// Whether the values would be right as the output of that name.
using OutputTest = std::function<bool(const std::string& name, const Tensor& values)>;

/// If a wrong output holds the right values of another, fails `result` with that diagnosis.
void diagnose_binding(const Request& request, const OutputTest& is_right, Result& result);

/// The same for outputs that have each other's shapes.
void diagnose_shapes(const Call& call, const Reply& reply, Result& result);

}  // namespace attest
