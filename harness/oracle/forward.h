#pragma once

#include "oracle/code_errors.h"

namespace attest {

struct BlockOutput {
  Matrix o;
  std::vector<Demand> worst;  ///< The highest demand in each row.
};

/// Collects `out` and `lse`, block by block.
class Forward {
 public:
  /// Makes room for so many rows.
  Forward(const Context& context, size_t rows);

  BlockOutput add(const Keys& keys, const Block& block);
  Reference take();

 private:
  void add_lse(const Keys& keys, const Block& block, const std::vector<CodeError>& of_codes);

  const Context& context_;
  Expected out_;
  Expected lse_;
};

}  // namespace attest
