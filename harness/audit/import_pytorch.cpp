// An object of "TEST (MODULE.CLASS)": [NUMBER, URL, [PLATFORM...]]; older files have no number.
#include "audit/foreign_list.h"
#include "report/json_input.h"
#include "text/format.h"

namespace attest {
namespace {

// PyTorch ignores the module, and takes the class as a prefix, so that TestX also disables TestXCUDA.
void set_pattern(ForeignEntry& entry) {
  const Strings parts = words(entry.test);
  entry.pattern = entry.test;
  if (parts.size() < 2 || !parts[1].starts_with('(') || !parts[1].ends_with(')')) {
    entry.dead = "PyTorch matches only names of the form 'test_name (__main__.ClassName)'.";
    return;
  }
  entry.pattern = parts[0] + " " + split(parts[1].substr(1, parts[1].size() - 2), '.').back() + "*";
  entry.match = ForeignEntry::Match::glob;
}

void read_details(const Json& details, ForeignEntry& entry, const Location& where) {
  const auto is_platform_list = [](const Json& item) {
    return item.is_array() && std::ranges::all_of(item, &Json::is_string);
  };
  if (!details.is_array() ||
      std::ranges::any_of(details, [&](const Json& item) { return item.is_structured() && !is_platform_list(item); })) {
    throw InputError(where, "expected [NUMBER, URL, [PLATFORM, ...]] for this test");
  }
  const TextMap aliases = {{"macos", "mac"}, {"windows", "win"}, {"dynamo_wrapped", "dynamo"}};
  const Strings known = {"asan", "dynamo", "inductor", "linux", "mac", "rocm", "slow", "win", "xpu"};
  for (const Json& item : details) {
    if (item.is_array()) {
      for (const Json& platform : item) {
        const std::string tag = lowercase(trimmed(platform.get<std::string>()));
        entry.tags.push_back(aliases.contains(tag) ? aliases.at(tag) : tag);
        if (!contains(known, entry.tags.back()))
          entry.doubt = "For PyTorch 2.14 it has an " + unknown_name("platform", tag, known);
      }
    } else if (const std::string text = item.is_string()   ? item.get<std::string>()
                                        : item.is_number() ? item.dump()
                                                           : "";
               !text.empty()) {
      if (entry.issues.empty() || !parse_number(text))
        entry.issues = {parse_number(text) ? "pytorch/pytorch#" + text : text};
    }
  }
  std::ranges::sort(entry.tags);
  entry.tags.erase(std::unique(entry.tags.begin(), entry.tags.end()), entry.tags.end());
}

}  // namespace

ForeignList read_pytorch_list(const Location& file) {
  if (!parse_json(file, RepeatedKeys::allow).is_object())
    throw InputError(file, "expected an object of disabled tests");
  const std::string& text = file.source->text;
  ForeignList list;
  Location where = file;
  size_t line = 1;
  // From the parser's events, because its objects keep only the last of a repeated key.
  const auto on_event = [&](int depth, Json::parse_event_t event, Json& parsed) {
    using Event = Json::parse_event_t;
    if (depth != 1 || event == Event::array_start || event == Event::object_start) return true;
    if (event != Event::key) {
      read_details(parsed, list.entries.back(), where);
      return true;
    }
    if (const size_t at = text.find(dump(parsed), where.offset + 1); at != std::string::npos) {
      line += std::count(text.begin() + where.offset, text.begin() + at, '\n');
      where.offset = at;
    }
    set_pattern(list.entries.emplace_back(ForeignEntry{.line = line, .test = parsed, .results = {"Skip"}}));
    return true;
  };
  std::ignore = Json::parse(text, on_event, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  return list;
}

}  // namespace attest
