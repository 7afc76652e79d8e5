#pragma once

#include "report/document.h"
#include "report/report.h"

namespace attest {

/// A report as a short page, such as a CI step's summary.
std::string render_report(const Report& report, Document::Style style, bool all);

}  // namespace attest
