#pragma once

#include "audit/known_cases.h"
#include "results/report.h"

// The cases over which an audit counts. `sources` are those of --cases.
namespace attest {

/// With none given, the shipped suites and ./cases.
Strings audited_sources(const Strings& sources);

Strings case_ids_in(const Strings& sources);

/// Those of the sources, and those of the reports, which must outlive it.
KnownCases audited_cases(const Strings& sources, const std::vector<Report>& reports);

}  // namespace attest
