#pragma once

#include "audit/audit.h"
#include "results/diff.h"

// What the site shows, as plain values; reports/dashboard/src/model.ts mirrors it. A `lane` is an index into
// Site::lanes, and a `row` one into Site::ids. A `strip` is cells as cells.h writes them.
namespace attest {

struct NightView {
  std::string started;
  std::string id;
  double seconds = 0;
  std::map<std::string, size_t> counts;  ///< By the code of a cell.
  std::optional<double> top_share;       ///< Of the passes.
};

/// Coverage that a lane had on an earlier night, and lacks now.
struct Loss {
  std::string since;  ///< The date of the first run without it.
  std::string text;
  std::string example;  ///< A case id, unless the loss is the whole lane's.
};

struct LaneView {
  enum class Status { missing, stale, failing, incomplete, reduced, ok };

  std::string name;
  std::string arch;
  std::string description;
  std::string device;
  bool simulated = false;
  Status status = Status::missing;
  Strings problems;
  Strings differences;  ///< From the night before.
  Strings command;      ///< What comes before and after a case id in the command that reruns it.
  std::vector<NightView> nights;
  std::vector<Loss> losses;
  std::string smoke_command;  ///< It shows whether the lane starts.
};
constexpr auto enum_names(LaneView::Status) {
  return name_list("missing", "stale", "failing", "incomplete", "reduced", "ok");
}

/// A lane's latest results with one kind of trigger.
struct TriggerCounts {
  size_t passed = 0;
  size_t known = 0;
  size_t failed = 0;
  size_t untested = 0;
};

struct RefusalView {
  std::string reason;
  std::string example;
  size_t count = 0;
};

struct ConventionView {
  std::string name;
  std::string value;
  std::string edge;
};

/// What a lane's latest night asked of it.
struct LaneScope {
  Strings notes;
  Domain domain;
  std::vector<ConventionView> conventions;
  std::vector<PrecisionClass> precision;
  Strings promises;
  std::vector<TriggerCounts> triggers;  ///< As Site::triggers. Empty for another runner's tests.
  std::vector<RefusalView> refusals;    ///< The commonest first.
};

struct TriggerView {
  std::string name;
  std::vector<size_t> rows;
};

/// A change's cases on one lane.
struct ChangePart {
  size_t lane = 0;
  std::string condition;
  Strings details;
  std::string command;
  Strings cases;  ///< The first is the example.
  size_t count = 0;
};

/// Changes that seem to have one cause.
struct Change {
  Shift kind{};
  std::string title;
  std::string rule;
  std::string issue;
  std::vector<ChangePart> parts;
  bool is_first_run = false;  ///< Its cases fail, and have no earlier result on their lane.

  size_t count() const {
    size_t sum = 0;
    for (const ChangePart& part : parts) sum += part.count;
    return sum;
  }
};

/// A case on a lane that is flaky, depends on order, or drifts.
struct Unstable {
  size_t lane = 0;
  std::string id;
  std::string note;
  std::string strip;
  double rank = 0;  ///< The highest is listed first.
};

/// The first of many.
template <class Item>
struct Listing {
  std::vector<Item> items;
  size_t total = 0;
};

struct RuleView {
  RuleSummary summary;
  std::string since;    ///< The earliest date on which it is known to have stood.
  size_t hidden = 0;    ///< The latest results that it made `known`.
  bool audited = true;  ///< If not, only results name it.
  Findings findings;
};

struct SequenceView {
  int64_t index = 0;
  int64_t queries = 0;
  int64_t keys = 0;
};

/// The sequences of a serving step that fails: those with wrong rows, and as many others as there is room for.
struct StepView {
  std::vector<SequenceView> sequences;
  int64_t count = 0;
  int64_t page_size = 0;
  int64_t shared_prefix = 0;
};

/// What there is to say of a case on a lane beyond its cells.
struct CaseNote {
  size_t row = 0;
  size_t lane = 0;
  Strings trend;
  std::optional<size_t> night;   ///< That of `result`: the latest, unless only an earlier one failed.
  std::optional<size_t> result;  ///< An index into its chunk's.
  std::string command;
  std::string cause;
  std::optional<StepView> step;
};

/// All nights of `chunk_rows` cases.
struct Chunk {
  Strings strips;  ///< By lane; in each, case after case.
  std::vector<CaseNote> notes;
  std::vector<Result> results;
};
constexpr size_t chunk_rows = 256;

struct ParameterView {
  std::string name;
  Strings values;           ///< In their natural order.
  std::vector<int> by_row;  ///< Indices into those, or one of the two below.
  int off = -1;             ///< The index of the value that turns it off, such as a softcap of 0.

  static constexpr int no_case = -1;  ///< Another runner's test.
  static constexpr int not_used = -2;
};

struct RuleRows {
  std::string rule;
  std::vector<size_t> rows;
};

/// A lane's latest night.
struct LatestView {
  std::string strip;  ///< One cell for each row.
  std::vector<RuleRows> rules;
};

struct Site {
  std::string title;
  double stale_hours = 0;
  std::vector<LaneView> lanes;
  std::vector<LaneScope> scopes;                       ///< By lane.
  std::map<std::string, std::vector<Change>> changes;  ///< By kind, the largest first.
  std::vector<TriggerView> triggers;
  Strings ids;
  std::vector<ParameterView> parameters;
  std::vector<LatestView> latest;  ///< By lane.
  std::vector<Chunk> chunks;
  Listing<Unstable> flaky;
  Listing<Unstable> order_dependent;
  Listing<Unstable> drifting;
  std::vector<RuleView> rules;
};

}  // namespace attest
