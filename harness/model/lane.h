#pragma once

#include "model/precision.h"
#include "protocol/messages.h"
#include "text/strings.h"

namespace attest {

/// A backend on a device under a profile, with what its worker reported.
struct Lane {
  std::string name;
  std::string backend;
  std::string profile;
  Strings arguments;   ///< The flags that select this lane again.
  std::string absent;  ///< If not empty, why it could not start.
  Facts facts;
  TextMap env;
  std::vector<PrecisionClass> precision;  ///< Declared by the worker or by --precision.
  bool simulated = false;                 ///< Its facts were written down, not reported by the machine that ran it.
};

}  // namespace attest
