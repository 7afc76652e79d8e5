#include "cli/flags.h"

#include "base/format.h"
#include "expect/rule_file.h"
#include "history/schema.h"
#include "lanes/trust.h"
#include "results/coverage.h"
#include "results/json.h"
#include "results/lane_file.h"
#include "system/parallel.h"

namespace attest {

std::vector<Option> SelectionFlags::options() {
  return {{"cases", &sources, "SUITE|FILE|DIR|ID", "Shipped suites, case files, folders of them, or case ids"},
          {"--filter", &filter, "COND", "Only the cases for which the condition holds"},
          {"--shard", &shard, "I/N", "Only the I-th of N parts, counted from 1"}};
}

Selection SelectionFlags::selection(const std::string& fallback) const {
  return {sources.empty() ? Strings{fallback} : sources, filter, parse_shard(shard)};
}

std::vector<PlannedCase> SelectionFlags::plan(const std::string& fallback) const {
  return make_plan(selection(fallback), Installation().suites());
}

std::vector<PlannedCase> SelectionFlags::whole_plan() const { return SelectionFlags{sources, filter}.plan(); }

RunInfo SelectionFlags::describe(RunInfo run) const {
  const Shard part = parse_shard(shard);
  run.shard_index = part.index;
  run.shard_count = part.count;
  run.spot_check = !sources.empty() && std::ranges::all_of(sources, is_case_id);
  run.sources = selection("smoke").sources;
  std::erase_if(run.sources, is_case_id);
  return run;
}

std::vector<Option> RuleFlags::options() {
  return {{"--expectations", &expectations, "DIR|FILE|none",
           "The rules (default: ./expectations if it exists, else the shipped ones)"}};
}

Path RuleFlags::path() const {
  if (!expectations.empty()) return expectations == "none" ? "" : expectations;
  return are_shipped() ? Installation().expectations() : "expectations";
}

bool RuleFlags::are_shipped() const { return expectations.empty() && !is_directory(Path("expectations")); }

Expectations RuleFlags::load(const Vocabulary& vocabulary) const {
  return path().empty() ? Expectations() : load_expectations(path(), vocabulary);
}

std::vector<Option> ElsewhereFlags::options() {
  return {{"--as", &files, "LANE_FILE|REPORT", "Take the lanes' facts from there, and probe nothing here; repeatable"}};
}

std::vector<Report> ElsewhereFlags::read(const Vocabulary& vocabulary) const {
  std::vector<Report> reports;
  for (const std::string& file : files) reports.push_back(read_lanes(file, vocabulary));
  return reports;
}

std::vector<Option> BaselineFlags::options() {
  return {{"--baseline", &path, "REPORT", "Fail if cases that passed there have become unsupported or inconclusive"}};
}

std::optional<Report> BaselineFlags::read(const std::vector<Lane>& lanes, const Strings& ids) const {
  if (path.empty()) return std::nullopt;
  Report baseline = read_earlier_report(path);
  require_shared_pass(baseline, lanes, ids);
  return baseline;
}

Option HistoryFlags::option(const std::string& help) { return {"--history", &path, "FILE", help}; }

std::unique_ptr<Database> HistoryFlags::open_or_default() const {
  if (path == "none") return nullptr;
  return path.empty() && exists(Path(default_path)) ? HistoryFlags{default_path}.open() : open();
}

std::unique_ptr<Database> HistoryFlags::open(bool may_create) const {
  const Path file = path;
  if (file.empty()) return nullptr;
  if (is_directory(file))
    throw InputError(formatted("--history {} is a folder; expected a file such as history.db", path));
  if (!may_create && !exists(file))
    throw InputError(formatted("--history {}: no such file; `attest history add` makes one", path));
  std::error_code reported_on_opening;
  create_directories(file.parent_path(), reported_on_opening);
  auto database = std::make_unique<Database>(file);
  prepare_history(*database);
  return database;
}

std::vector<Option> PageFlags::options() {
  return {{"--all", &all, "", "Cut no list short"}, {"--markdown", &markdown, "", "Print Markdown"}, json_option(json)};
}

Option PageFlags::annotations_option() {
  return {"--annotations", &annotations, "", "Print annotations for GitHub Actions"};
}

Document::Style PageFlags::style() const {
  if (annotations && (json || markdown)) throw InputError("choose --annotations, --json or --markdown");
  if (json && markdown) throw InputError("choose --json or --markdown");
  return markdown ? Document::Style::markdown : Document::Style::text;
}

Option RepeatFlags::option() {
  return {"--repeat", &count, "N", "Run all the cases so many times, on the same workers"};
}

int RepeatFlags::rounds() const {
  if (count < 1 || count > 100'000) throw InputError(formatted("--repeat must be from 1 to 100000, found {}", count));
  return count;
}

Option BudgetFlags::option(const std::string& purpose) {
  return {"--budget", &seconds, "SECONDS",
          formatted("{}; then it gives its best answer so far (default: {})", purpose, seconds)};
}

Deadline BudgetFlags::start() const {
  if (!(seconds > 0)) throw InputError(formatted("--budget must be above 0, found {}", seconds));
  return Deadline(seconds);
}

std::vector<Option> RestoreFlags::options() {
  return {
      {"--backend", &lanes.backends, "[LANE=]B", "In place of what the report says to start for that lane; repeatable"},
      {"--trust", &trust, "", "Start whatever the report names"},
      {"--python", &lanes.python, "EXE", "In place of the run's interpreter"},
      {"--device", &lanes.device, "cpu|cuda[:N]", "In place of the run's device"}};
}

LaneSpec RestoreFlags::restore(const Report& report, const Lane& lane, const Backends& backends) const {
  return restore_vetted_lane(lane, lanes, replacement_backends(report.lanes, lanes.backends), backends, trust);
}

std::vector<Option> LaneFlags::machine_options() {
  return {
      {"--python", &lanes.python, "EXE", "The interpreter of lanes in Python (default: the backend's own, or python3)"},
      {"--device", &lanes.device, "cpu|cuda[:N]",
       "The device of lanes that run on either (default: cpu); without N, GPU lanes use every GPU"}};
}

std::vector<Option> LaneFlags::options() {
  std::vector<Option> all = machine_options();
  all.insert(
      all.begin(),
      {"--backend", &lanes.backends, "[NAME=]B",
       "A name from `attest backends`, python:FILE:FUNCTION or exec:COMMAND; repeatable (default: the CPU lanes)"});
  all.push_back({"--arrays", &lanes.arrays, "LIBRARY",
                 "Whose arrays a python: function takes: " + joined(array_libraries, ", ") + " (default: torch)"});
  all.push_back(
      {"--axes", &lanes.axes, "ORDER", "The order of their axes: bhsd (default), or bshd for tokens before heads"});
  all.push_back({"--profile", &lanes.profiles, "NAME|FILE",
                 "Variables and numerics flags for the lanes; repeat it for a lane of each"});
  all.push_back({"--precision", &lanes.precision, "CLASS",
                 "Allow every lane an extra rounding: " + joined(names_of<PrecisionClass>(), ", ")});
  all.push_back(
      {"--supports", &lanes.supports, "COND", "The cases that every lane accepts, in place of what probes find"});
  all.push_back({"--convention", &lanes.conventions, "NAME=VALUE",
                 "What every lane does at an edge, such as empty_rows=any; repeatable"});
  all.push_back(
      {"--forbid-fallback", &lanes.forbids_fallback, "", "Fail a python: call that runs torch's own attention"});
  all.push_back(
      {"--promise", &lanes.promises, "NAME", "Hold every lane's bits to it: " + joined(names_of<Promise>(), ", ")});
  all.push_back({"--wrap", &lanes.wrap, "COMMAND",
                 "Run each case under a tool, such as compute-sanitizer, and report what it finds"});
  all.push_back(
      {"--timeout", &timeout, "SECONDS", "Limit per kernel call, start-up and compilation excluded (default: 120)"});
  all.push_back({"--compile-timeout", &compile_timeout, "SECONDS", "Limit on a call's compilation (default: 1800)"});
  return all;
}

Strings LaneFlags::arguments() const {
  Strings arguments;
  const auto add = [&](const char* flag, const Strings& values) {
    for (const std::string& value : values) {
      if (!value.empty()) arguments.insert(arguments.end(), {flag, value});
    }
  };
  add("--backend", lanes.backends);
  add("--arrays", {lanes.arrays});
  add("--axes", {lanes.axes});
  add("--profile", lanes.profiles);
  add("--precision", lanes.precision);
  add("--python", {lanes.python});
  add("--device", {lanes.device == "cpu" ? "" : lanes.device});
  add("--supports", {lanes.supports});
  add("--convention", lanes.conventions);
  add("--promise", lanes.promises);
  if (lanes.forbids_fallback) arguments.emplace_back("--forbid-fallback");
  add("--wrap", {lanes.wrap});
  if (timeout != WorkerOptions().timeout) add("--timeout", {shortest(timeout)});
  if (compile_timeout != WorkerOptions().compile_timeout) add("--compile-timeout", {shortest(compile_timeout)});
  return arguments;
}

Option LaneFlags::jobs_option() {
  return {"--jobs", &jobs, "N", "Cases at a time, and the most workers of a lane (default: by the cores and GPUs)"};
}

RunOptions LaneFlags::run_options() const {
  if (!(timeout > 0)) throw InputError(formatted("--timeout must be above 0, found {}", timeout));
  if (jobs != automatic && (jobs < 1 || jobs > 256))
    throw InputError(formatted("--jobs must be from 1 to 256, found {}", jobs));
  if (!(compile_timeout > 0))
    throw InputError(formatted("--compile-timeout must be above 0, found {}", compile_timeout));
  return {.worker = {.timeout = timeout, .compile_timeout = compile_timeout},
          .jobs = jobs == automatic ? std::min(core_count(), 16) : jobs,
          .is_automatic = jobs == automatic};
}

Strings chosen_words(const Strings& lists, const Strings& valid, std::string_view kind) {
  Strings chosen;
  for (const std::string& word : split(joined(lists, ","), ',')) {
    chosen.push_back(lowercase(trimmed(word)));
    std::ranges::replace(chosen.back(), '-', '_');
    if (!contains(valid, chosen.back())) throw InputError(unknown_name(kind, word, valid));
  }
  return chosen;
}

}  // namespace attest
