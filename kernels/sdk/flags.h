#pragma once

#include <functional>

#include "protocol/messages.h"

namespace attest {

/// A process-wide switch that changes results, such as TF32. Booleans are "true" and "false".
struct NumericsFlag {
  std::function<std::string()> get;
  std::function<void(const std::string&)> set;
};

using NumericsFlags = std::map<std::string, NumericsFlag>;

NumericsFlag boolean_flag(const std::function<bool()>& get, const std::function<void(bool)>& set);

/// Sets the flags that the lane's profile names, and holds them and the recorded variables at their values.
class FlagGuard {
 public:
  /// Writes the flags' values into `hello`.
  FlagGuard(const NumericsFlags& numerics, Hello& hello);

  /// Returns the values that it found instead.
  TextMap restore() const;

 private:
  NumericsFlags flags_;
  TextMap held_;
};

}  // namespace attest
