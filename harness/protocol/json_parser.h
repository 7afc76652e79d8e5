#pragma once

#include "protocol/json_values.h"

namespace attest {

struct JsonError : std::runtime_error {
  JsonError(const std::string& message, size_t at) : std::runtime_error(message), offset(at) {}
  size_t offset;
};

enum class RepeatedKeys { refuse, allow };

/// Unlike the library's own, it limits the nesting, since values are copied by recursion. Throws JsonError.
Json parse_strictly(std::string_view text, RepeatedKeys repeats = RepeatedKeys::refuse);

}  // namespace attest
