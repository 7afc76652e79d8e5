#pragma once

#include <fmt/base.h>

#include <string>

// fmt's engine is compiled once, in format.cpp, so that the program needs no shared library.
namespace attest {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_erased(pattern.get(), fmt::make_format_args(arguments...));
}

}  // namespace attest
