#include "protocol/json_values.h"

#include <algorithm>
#include <charconv>

namespace attest {
namespace {

bool is_same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

// Empty unless the value is a string.
std::string_view word_in(const Json& json) {
  if (!json.is_string()) return "";
  std::string_view word = json.get_ref<const std::string&>();
  while (word.starts_with(' ')) word.remove_prefix(1);
  while (word.ends_with(' ')) word.remove_suffix(1);
  return word;
}

}  // namespace

void refuse_value(const Json& json, const std::string& expected) {
  const std::string found = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  throw std::invalid_argument(": expected " + expected + ", found " + found.substr(0, 60));
}

const Json* find_member(const Json& object, std::string_view key) {
  const Json* found = nullptr;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (!is_same_word(name, key)) continue;
    if (found != nullptr) throw std::invalid_argument(": the key '" + std::string(key) + "' is repeated");
    found = &value;
  }
  return found != nullptr && found->is_null() ? nullptr : found;
}

size_t read_choice(const Json& json, std::span<const std::string_view> names) {
  const std::string_view word = word_in(json);
  for (size_t i = 0; i < names.size(); ++i) {
    if (is_same_word(word, names[i])) return i;
  }
  refuse_value(json, "one of " + dump(std::vector<std::string>(names.begin(), names.end())));
}

bool read_boolean(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (is_same_word(word_in(json), "true") || json == 1) return true;
  if (is_same_word(word_in(json), "false") || json == 0) return false;
  refuse_value(json, "true or false");
}

double read_real(const Json& json) {
  if (json.is_number()) return json.get<double>();
  std::string digits(word_in(json));
  std::erase(digits, '_');
  double value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value);
  if (error != std::errc() || end != last) refuse_value(json, "a number");
  return value;
}

long double read_integer(const Json& json, long double min, long double max) {
  const long double value = json.is_number() ? json.get<long double>() : read_real(json);
  if (!(value >= min && value <= max) || value != std::floor(value)) refuse_value(json, "a whole number in range");
  return value;
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace attest
