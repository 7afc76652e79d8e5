#pragma once

#include <nlohmann/json.hpp>
#include <span>

// Reads single JSON values. Each throws std::invalid_argument, whose text starts with a colon, if the value does not
// fit.
namespace attest {

using Json = nlohmann::ordered_json;

[[noreturn]] void refuse_value(const Json& json, const std::string& expected);

/// Null if the object lacks the key, or has null for it.
const Json* find_member(const Json& object, std::string_view key);

size_t read_choice(const Json& json, std::span<const std::string_view> names);
bool read_boolean(const Json& json);
/// JSON has no NaN or infinity, so they are the texts "nan", "inf" and "-inf".
double read_real(const Json& json);
/// A long double holds every 64-bit integer.
long double read_integer(const Json& json, long double min, long double max);

/// Bytes that are not UTF-8, as a kernel may print, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

}  // namespace attest
