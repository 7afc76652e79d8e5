#include "history/store.h"

#include <sys/stat.h>

#include <unordered_map>

#include "base/date.h"
#include "base/format.h"
#include "history/schema.h"
#include "model/case_id.h"
#include "model/hash.h"
#include "results/json_fields.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr double max_share = 1e12;

int64_t start_of(const Report& report) {
  struct stat file{};
  if (report.run.started.empty() && stat(report.location.c_str(), &file) == 0) return file.st_mtime;
  if (const auto started = parse_timestamp(report.run.started)) return *started;
  throw InputError(formatted("{}: report.run.started: expected a time such as 2027-03-01T02:00:00Z, found '{}'",
                             report.location.string(), printable(report.run.started.substr(0, 80))));
}

// Without what differs from night to night for no reason, so that most results share their details.
std::string details_of(Result result) {
  if (!is_failure(result.outcome)) {
    if (!result.checks.empty()) result.checks = {{std::ranges::max(result.checks, {}, &TensorCheck::share).tensor}};
    result.gpu.reset();
    result.stderr_tail.clear();
  }
  result.case_id = result.lane = result.pass_key = "";
  result.seconds = 0;
  result.turn.reset();
  result.position.reset();
  result.digests.clear();
  for (Attempt& attempt : result.attempts) attempt.turn.reset();
  return dump(as_json(result));
}

std::string cause_of(const Result& result) {
  if (!is_failure(result.outcome)) return "";
  return result.is_flaky()                              ? name_of(Cause::flaky)
         : result.cause && result.cause != Cause::flaky ? name_of(*result.cause)
                                                        : "";
}

RunInfo part_of(RunInfo run, const std::string& lane) {
  const auto is_anothers = [&](const std::string& gap) { return !gap.starts_with(lane + " "); };
  std::erase_if(run.unmet_requirements, is_anothers);
  std::erase_if(run.lost_since_baseline, is_anothers);
  std::erase_if(run.shard_problems, [&](const ShardProblem& problem) { return !contains(problem.lanes, lane); });
  return run;
}

struct Row {
  const Result* result = nullptr;
  std::string details;
  std::optional<int64_t> share;
};

class Writer {
 public:
  Writer(const Database& database, const Report& report)
      : database_(database), report_(report), started_(start_of(report)) {}

  void store(const Lane& lane, Stored& stored) {
    const std::vector<Row> rows = rows_of(lane);
    const RunInfo run = part_of(report_.run, lane.name);
    const std::string header = dump(as_json(Report{run, {lane}}));
    uint64_t outcomes = hash_text(shortest(run.seconds)), everything = hash_text(header);
    bool is_complete = run.interrupted.empty() && run.shard_problems.empty();
    for (const Row& row : rows) {
      const uint64_t id = hash_text(row.result->case_id);
      outcomes += mix(id ^ hash_of({static_cast<int64_t>(row.result->outcome), row.share.value_or(-1)}));
      everything += mix(id ^ hash_text(row.details) ^ mix(row.share.value_or(-1)));
      is_complete = is_complete && row.result->outcome != Outcome::not_run;
    }
    const std::string digest = formatted("{:016x}", everything), same = formatted("{:016x}", outcomes);
    if (database_.prepare("SELECT 1 FROM imports WHERE digest = ?").with(digest).run()) {
      ++stored.known;
      return;
    }
    database_.prepare("INSERT INTO imports VALUES (?, ?, ?)").with(digest, lane.name, started_).run();
    ++(remove_earlier_forms(lane, same, is_complete) ? stored.replaced : stored.added);
    database_.prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")
        .with(lane.name, lane.facts.arch, started_, run.id, run.plan, same, is_complete, header)
        .run();
    insert(database_.last_row(), rows);
  }

 private:
  std::vector<Row> rows_of(const Lane& lane) const {
    std::vector<Row> rows;
    for (const Result& result : report_.results) {
      if (result.lane == lane.name) rows.push_back({&result});
    }
    parallel_for(rows.size(), core_count(), [&](size_t i, size_t) {
      const Result& result = *rows[i].result;
      rows[i].details = details_of(result);
      if (!result.checks.empty()) rows[i].share = std::llround(std::min(result.share(), max_share) * share_unit);
    });
    return rows;
  }

