#pragma once

#include "report/report.h"

namespace attest {

/// As reports/report.schema.json describes it, with one result per line.
std::string to_json(const Report& report);

/// From a report file, or from a folder that holds report.json. Throws InputError.
Report read_report(const Path& path);

}  // namespace attest
