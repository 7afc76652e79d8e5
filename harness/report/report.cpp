#include "report/report.h"

#include "report/json.h"
#include "report/junit.h"

namespace attest {

const Lane& Report::lane(const std::string& name) const {
  return lanes.at(std::ranges::find(lanes, name, &Lane::name) - lanes.begin());
}

std::string repro_command(const Report& report, const Result& result) {
  std::string command = shell_quoted(report.run.program) + " repro " + shell_quoted(result.case_id);
  for (const std::string& argument : report.lane(result.lane).arguments) command += " " + shell_quoted(argument);
  return command;
}

void write_reports(const Report& report, const Path& folder) {
  create_directories(folder);
  write_file_atomically(folder / "report.json", to_json(report));
  write_file_atomically(folder / "junit.xml", to_junit(report));
}

}  // namespace attest