  // Left in place, a part of this run would pass for the night before, and hide what changed since then.
  bool remove_earlier_forms(const Lane& lane, const std::string& outcomes, bool is_complete) {
    Statement find = database_.prepare(
        "SELECT id FROM runs WHERE lane = ?1 AND arch = ?2 AND plan = ?3 AND (started = ?4 AND outcomes = ?5 OR "
        "?6 AND NOT complete AND run_id = ?7 AND (started = ?4 OR run_id != '' AND abs(started - ?4) < ?8))");
    bool found = false;
    while (const auto earlier = find.with(lane.name, lane.facts.arch, report_.run.plan, started_, outcomes, is_complete,
                                          report_.run.id, night_seconds)
                                    .run()) {
      database_.prepare("DELETE FROM results WHERE run = ?").with(earlier).run();
      database_.prepare("DELETE FROM runs WHERE id = ?").with(earlier).run();
      found = true;
    }
    return found;
  }

  void insert(int64_t run, const std::vector<Row>& rows) {
    std::vector<std::pair<int64_t, const Row*>> sorted;
    sorted.reserve(rows.size());
    for (const Row& row : rows) sorted.emplace_back(case_number(*row.result), &row);
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted, {}, [](const auto& entry) { return entry.first; });
        twice != sorted.end()) {
      const Result& result = *twice->second->result;
      throw InputError(
          printable(formatted("{}: {} has two results on {}", report_.location.string(), result.case_id, result.lane)));
    }
    Statement add = database_.prepare("INSERT INTO results VALUES (?, ?, ?, ?)");
    for (const auto& [number, row] : sorted) add.with(run, number, detail_number(*row), row->share).run();
  }

  int64_t case_number(const Result& result) {
    if (const auto known = find_case_.with(result.case_id).run()) return *known;
    if (!result.is_test()) parse_case_id(result.case_id);  // Once stored, a bad id would stop every dashboard.
    add_case_.with(result.case_id).run();
    return database_.last_row();
  }

  int64_t detail_number(const Row& row) {
    int64_t& number = details_[row.details];
    if (number != 0) return number;
    const Result& result = *row.result;
    if (!result.rule.empty()) note_rule_.with(result.rule, started_).run();
    const auto digest = static_cast<int64_t>(hash_text(row.details));
    if (const auto known = find_detail_.with(digest, row.details).run()) return number = *known;
    add_detail_.with(name_of(result.outcome), name_of(result.verdict), cause_of(result), digest, row.details).run();
    return number = database_.last_row();
  }

  const Database& database_;
  const Report& report_;
  int64_t started_;
  std::unordered_map<std::string, int64_t> details_;
  Statement find_case_ = database_.prepare("SELECT id FROM cases WHERE name = ?");
  Statement add_case_ = database_.prepare("INSERT INTO cases VALUES (NULL, ?)");
  Statement find_detail_ = database_.prepare("SELECT id FROM details WHERE digest = ? AND result = ?");
  Statement add_detail_ = database_.prepare("INSERT INTO details VALUES (NULL, ?, ?, ?, ?, ?)");
  Statement note_rule_ = database_.prepare(
      "INSERT INTO rules VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET first_seen = min(first_seen, ?2)");
};

}  // namespace

void store_report(const Database& database, const Report& report, Stored& stored) {
  Transaction transaction(database, Transaction::Mode::write);
  Writer writer(database, report);
  for (const Lane& lane : report.lanes) writer.store(lane, stored);
  transaction.commit();
}

size_t forget_runs(const Database& database, int64_t before, const std::string& lane, const std::string& arch) {
  const std::string chosen = "started < ?1 AND ?2 IN ('', lane) AND ?3 IN ('', arch)";
  const auto run = [&](const std::string& sql) { return database.prepare(sql.c_str()).with(before, lane, arch).run(); };
  Transaction transaction(database, Transaction::Mode::write);
  const size_t count = run("SELECT count(*) FROM runs WHERE " + chosen).value_or(0);
  if (count == 0) return 0;
  run("DELETE FROM results WHERE run IN (SELECT id FROM runs WHERE " + chosen + ")");
  run("DELETE FROM imports WHERE (lane, started) IN (SELECT lane, started FROM runs WHERE " + chosen + ")");
  run("DELETE FROM runs WHERE " + chosen);
  database.execute(
      "DELETE FROM details WHERE id NOT IN (SELECT DISTINCT detail FROM results);"
      "DELETE FROM cases WHERE id NOT IN (SELECT DISTINCT \"case\" FROM results)");
  transaction.commit();
  return count;
}

}  // namespace attest
