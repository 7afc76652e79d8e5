#pragma once

#include "base/input_error.h"
#include "protocol/json_fields.h"
#include "protocol/json_parser.h"

// Reading a user's JSON file. All of these throw InputError.
namespace attest {

/// Its error points at the fault.
Json parse_json(const Location& file, RepeatedKeys repeats = RepeatedKeys::refuse);
/// Also refuses a file whose "version" is not this one. `kind` names the format in messages.
Json parse_versioned_json(const Location& file, std::string_view kind, int version);

/// Whether the text is a JSON object with that key at its top level. It may still be invalid.
bool is_json_with(const Location& file, std::string_view key);

/// read_json(), with an error that starts with `context`, such as "a.json: report".
void read_input(const Json& json, auto& value, const std::string& context) {
  try {
    read_json(json, value);
  } catch (const std::invalid_argument& error) {
    throw InputError(context + error.what());
  }
}

}  // namespace attest
