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

Json parse_json(const Location& file, RepeatedKeys repeats) {
  if (const auto fault = find_structure_fault(file.source->text, repeats))
    throw InputError(file.advanced(fault->offset), printable(fault->message));
  try {
    return Json::parse(file.source->text);
  } catch (const Json::parse_error& error) {
    const std::string_view what = error.what();
    const std::string slip = likely_slip(file.source->text, error.byte - 1);
    throw InputError(file.advanced(error.byte - 1),
                     "invalid JSON: " + (slip.empty() ? printable(what.substr(what.find(": ") + 2, 200)) : slip));
  } catch (const Json::exception& error) {
    throw InputError(formatted("{}: invalid JSON: {}", file.source->name, error.what()));
  }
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
  const std::string_view text = trimmed(file.source->text);
  bool found = false;
  scan_json(text, [&](size_t at, int depth, std::string_view last_string) {
    found = depth == 1 && text[at] == ':' && last_string == key;
    return !found;
  });
  return found && (text.starts_with('{') || text.starts_with('/'));
}

}  // namespace attest
