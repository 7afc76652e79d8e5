#pragma once

#include "render/document.h"
#include "render/summary.h"
#include "results/report.h"

namespace attest {

/// A report as a short page, such as a CI step's summary.
std::string render_page(const Summary& summary, Document::Style style, bool all);

}  // namespace attest
