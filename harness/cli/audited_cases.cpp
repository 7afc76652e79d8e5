#include "cli/audited_cases.h"

#include "lanes/installation.h"
#include "plan/plan.h"

namespace attest {

Strings audited_sources(const Strings& sources) {
  if (!sources.empty()) return sources;
  Strings usual = {"nightly", "large"};
  if (is_directory(Path("cases")) && !yaml_files("cases").empty()) usual.emplace_back("./cases");
  return usual;
}

Strings case_ids_in(const Strings& sources) { return ids_of(make_plan({sources}, Installation().suites())); }

KnownCases audited_cases(const Strings& sources, const std::vector<Report>& reports) {
  Strings ids = case_ids_in(audited_sources(sources));
  std::vector<const Result*> tests;
  for (const Report& report : reports) {
    for (const Result& result : report.results)
      result.is_test() ? tests.push_back(&result) : ids.push_back(result.case_id);
  }
  return KnownCases(ids, tests);
}

}  // namespace attest
