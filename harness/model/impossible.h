#pragma once

#include "base/strings.h"
#include "model/case.h"

namespace attest {

struct Impossibility {
  Strings parameters;  ///< Those that conflict.
  std::string reason;
};

/// Why no attention call has these parameters together, if that is so.
std::optional<Impossibility> why_impossible(const Case& c);

}  // namespace attest
