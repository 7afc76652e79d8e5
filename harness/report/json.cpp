#include "report/json.h"

#include "report/json_fields.h"
#include "system/parallel.h"
#include "text/format.h"

namespace attest {
namespace {

template <class Item>
std::string one_per_line(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + dump(as_json(item));
  return text + "\n ]";
}

// Calls `visit(offset, depth)` for each bracket and comma outside strings; a bracket has the depth that follows it.
// The library copies and prints values by recursion, so depth is checked before it sees them.
template <class Visitor>
void scan_structure(const Location& file, Visitor visit) {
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
    const int step = (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
    depth += step;
    if (depth > max_depth) throw InputError(file.advanced(i), formatted("nested deeper than {} levels", max_depth));
    if (step != 0 || text[i] == ',') visit(i, depth);
  }
}

// The offsets of the brackets of the top-level "results", and of the commas between its items.
std::vector<size_t> result_boundaries(const Location& file) {
  const std::string_view text = file.source->text;
  std::vector<size_t> marks;
  size_t previous = 0;
  bool inside = false;
  scan_structure(file, [&](size_t at, int depth) {
    const bool opens = depth == 2 && text[at] == '[' && marks.empty() &&
                       trimmed(text.substr(previous + 1, at - previous - 1)).starts_with("\"results\"");
    const bool closes = inside && depth == 1;
    if (opens || closes || (inside && depth == 2 && text[at] == ',')) marks.push_back(at);
    inside = opens || (inside && !closes);
    previous = at;
  });
  return inside ? std::vector<size_t>() : marks;
}

Report parse_whole(const Location& file) {
  Report report;
  read_input(parse_versioned_json(file, "report", report_version), report, file.source->name + ": report");
  return report;
}

// Result by result, on all cores and with no tree of the whole file. Only parse_whole() can explain a fault.
std::optional<Report> parse_in_parts(const Location& file) try {
  const std::string& text = file.source->text;
  const std::vector<size_t> marks = result_boundaries(file);
  if (marks.size() < 2) return std::nullopt;
  Report report = parse_whole(argument_location("", text.substr(0, marks.front() + 1) + text.substr(marks.back())));
  report.results.resize(marks.size() - 1);
  parallel_for(report.results.size(), core_count(), [&](size_t i, size_t) {
    read_json(Json::parse(text.data() + marks[i] + 1, text.data() + marks[i + 1]), report.results[i]);
  });
  return report;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace

Json parse_json(const Location& file) {
  scan_structure(file, [](size_t, int) {});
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
    throw InputError(formatted("{}: {} version {} is newer than this attest, which reads version {}", file.source->name,
                               kind, dump(found), version));
  }
  if (found != version)
    throw InputError(formatted("{}: expected attest's {}, with \"version\": {}", file.source->name, kind, version));
  return json;
}

std::string to_json(const Report& report) {
  return formatted("{{\n \"version\": {},\n \"run\": {},\n \"lanes\": {},\n \"groups\": {},\n \"results\": {}\n}}\n",
                   report_version, dump(as_json(report.run)), one_per_line(report.lanes), one_per_line(report.groups),
                   one_per_line(report.results));
}

Path report_path(const Path& path) { return is_directory(path) ? path / "report.json" : path; }

Report read_report(const Path& path) {
  const Path file = report_path(path);
  if (!exists(file) && file.filename() == "report.json" && exists(file.parent_path() / "journal.jsonl"))
    throw InputError(
        formatted("{} is missing, as its run has not ended; if that was killed, --resume continues it", file.string()));
  return parse_report(read_text_file(file));
}

std::vector<Report> read_reports(const Strings& paths) {
  std::vector<Report> reports;
  for (const std::string& path : paths) reports.push_back(read_report(path));
  return reports;
}

Report parse_report(const Location& file) {
  const std::string& name = file.source->name;
  std::optional<Report> parts = parse_in_parts(file);
  Report report = parts ? std::move(*parts) : parse_whole(file);
  report.location = name;
  for (const Result& result : report.results) {
    if (std::ranges::count(report.lanes, result.lane, &Lane::name) != 1) {
      throw InputError(formatted("{}: a result is for the lane '{}', which 'lanes' must list once", name, result.lane));
    }
  }
  return report;
}

}  // namespace attest
