#include "report/report.h"

#include "report/json.h"
#include "report/junit.h"

namespace attest {
namespace {

Path hidden(const Path& file) { return file.parent_path() / ("." + file.filename().string() + ".old"); }

}  // namespace

const Lane& Report::lane(const std::string& name) const {
  return lanes.at(std::ranges::find(lanes, name, &Lane::name) - lanes.begin());
}

const Result* Report::find(const std::string& case_id, const std::string& lane) const {
  const auto found = std::ranges::find_if(
      results, [&](const Result& result) { return result.case_id == case_id && result.lane == lane; });
  return found == results.end() ? nullptr : &*found;
}

std::string repro_command(const Report& report, const Result& result) {
  constexpr size_t max_ids = 12;
  if (result.is_test()) return "";
  const Lane& lane = report.lane(result.lane);
  if (result.sequence.size() > max_ids && !report.location.empty())
    return shell_command(report.run.program, {"repro", result.case_id, "--from", report.location, "--lane", lane.name});
  Strings arguments = result.sequence.empty() ? Strings{result.case_id} : result.sequence;
  arguments.insert(arguments.begin(), "repro");
  arguments.insert(arguments.end(), lane.arguments.begin(), lane.arguments.end());
  if (result.cause == Cause::flaky) arguments.insert(arguments.end(), {"--repeat", "20"});
  if (result.outcome == Outcome::timeout && report.run.timeout)
    arguments.insert(arguments.end(), {"--timeout", shortest(*report.run.timeout)});
  if (result.outcome == Outcome::timeout && report.run.compile_timeout)
    arguments.insert(arguments.end(), {"--compile-timeout", shortest(*report.run.compile_timeout)});
  Strings variables;
  for (const auto& [name, value] : result.triage && !result.triage->settings.empty() ? portable_env(lane) : TextMap()) {
    if (!lane.settings.contains("env." + name)) variables.push_back(name + "=" + value);
  }
  return (variables.empty() ? "" : shell_command("env", variables) + " ") +
         shell_command(report.run.program, arguments);
}

void hide_reports(const Path& folder) {
  for (const char* name : {"report.json", "junit.xml"}) {
    std::error_code ignored;
    if (is_regular_file(folder / name, ignored)) rename(canonical(folder / name), hidden(folder / name), ignored);
  }
}

void write_reports(const Report& report, const Path& place) {
  if (is_regular_file(place)) return write_file_atomically(place, to_json(report));
  create_directories(place);
  for (const auto& [name, format] : {std::pair{"report.json", &to_json}, {"junit.xml", &to_junit}}) {
    write_file_atomically(place / name, format(report));
    std::error_code ignored;
    remove(hidden(place / name), ignored);
  }
}

}  // namespace attest
