#include "protocol/json_structure.h"

#include <vector>

namespace attest {

std::optional<JsonFault> find_structure_fault(std::string_view text, RepeatedKeys repeats) {
  constexpr int max_depth = 64;
  std::optional<JsonFault> fault;
  std::vector<std::string_view> keys;  // Of all the open objects,
  std::vector<size_t> starts;          // and where those of each begin.
  const auto close = [&] {
    const auto first = keys.begin() + static_cast<ptrdiff_t>(starts.back());
    std::sort(first, keys.end());
    if (const auto twin = std::adjacent_find(first, keys.end()); twin != keys.end()) {
      fault = {static_cast<size_t>(std::max(twin[0].data(), twin[1].data()) - text.data()),
               "the key '" + std::string(twin->substr(0, 80)) + "' is repeated"};
    }
    keys.erase(first, keys.end());
    starts.pop_back();
  };
  scan_json(text, [&](size_t at, int depth, std::string_view last_string) {
    if (depth > max_depth) fault = {at, "nested deeper than " + std::to_string(max_depth) + " levels"};
    if (text[at] == '{') starts.push_back(keys.size());
    if (text[at] == ':' && repeats == RepeatedKeys::refuse && last_string.data() != nullptr)
      keys.push_back(last_string);
    if (text[at] == '}' && !starts.empty()) close();
    return !fault && depth >= 0;  // The parser stops at a stray bracket too.
  });
  return fault;
}

}  // namespace attest
