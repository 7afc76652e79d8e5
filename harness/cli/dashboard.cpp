#include "cli/dashboard.h"

#include "audit/audit_rules.h"
#include "base/date.h"
#include "base/format.h"
#include "cli/audited_cases.h"
#include "cli/output_folder.h"
#include "cli/untried.h"
#include "dashboard/collect.h"
#include "dashboard/losses.h"
#include "dashboard/rule_views.h"
#include "dashboard/site.h"
#include "history/import.h"
#include "history/schema.h"
#include "results/find.h"
#include "results/json.h"
#include "results/status.h"

namespace attest {
namespace {

struct DashboardFlags {
  Strings reports;
  std::string out;
  RuleFlags rules;
  HistoryFlags history;
  Strings cases;
  Strings accepted_losses;
  SiteOptions site;
  int nights = 90;
  std::string cache = default_issue_cache();
  bool json = false;
};

std::string file_url(const Path& file) {
  std::string url = "file://";
  for (const unsigned char c : absolute(file).lexically_normal().string())
    url += std::isalnum(c) != 0 || contains("/-_.~", std::string(1, c)) ? std::string(1, c) : formatted("%{:02X}", c);
  return url;
}

// Returns the page to open.
Path build_site(const DashboardFlags& flags, const std::vector<Path>& files) {
  const Installation installation;
  check_site_folders(installation.dashboard(), flags.out);
  const Vocabulary vocabulary = Backends().vocabulary();
  const Expectations expectations = flags.rules.load(vocabulary);
  const IssueCache issues = read_issue_cache(flags.cache);
  prepare_output_folder(flags.out);
  std::unique_ptr<Database> database = flags.history.open(/*may_create=*/!files.empty());
  if (!database) prepare_history(*(database = std::make_unique<Database>("")));
  import_reports(*database, files);

  History history(*database, flags.nights);
  const std::vector<Report> latest = history.latest_reports();
  Site site = collect_site(history, latest, flags.site);
  Audit audit{utc_date()};
  if (!expectations.rules.empty()) {
    KnownCases known_cases = audited_cases(flags.cases, latest);
    audit_rules(expectations,
                {known_cases, latest, issues, vocabulary, {}, &history, untried_cases(latest, /*is_waived=*/false)},
                audit);
  }
  site.rules = view_rules(expectations.rules, audit, latest, history.rules_first_seen());
  return write_site(site, installation.dashboard(), flags.out);
}

int dashboard(DashboardFlags flags) {
  if (flags.reports.empty() && flags.history.path.empty()) throw InputError("name some reports, or a --history");
  if (flags.nights < 2) throw InputError(formatted("--nights must be 2 or more, found {}", flags.nights));
  if (!(flags.site.stale_hours > 0))
    throw InputError(formatted("--stale-after must be above 0, found {}", flags.site.stale_hours));
  flags.site.accepted_losses = parse_acceptances(flags.accepted_losses);
  const FoundReports found = find_reports(flags.reports);
  for (const std::string& remark : found.remarks) print(printable(remark) + "\n", stderr);
  const std::string url = file_url(build_site(flags, found.files));
  print(flags.json ? formatted("{{\"url\": \"{}\"}}\n", url) : formatted("Dashboard: {}\n", url));
  return exit_ok;
}

}  // namespace

void show_run_in_dashboard(const Report& report, const RuleFlags& rules, std::FILE* stream) try {
  std::fflush(stdout);
  const DashboardFlags flags{.out = report.location / "dashboard", .rules = rules};
  print(formatted("Dashboard: {}\n", file_url(build_site(flags, {report_path(report.location)}))), stream);
} catch (const std::exception& error) {
  print(formatted("No dashboard: {}\n", error.what()), stderr);
}

Command dashboard_command() {
  const auto flags = std::make_shared<DashboardFlags>();
  return Command{
      "dashboard",
      "Write a static site that shows what changed, each lane, each case and each rule",
      {"attest dashboard last-night tonight --out site", "attest dashboard tonight --history history.db --out site"},
      {{"reports", &flags->reports, "REPORT|DIR", "Reports, or folders to search for them"},
       {"--out", &flags->out, "DIR", "Where the site goes", true},
       flags->history.option("Add the reports to this history, and show its nights too"),
       {"--nights", &flags->nights, "N", "How many of each lane's latest runs to show (default: 90)"},
       {"--expect-lane", &flags->site.expected_lanes, "NAME[/ARCH]",
        "A lane that is missing if it has never reported; repeatable"},
       {"--accept-losses", &flags->accepted_losses, "NAME[/ARCH]=DATE",
        "Stop showing the coverage that the lane lost up to that date; repeatable"},
       {"--stale-after", &flags->site.stale_hours, "HOURS",
        "How far a lane may lag behind the newest run (default: 18)"},
       {"--live", &flags->site.is_live, "", "Count that from now, so that a night with no report at all shows"},
       {"--title", &flags->site.title, "TEXT", "The site's name (default: attest)"}},
      [flags](const Invocation&) { return dashboard(*flags); }}
      .with(flags->rules.options())
      .with({{"--cases", &flags->cases, "SUITE|FILE|DIR", "As for `audit`"},
             {"--issue-cache", &flags->cache, "FILE", "As for `audit`"},
             json_option(flags->json)});
}

}  // namespace attest
