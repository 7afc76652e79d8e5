#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// An enum gets its written names from an overload of enum_names() beside it, in the order of its values.
namespace attest {

template <class... Texts>
constexpr auto name_list(Texts... texts) {
  return std::array<std::string_view, sizeof...(texts)>{texts...};
}

/// For an enum that has a table: rows with a `value` and a `name`, one for each value and in the same order.
template <class Row, size_t count>
consteval auto names_in_table(const Row (&rows)[count]) {
  std::array<std::string_view, count> names;
  for (size_t i = 0; i < count; ++i) {
    if (static_cast<size_t>(rows[i].value) != i) throw "the table's rows must follow the enum";
    names[i] = rows[i].name;
  }
  return names;
}

template <class Enum>
std::string name_of(Enum value) {
  return std::string(enum_names(value)[static_cast<size_t>(value)]);
}

template <class Enum>
std::vector<std::string> names_of() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

template <class Enum>
std::optional<Enum> enum_from(std::string_view name) {
  const auto names = enum_names(Enum{});
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace attest
