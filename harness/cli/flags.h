#pragma once

#include <climits>

#include "cli/command.h"
#include "history/sqlite.h"
#include "render/document.h"
#include "results/report.h"
#include "run/runner.h"

// The groups of flags that several commands share.
namespace attest {

struct SelectionFlags {
  Strings sources;
  std::string filter;
  std::string shard = "1/1";

  std::vector<Option> options();
  /// With no source, the suite `fallback`.
  Selection selection(const std::string& fallback) const;
  std::vector<PlannedCase> plan(const std::string& fallback = "smoke") const;
  /// The cases of all shards.
  std::vector<PlannedCase> whole_plan() const;
  /// `run`, with what it records of the selection.
  RunInfo describe(RunInfo run) const;
};

struct RuleFlags {
  std::string expectations;

  std::vector<Option> options();
  /// Empty for `none`.
  Path path() const;
  bool are_shipped() const;
  Expectations load(const Vocabulary& vocabulary) const;
};

/// --as
struct ElsewhereFlags {
  Strings files;

  std::vector<Option> options();
  std::vector<Report> read(const Vocabulary& vocabulary) const;
};

struct BaselineFlags {
  std::string path;

  std::vector<Option> options();
  /// The lanes and the case ids are those that will be compared with it.
  std::optional<Report> read(const std::vector<Lane>& lanes, const Strings& ids) const;
};

struct HistoryFlags {
  static constexpr const char* default_path = "attest-history.db";
  std::string path;

  Option option(const std::string& help);
  /// As open(), but without the flag it is the default history, if there is one. Null for `none`.
  std::unique_ptr<Database> open_or_default() const;
  /// Null without the flag. Throws InputError if the file does not exist, unless it may be made.
  std::unique_ptr<Database> open(bool may_create = false) const;
};

/// How to print a page of findings.
struct PageFlags {
  bool json = false;
  bool markdown = false;
  bool all = false;
  bool annotations = false;

  std::vector<Option> options();
  Option annotations_option();
  Document::Style style() const;
};

struct RepeatFlags {
  int count = 1;

  Option option();
  int rounds() const;
};

struct BudgetFlags {
  double seconds = 300;

  Option option(const std::string& purpose);
  Deadline start() const;
};

struct LaneFlags {
  LaneOptions lanes;
  double timeout = WorkerOptions().timeout;
  double compile_timeout = WorkerOptions().compile_timeout;
  static constexpr int automatic = INT_MIN;
  int jobs = automatic;
  /// --python and --device.
  std::vector<Option> machine_options();
  /// Those, and the others that make lanes.
  std::vector<Option> options();
  /// The words that give options() their present values.
  Strings arguments() const;
  Option jobs_option();
  RunOptions run_options() const;
};

/// How to start a report's lane again.
struct RestoreFlags {
  LaneOptions lanes{.python = "", .device = ""};
  bool trust = false;

  std::vector<Option> options();
  /// Throws InputError, also if the lane would start something foreign.
  LaneSpec restore(const Report& report, const Lane& lane, const Backends& backends) const;
};

/// The words of a flag that may be repeated or list several with commas. Throws InputError for one that is not valid.
Strings chosen_words(const Strings& lists, const Strings& valid, std::string_view kind);

}  // namespace attest
