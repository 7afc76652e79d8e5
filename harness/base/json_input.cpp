#include "base/json_input.h"

#include "base/format.h"

namespace attest {
namespace {

// 0 if it has none that is a number.
double version_of(const Json& json) {
  const Json* version = find_member(json, "version");
  return version != nullptr && version->is_number() ? version->get<double>() : 0;
}

// The library names the token that it did not expect, which for these slips is not the cause.
std::string likely_slip(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(std::min(at, text.size())), before = trimmed(text.substr(0, at));
  if (rest.starts_with("```")) return "remove this Markdown code fence";
  if (rest.starts_with('/')) return "JSON has no comments; remove this one";
  if (before.ends_with(',') && (rest.starts_with('}') || rest.starts_with(']')))
    return "remove the comma before this bracket";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity"))
    return R"(JSON has no such number; write "nan" or "inf")";
  return "";
}

}  // namespace

Json parse_json(const Location& file, RepeatedKeys repeats) try {
  return parse_strictly(file.source->text, repeats);
} catch (const JsonError& error) {
  const std::string slip = likely_slip(file.source->text, error.offset);
  throw InputError(file.advanced(error.offset), slip.empty() ? printable(error.what()) : "invalid JSON: " + slip);
}

Json parse_versioned_json(const Location& file, std::string_view kind, int version) {
  Json json = parse_json(file);
  const double found = version_of(json);
  if (found > version) {
    throw InputError(formatted("{}: {} version {} is newer than this attest, which reads version {}", file.source->name,
                               kind, shortest(found), version));
  }
  if (found != version)
    throw InputError(formatted("{}: expected attest's {}, with \"version\": {}", file.source->name, kind, version));
  return json;
}

bool is_json_with(const Location& file, std::string_view key) {
  bool found = false;
  const auto keep_nothing = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    found |= depth == 1 && event == Json::parse_event_t::key && parsed == key;
    return depth == 0;
  };
  std::ignore = Json::parse(file.source->text, keep_nothing, /*allow_exceptions=*/false, /*ignore_comments=*/true);
  return found;
}

}  // namespace attest
