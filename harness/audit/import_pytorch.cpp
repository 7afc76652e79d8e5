// An object of "TEST (MODULE.CLASS)": [NUMBER, URL, [PLATFORM...]]; older files have no number.
// The rules are those of check_if_enable in torch.testing._internal.common_utils.
#include <cctype>
#include <map>
#include <utility>

#include "audit/foreign_list.h"
#include "base/format.h"
#include "base/json_input.h"

namespace attest {
namespace {

bool is_part_of_identifier(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

// An entry for test_a also disables test_a_float32 and test_a_cuda_float32, but not test_a_cuda.
std::string without_device_and_dtype(const std::string& test) {
  static const Strings dtypes = {"uint8",   "int8",    "int16",    "int32", "int64",     "float16",
                                 "float32", "float64", "bfloat16", "bool",  "complex64", "complex128"};
  Strings parts = split(test, '_');
  if (!contains(dtypes, parts.back())) return test;
  parts.pop_back();
  if (!parts.empty() && (parts.back() == "cpu" || parts.back() == "cuda")) parts.pop_back();
  return joined(parts, "_");
}

// PyTorch drops the first and last character of the second word, whatever they are, and then the module. The rest is a
// prefix, so that TestX also disables TestXCUDA. It has no wildcards.
void set_pattern(ForeignEntry& entry) {
  const Strings parts = words(entry.test);
  const std::string place = parts.size() < 2 ? "" : parts[1];
  const std::string prefix = place.size() < 2 ? "" : split(place.substr(1, place.size() - 2), '.').back();
  const bool lost_its_first_letter = !place.starts_with('(') && !contains(place, ".");
  entry.pattern = entry.test;
  if (lost_its_first_letter || contains(parts[0], "*") || !std::ranges::all_of(prefix, is_part_of_identifier)) {
    entry.dead = "PyTorch matches only names of the form 'test_name (__main__.ClassName)', with no wildcards.";
    return;
  }
  entry.match = ForeignEntry::Match::prefix;
  entry.pattern = parts[0] + " " + prefix;
  entry.general_name = without_device_and_dtype(parts[0]) + " " + prefix;
  if (prefix.empty()) {
    entry.overreach = "It names no class, so PyTorch disables the test in every class.";
  } else if (!place.ends_with(')')) {
    entry.overreach =
        formatted("It lacks a ')', so PyTorch disables the test in every class that starts with '{}'.", prefix);
  }
}

// PyTorch drops a platform that it does not know, by its exact spelling, and takes no platform to mean all.
void set_platforms(const Strings& platforms, ForeignEntry& entry) {
  const TextMap aliases = {{"macos", "mac"}, {"windows", "win"}, {"dynamo_wrapped", "dynamo"}};
  const Strings known = {"asan", "dynamo", "inductor", "linux", "mac", "rocm", "slow", "win", "xpu"};
  std::string unknown;
  for (const std::string& platform : platforms) {
    const std::string& tag = aliases.contains(platform) ? aliases.at(platform) : platform;
    if (contains(known, tag)) {
      add_unique(entry.tags, tag);
    } else {
      unknown = unknown_name("platform", tag, known);
    }
  }
  std::ranges::sort(entry.tags);
  if (unknown.empty()) return;
  if (entry.tags.empty()) {
    entry.overreach = "PyTorch 2.14 knows none of its platforms, and so disables the test on all: " + unknown;
  } else {
    entry.doubt = "PyTorch 2.14 ignores its " + unknown;
  }
}

bool has_expected_shape(const Json& details) {
  if (!details.is_array() || details.size() < 2 || details.size() > 3) return false;
  const bool has_platforms = details.back().is_array() && std::ranges::all_of(details.back(), &Json::is_string);
  const bool has_url = details[details.size() - 2].is_string();
  return has_platforms && has_url && (details.front().is_string() || details.front().is_number());
}

void read_details(const Json& details, ForeignEntry& entry, const Location& where) {
  if (!has_expected_shape(details)) throw InputError(where, "expected [NUMBER, URL, [PLATFORM, ...]] for this test");
  set_platforms(details.back().get<Strings>(), entry);
  std::string issue = details[details.size() - 2].get<std::string>();
  if (issue.empty()) issue = details.front().is_string() ? details.front().get<std::string>() : details.front().dump();
  if (!issue.empty()) entry.issues = {parse_number(issue) ? "pytorch/pytorch#" + issue : issue};
}

void mark_replaced_entries(ForeignList& list) {
  std::map<std::string, ForeignEntry*> latest;
  for (ForeignEntry& entry : list.entries) {
    if (ForeignEntry* earlier = std::exchange(latest[entry.test], &entry))
      earlier->dead = formatted("Line {} has the same key, and PyTorch keeps only the last.", entry.line);
  }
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
  std::ignore = Json::parse(text, on_event);
  mark_replaced_entries(list);
  return list;
}

}  // namespace attest
