#pragma once

#include "call/request.h"

// Recognises right outputs that came back under the wrong names.
namespace attest {

/// Whether the values would be right as the output of that name.
using OutputTest = std::function<bool(const std::string& name, const Tensor& values)>;

/// The output `name` has the values, or the shape, of `other`.
struct MixUp {
  std::string name;
  std::string other;
  bool is_mutual = false;
  const char* what = "values";

  /// The judgement, as a mismatch with this diagnosis.
  Judgement explain(Judgement judgement) const;
};

std::optional<MixUp> find_mixed_values(const Request& answered, const OutputTest& is_right);
std::optional<MixUp> find_mixed_shapes(const Call& call, const Reply& reply);

}  // namespace attest
