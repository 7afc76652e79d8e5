#include "report/files.h"

#include "report/json.h"
#include "report/junit.h"

namespace attest {
namespace {

Path hidden(const Path& file) { return file.parent_path() / ("." + file.filename().string() + ".old"); }

}  // namespace

void hide_reports(const Path& folder) {
  for (const char* name : {"report.json", "junit.xml"}) {
    std::error_code ignored;
    if (is_regular_file(folder / name, ignored)) rename(canonical(folder / name), hidden(folder / name), ignored);
  }
}

void write_reports(const Report& report, const Path& place) {
  if (is_regular_file(place)) return write_file_atomically(place, to_json(report));
  create_directories(place);
  const auto write = [&](const char* name, const std::string& text) {
    write_file_atomically(place / name, text);
    std::error_code ignored;
    remove(hidden(place / name), ignored);
  };
  write("report.json", to_json(report));
  write("junit.xml", to_junit(report));
}

}  // namespace attest
