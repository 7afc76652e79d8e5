#include "results/json.h"

#include <set>

#include "base/format.h"
#include "results/files.h"
#include "results/json_fields.h"
#include "results/redaction.h"
#include "system/parallel.h"

namespace attest {
namespace {

template <class Item>
std::string written(Item item) {
  redact(item);
  return dump(as_json(item));
}

template <class Item>
std::string one_per_line(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) text += (&item == items.data() ? "\n  " : ",\n  ") + written(item);
  return text + "\n ]";
}

Report parse_whole(const Location& file) {
  Report report;
  read_input(parse_versioned_json(file, "report", report_version), report, file.source->name + ": report");
  return report;
}

// A report as to_json() writes it, line by line, on all cores and with no tree of the whole file. Only parse_whole()
// can read another layout, or explain a fault.
std::optional<Report> parse_by_lines(const std::string_view text) try {
  constexpr std::string_view opening = "\n \"results\": [\n", closing = "\n ]\n}\n";
  const size_t start = text.find(opening);
  if (start == std::string_view::npos || !text.ends_with(closing)) return std::nullopt;
  const size_t first = start + opening.size();
  Report report = parse_whole(start_of_text("", std::string(text.substr(0, first)).append(closing)));
  std::vector<std::string_view> lines;
  for (size_t at = first; at < text.size() - closing.size(); at += lines.back().size() + 2)
    lines.push_back(text.substr(at, std::min(text.find(",\n", at), text.size() - closing.size()) - at));
  report.results.resize(lines.size());
  parallel_for(lines.size(), core_count(),
               [&](size_t i, size_t) { read_json(parse_strictly(lines[i]), report.results[i]); });
  return report;
} catch (const std::exception&) {
  return std::nullopt;
}

// Groups follow from the results, so a script that filters those may have left some with no example.
void drop_stale_groups(Report& report) {
  std::set<std::pair<std::string, std::string>> missing;
  const auto example_of = [](const Group& group) {
    return std::pair(group.cases.empty() ? "" : group.cases.front(), group.lane);
  };
  for (const Group& group : report.groups) missing.insert(example_of(group));
  for (size_t i = 0; i < report.results.size() && !missing.empty(); ++i)
    missing.erase({report.results[i].case_id, report.results[i].lane});
  std::erase_if(report.groups,
                [&](const Group& group) { return group.cases.empty() || missing.contains(example_of(group)); });
}

}  // namespace

std::string to_json(const Report& report) {
  return formatted("{{\n \"version\": {},\n \"run\": {},\n \"lanes\": {},\n \"groups\": {},\n \"results\": {}\n}}\n",
                   report_version, written(report.run), one_per_line(report.lanes), one_per_line(report.groups),
                   one_per_line(report.results));
}

Path report_path(const Path& path) { return is_directory(path) ? path / "report.json" : path; }

Report read_report(const Path& path) {
  const Path file = report_path(path);
  if (exists(file) || file.filename() != "report.json") return parse_report(read_text_file(file));
  Strings hints;
  if (exists(file.parent_path() / "journal.jsonl")) hints.emplace_back("If it was killed, --resume continues it.");
  if (exists(set_aside_path(file)))
    hints.push_back(formatted("An earlier report is {}.", set_aside_path(file).string()));
  if (hints.empty()) return parse_report(read_text_file(file));
  throw InputError(formatted("{} is missing, as its run has not ended, or stopped on an error. {}", file.string(),
                             joined(hints, " ")));
}

Report read_earlier_report(const Path& path) {
  const Path file = report_path(path);
  return read_report(!exists(file) && exists(set_aside_path(file)) ? set_aside_path(file) : file);
}

std::vector<Report> read_reports(const Strings& paths) {
  std::vector<Report> reports;
  for (const std::string& path : paths) reports.push_back(read_report(path));
  return reports;
}

Report parse_report(const Location& file) {
  const std::string& name = file.source->name;
  std::optional<Report> parts = parse_by_lines(file.source->text);
  Report report = parts ? std::move(*parts) : parse_whole(file);
  redact(report);
  report.location = name;
  for (Lane& lane : report.lanes) lane.facts.platform = lowercase(trimmed(lane.facts.platform));
  for (const Result& result : report.results) {
    if (std::ranges::count(report.lanes, result.lane, &Lane::name) != 1) {
      throw InputError(formatted("{}: a result is for the lane '{}', which 'lanes' must list once", name, result.lane));
    }
  }
  drop_stale_groups(report);
  return report;
}

}  // namespace attest
