#include "report/json.h"

#include "report/json_fields.h"
#include "text/format.h"

namespace attest {
namespace {

template <class Item>
std::string one_per_line(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + dump(as_json(item));
  return text + "\n ]";
}

// The library copies and prints values by recursion, so depth is checked first.
void refuse_deep_nesting(const Location& file) {
  constexpr int max_depth = 64;
  const std::string& text = file.source->text;
  bool in_string = false;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\';
      continue;
    }
    depth += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    if (depth > max_depth) throw InputError(file.advanced(i), formatted("nested deeper than {} levels", max_depth));
  }
}

}  // namespace

Json parse_json(const Location& file) {
  refuse_deep_nesting(file);
  try {
    return Json::parse(file.source->text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    const std::string_view what = error.what();
    throw InputError(file.advanced(error.byte - 1),
                     formatted("invalid JSON: {}", printable(what.substr(what.find(": ") + 2, 200))));
  } catch (const Json::exception& error) {
    throw InputError(formatted("{}: invalid JSON: {}", file.source->name, error.what()));
  }
}

Json parse_versioned_json(const Location& file, std::string_view kind, int version) {
  Json json = parse_json(file);
  const Json found = json.is_object() ? json.value("version", Json()) : Json();
  if (found.is_number() && found > version) {
    throw InputError(formatted("{}: {} version {} is newer than this attest, which reads version {}", file.source->name, kind, dump(found), version));
  }
  if (found != version) throw InputError(formatted("{}: expected attest's {}, with \"version\": {}", file.source->name, kind, version));
  return json;
}

std::string to_json(const Report& report) {
  return formatted("{{\n \"version\": {},\n \"run\": {},\n \"lanes\": {},\n \"results\": {}\n}}\n", report_version,
                   dump(as_json(report.run)), one_per_line(report.lanes), one_per_line(report.results));
}

Path report_path(const Path& path) { return is_directory(path) ? path / "report.json" : path; }

Report read_report(const Path& path) { return parse_report(read_text_file(report_path(path))); }

std::vector<Report> read_reports(const Strings& paths) {
  std::vector<Report> reports;
  for (const std::string& path : paths) reports.push_back(read_report(path));
  return reports;
}

Report parse_report(const Location& file) {
  const std::string& name = file.source->name;
  const Json json = parse_versioned_json(file, "report", report_version);
  Report report;
  try {
    read_json(json, report);
  } catch (const std::invalid_argument& error) {
    throw InputError(formatted("{}: report{}", name, error.what()));
  }
  for (const Result& result : report.results) {
    if (std::ranges::count(report.lanes, result.lane, &Lane::name) != 1) {
      throw InputError(formatted("{}: a result is for the lane '{}', which 'lanes' must list once", name, result.lane));
    }
  }
  return report;
}

}  // namespace attest
