#pragma once

#include "report/report.h"

namespace attest {

/// As reports/report.schema.json describes it, with one result per line.
std::string to_json(const Report& report);

/// The file itself, or a folder's report.json.
Path report_path(const Path& path);

/// These throw InputError.
Report parse_report(const Location& file);
Report read_report(const Path& path);
std::vector<Report> read_reports(const Strings& paths);

}  // namespace attest
