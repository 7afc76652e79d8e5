#pragma once

#include "protocol/json_values.h"
#include "protocol/messages.h"

// Maps structs to JSON objects from one list of fields: an overload of fields(value, visitor) beside the codec.
// Unknown keys are ignored and absent ones keep their defaults, so that formats can grow.
namespace attest {

/// Marks a field that is always written and must be present.
struct Required {};

template <class T>
concept Record = requires(T& value) { fields(value, [](auto&&...) {}); };
template <class T>
concept Optional = requires(T& value) { value.has_value(); };
/// A value that is stored in another form.
template <class T>
concept Converted = requires(T& value) { value.restore(value.stored()); };

template <class T>
concept Dictionary = requires { typename T::mapped_type; };
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
Json as_json(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? as_json(*value) : Json();
  } else if constexpr (Converted<T>) {
    return as_json(value.stored());
  } else if constexpr (Record<T>) {
    Json object = Json::object();
    // fields() serves reading too, so it takes a mutable value; this visitor only looks.
    fields(const_cast<T&>(value), [&](std::string_view key, const auto& field, auto... required) {
      if constexpr (sizeof...(required) == 0 && requires { field.empty(); }) {
        if (field.empty()) return;
      } else if constexpr (requires { field.has_value(); }) {
        if (!field) return;
      }
      object[key] = as_json(field);
    });
    return object;
  } else if constexpr (Dictionary<T>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) object[key] = as_json(item);
    return object;
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(as_json(item));
    return array;
  } else if constexpr (std::is_floating_point_v<T>) {
    // JSON has no such numbers.
    if (!std::isfinite(value)) return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
    return value;
  } else {
    return value;
  }
}

/// Throws std::invalid_argument, with the path to the value that does not fit.
template <class T>
void read_json(const Json& json, T& value) {
  const auto read_part = [](const Json& part, auto& into, const auto& step) {
    try {
      read_json(part, into);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(step() + error.what());
    }
  };
  if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(read_choice(json, enum_names(T{})));
  } else if constexpr (Optional<T>) {
    read_json(json, value.emplace());
  } else if constexpr (Converted<T>) {
    decltype(value.stored()) stored;
    read_json(json, stored);
    value.restore(stored);
  } else if constexpr (Record<T>) {
    if (!json.is_object()) refuse_value(json, "an object");
    fields(value, [&](std::string_view key, auto& field, auto... required) {
      if (const Json* found = find_member(json, key)) {
        read_part(*found, field, [&] { return "." + std::string(key); });
      } else if (sizeof...(required) > 0) {
        throw std::invalid_argument(": missing '" + std::string(key) + "'");
      }
    });
  } else if constexpr (Dictionary<T>) {
    if (!json.is_object()) refuse_value(json, "an object");
    for (const auto& item : json.items()) read_part(item.value(), value[item.key()], [&] { return "." + item.key(); });
  } else if constexpr (List<T>) {
    if (!json.is_array()) refuse_value(json, "a list");
    value.resize(json.size());
    for (size_t i = 0; i < value.size(); ++i) {
      read_part(json[i], value[i], [&] { return "[" + std::to_string(i) + "]"; });
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!json.is_string()) refuse_value(json, "a string");
    json.get_to(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = read_boolean(json);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = static_cast<T>(read_real(json));
  } else {
    value = static_cast<T>(read_integer(json, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
}

void fields(Facts& facts, auto&& field) {
  field("platform", facts.platform);
  field("arch", facts.arch);
  field("device", facts.device);
  field("caps", facts.caps);
  field("versions", facts.versions);
  field("numerics", facts.numerics);
}

}  // namespace attest
