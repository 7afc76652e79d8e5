#include "results/files.h"

#include <fstream>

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

}  // namespace attest
