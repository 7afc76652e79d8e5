#pragma once

#include "results/report.h"

namespace attest {

/// As reports/report.schema.json describes it, with one result per line.
std::string to_json(const Report& report);

/// The file itself, or a folder's report.json.
Path report_path(const Path& path);

/// These throw InputError.
Report parse_report(const Location& file);
Report read_report(const Path& path);
/// Takes the one that is set aside, if the run that was to replace it did not.
Report read_earlier_report(const Path& path);
std::vector<Report> read_reports(const Strings& paths);

}  // namespace attest
