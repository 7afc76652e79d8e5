#pragma once

#include "oracle/weights.h"

// The roundings that kernels for quantised calls add. Names follow docs/error-model.md.
namespace attest {

/// Under `int8_qk`. It reads all rows of the query head.
CodeSteps steps_of_head(const Context& context, const Keys& keys, int64_t head);

/// One for each row of the block.
std::vector<CodeSteps> code_steps(const Context& context, const Block& block);

/// A code has so few values that its roundings do not average out. Each cause has its errors of `out`, and of `lse` in
/// one column.
struct CodeError {
  Matrix out;
  Matrix lse;
};

size_t count_of_code_errors(const Context& context);
std::vector<CodeError> code_errors(const Context& context, const Keys& keys, const Block& block, const Matrix& out);

}  // namespace attest
