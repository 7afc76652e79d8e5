#include "render/report_files.h"

#include "render/junit.h"
#include "results/json.h"

namespace attest {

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
