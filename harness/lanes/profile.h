#pragma once

#include "lanes/installation.h"
#include "protocol/messages.h"

namespace attest {

/// A named set of environment variables and numerics flags.
struct Profile {
  std::string name;  ///< Empty for `default`, which sets nothing.
  TextMap settings;  ///< Keys are env.NAME or numerics.NAME.
};

Strings profile_names(const Installation& installation);

/// From a file, or by name from ./profiles or the shipped ones. Throws InputError.
Profile load_profile(const std::string& argument, const Installation& installation);

}  // namespace attest
