#pragma once

#include "base/input_error.h"

namespace attest {

/// Throws InputError if the text nests too deeply or holds too many values, those that aliases stand for included.
/// It builds nothing, so a refusal costs little memory. Invalid YAML is left for the parser to explain.
void check_yaml_limits(const Location& start);

}  // namespace attest
