#pragma once

#if __has_include(<fmt/base.h>)
#include <fmt/base.h>
#else
#include <fmt/core.h>
#endif

#include <string>

// fmt's engine is compiled once, in format.cpp, so that the program needs no shared library.
namespace attest {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
#if FMT_VERSION >= 100000
  return format_erased(pattern.get(), fmt::make_format_args(arguments...));
#else
  return format_erased(pattern, fmt::make_format_args(arguments...));
#endif
}

}  // namespace attest
