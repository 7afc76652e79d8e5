#include "base/format.h"

#include <fmt/format.h>

namespace attest {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace attest
