#include "cli/audited_cases.h"

#include "plan/plan.h"
#include "run/installation.h"

namespace attest {

Strings audited_sources(const Strings& sources) {
  if (!sources.empty()) return sources;
  Strings usual = {"nightly", "large"};
  if (is_directory(Path("cases")) && !yaml_files("cases").empty()) usual.emplace_back("./cases");
  return usual;
}

Strings ids_of(const Strings& sources) {
  Strings ids;
  for (PlannedCase& planned : make_plan({sources}, Installation().suites())) ids.push_back(std::move(planned.id));
  return ids;
}

Universe audited_cases(const Strings& sources, const std::vector<Report>& reports) {
  Strings ids = ids_of(audited_sources(sources));
  std::vector<const Result*> tests;
  for (const Report& report : reports) {
    for (const Result& result : report.results)
      result.is_test() ? tests.push_back(&result) : ids.push_back(result.case_id);
  }
  return Universe(ids, tests);
}

}  // namespace attest
