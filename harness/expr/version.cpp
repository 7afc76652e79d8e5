#include "expr/version.h"

#include <algorithm>
#include <cstdint>

#include "base/strings.h"

namespace attest {
namespace {

std::string_view without_prefix(std::string_view text) {
  return text.starts_with('v') || text.starts_with('b') ? text.substr(1) : text;
}

uint64_t take_number(std::string_view& text) {
  uint64_t number = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) number = number * 10 + (text[0] - '0');
  return number;
}

struct Version {
  std::vector<uint64_t> release;
  int stage = 0;
  uint64_t stage_number = 0;

  auto operator<=>(const Version&) const = default;
};

Version parse(std::string_view text) {
  Version version;
  text = without_prefix(text.substr(0, text.find('+')));
  while (!text.empty() && is_digit(text[0])) {
    version.release.push_back(take_number(text));
    if (text.starts_with('.') || text.starts_with('-')) text.remove_prefix(1);
  }
  while (!version.release.empty() && version.release.back() == 0) version.release.pop_back();
  constexpr std::pair<std::string_view, int> stages[] = {{"dev", -4}, {"a", -3}, {"b", -2}, {"rc", -1}, {"post", 1}};
  for (const auto& [word, stage] : stages) {
    if (!text.starts_with(word)) continue;
    version.stage = stage;
    text.remove_prefix(std::ranges::find_if(text, is_digit) - text.begin());
    version.stage_number = take_number(text);
    break;
  }
  return version;
}

}  // namespace

bool is_version(std::string_view text) {
  text = without_prefix(text);
  return !text.empty() && is_digit(text[0]) && !contains(text, "*") && !contains(text, ".x");
}

std::strong_ordering compare_versions(std::string_view a, std::string_view b) { return parse(a) <=> parse(b); }

}  // namespace attest
