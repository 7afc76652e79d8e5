#include "report/files.h"

#include <fstream>

#include "report/json.h"
#include "report/junit.h"

namespace attest {

Path set_aside_path(const Path& file) { return file.parent_path() / ("." + file.filename().string() + ".old"); }

bool is_own_junit(const Path& file) {
  std::string start(200, 0);
  std::ifstream(file).read(start.data(), std::ssize(start));
  return contains(start, "<testsuites name=\"attest\"");
}

void set_reports_aside(const Path& folder) {
  for (const Path& file : {folder / "report.json", folder / "junit.xml", folder / "parity.json"}) {
    std::error_code ignored;
    if (!is_regular_file(file, ignored) || (file.extension() == ".xml" && !is_own_junit(file))) continue;
    rename(canonical(file), set_aside_path(file), ignored);
  }
}

void write_reports(const Report& report, const Path& place) {
  if (is_regular_file(place)) return write_file_atomically(place, to_json(report));
  create_directories(place);
  const auto write = [&](const char* name, const std::string& text) {
    write_file_atomically(place / name, text);
    std::error_code ignored;
    remove(set_aside_path(place / name), ignored);
  };
  write("report.json", to_json(report));
  write("junit.xml", to_junit(report));
}

}  // namespace attest
