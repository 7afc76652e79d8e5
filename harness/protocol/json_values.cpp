#include "protocol/json_values.h"

namespace attest {
void refuse_value(const Json& json, const std::string& expected) {
  const std::string found = json.dump(-1, ' ', true, Json::error_handler_t::replace);
  throw std::invalid_argument(": expected " + expected + ", found " + found.substr(0, 60));
}

const Json* find_member(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

size_t read_choice(const Json& json, std::span<const std::string_view> names) {
  for (size_t i = 0; i < names.size() && json.is_string(); ++i) {
    if (json.get_ref<const std::string&>() == names[i]) return i;
  }
  refuse_value(json, "one of " + dump(std::vector<std::string>(names.begin(), names.end())));
}

bool read_boolean(const Json& json) {
  if (!json.is_boolean()) refuse_value(json, "true or false");
  return json.get<bool>();
}

double read_real(const Json& json) {
  if (json.is_number()) return json.get<double>();
  if (json == "nan") return NAN;
  if (json == "inf") return HUGE_VAL;
  if (json == "-inf") return -HUGE_VAL;
  refuse_value(json, "a number");
}

long double read_integer(const Json& json, long double min, long double max) {
  const long double value = json.is_number() ? json.get<long double>() : NAN;
  if (!(value >= min && value <= max) || value != std::floor(value)) refuse_value(json, "a whole number in range");
  return value;
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace attest
