#pragma once

#include "expr/examples.h"
#include "model/parameter.h"
#include "triage/laboratory.h"

namespace attest {

/// What changing one parameter of a failing case has shown.
struct Need {
  std::string name;
  std::vector<Value> failing;  ///< The case's own value comes first.
  std::optional<Value> cure;   ///< Empty if no value passes.
  bool is_cured_by_default = false;

  // For a size.
  std::optional<Condition> range;  ///< Where it fails, if that is not everywhere.
  Value edge;                      ///< The failing value that is nearest to the cure.
  int64_t period = 0;              ///< If not 0, its remainder decides.

  bool is_met_by(const Case& c) const;
  Case cured(const Case& c) const;
};

/// Those that describe a call's shape, such as `kv_len` and `page_size`.
const Strings& size_names();

/// Changes one size of a failing case: coarsely at first, then closer around each boundary.
Need scan_size(const Case& base, const std::string& name, Laboratory& laboratory);

/// A need for each parameter that was changed, with a cure or without.
std::vector<Need> scan_parameters(const Case& base, Laboratory& laboratory);

}  // namespace attest
