#include "results/merge.h"

#include "base/format.h"
#include "cli/conclude.h"
#include "cli/output_folder.h"
#include "lanes/required_lanes.h"
#include "results/files.h"
#include "results/find.h"
#include "results/json.h"
#include "results/status.h"
#include "results/verdicts.h"

namespace attest {
namespace {

struct MergeFlags {
  Strings reports;
  std::string out;
  RuleFlags rules;
  bool json = false;
};

bool holds_a_merge(const Path& out) try {
  return is_directory(out) && read_report(out).run.merged;
} catch (const InputError&) {
  return false;
}

// A shard that lies among the inputs is no earlier merge.
bool would_replace(const Path& out, const Strings& arguments) {
  const auto holds_it = [&](const std::string& input) {
    std::error_code ignored;
    const Path inside = relative(out, input, ignored);
    return !inside.empty() && inside != "." && *inside.begin() != "..";
  };
  return holds_a_merge(out) || std::ranges::none_of(arguments, holds_it);
}

int merge(const MergeFlags& flags) {
  const bool is_a_rerun = holds_a_merge(flags.out);
  const FoundReports found = find_reports(flags.reports, is_a_rerun ? flags.out : "");
  for (const Path& file : found.files) {
    std::error_code missing;
    if (equivalent(file, report_path(flags.out), missing))
      throw InputError(
          formatted("--out {} would overwrite the input {}; choose another folder", flags.out, file.string()));
  }
  const Descriptor claim = claim_output_folder(flags.out);
  if (is_a_rerun) set_reports_aside(flags.out);
  Report report = merge_reports(read_reports({found.files.begin(), found.files.end()}));
  report.location = flags.out;
  // Such a run may be all that there is of some lane.
  for (const std::string& remark : found.remarks)
    report.run.shard_problems.push_back({.kind = ShardProblem::Kind::unfinished, .message = remark});
  if (!flags.rules.expectations.empty()) {
    const Backends backends;
    const Expectations expectations = flags.rules.load(backends.vocabulary());
    check_required_lanes(expectations, report.lanes, backends);
    judge_report(report, expectations);
  }

  return conclude(report, flags.out, flags.json,
                  formatted("{} from {}", describe_comparisons(report), counted(found.files.size(), "report")));
}

}  // namespace

Command merge_command() {
  const auto flags = std::make_shared<MergeFlags>();
  return Command{
      "merge",
      "Join the reports of shards and lanes into one, which is not green if a shard is missing, repeated or foreign",
      {"attest merge shard-1 shard-2 shard-3 --out nightly"},
      {{"reports", &flags->reports, "REPORT|DIR", "Reports, or folders to search for them", true},
       {"--out", &flags->out, "DIR", "Where report.json and junit.xml go", true},
       {"--expectations", &flags->rules.expectations, "DIR|FILE|none",
        "Judge again under these rules (default: keep the shards' verdicts)"},
       json_option(flags->json)},
      [flags](const Invocation&) { return merge(*flags); }}
      .writing_reports_to("", would_replace);
}

}  // namespace attest
