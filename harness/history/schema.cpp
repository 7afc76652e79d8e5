#include "history/schema.h"

#include "base/format.h"

namespace attest {
namespace {

constexpr int64_t application_id = 0x61747374;  // "atst"

constexpr const char* tables = R"(
CREATE TABLE runs (           -- One lane's part of one report.
  id INTEGER PRIMARY KEY,
  lane TEXT NOT NULL,
  arch TEXT NOT NULL,
  started INTEGER NOT NULL,   -- Seconds since 1970.
  run_id TEXT NOT NULL,
  plan TEXT NOT NULL,
  outcomes TEXT NOT NULL,     -- A digest of what judging and triage leave as it is.
  complete INTEGER NOT NULL,
  report TEXT NOT NULL        -- JSON: the report with this lane and no results.
);
CREATE INDEX runs_by_lane ON runs (lane, arch, started);
CREATE TABLE cases (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE details (        -- Results that differ only in case, lane and share have one row here.
  id INTEGER PRIMARY KEY,
  outcome TEXT NOT NULL,
  verdict TEXT NOT NULL,
  cause TEXT NOT NULL,
  digest INTEGER NOT NULL,    -- Of `result`, which is too long to index.
  result TEXT NOT NULL        -- JSON, as in a report.
);
CREATE INDEX details_by_digest ON details (digest);
CREATE TABLE results (
  run INTEGER NOT NULL REFERENCES runs,
  "case" INTEGER NOT NULL REFERENCES cases,
  detail INTEGER NOT NULL REFERENCES details,
  share INTEGER,              -- The largest error, in millionths of its bound.
  PRIMARY KEY (run, "case")
) WITHOUT ROWID;
CREATE TABLE rules (id TEXT PRIMARY KEY, first_seen INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE imports (digest TEXT PRIMARY KEY, lane TEXT NOT NULL, started INTEGER NOT NULL) WITHOUT ROWID;
CREATE VIEW outcomes AS
  SELECT datetime(started, 'unixepoch') AS started, run_id, lane, arch, cases.name AS case_id, outcome, verdict, cause,
         share / 1e6 AS share
  FROM results JOIN runs ON runs.id = run JOIN cases ON cases.id = "case" JOIN details ON details.id = detail;
)";

int64_t number(const Database& database, const char* sql) { return database.prepare(sql).run().value_or(0); }
bool is_empty(const Database& database) { return number(database, "SELECT count(*) FROM sqlite_master") == 0; }

}  // namespace

void prepare_history(const Database& database) {
  if (is_empty(database)) {
    Transaction transaction(database, Transaction::Mode::write);
    // Another process may have been first.
    if (is_empty(database))
      database.execute(formatted("{} PRAGMA application_id = {}; PRAGMA user_version = {};", tables, application_id,
                                 history_version));
    transaction.commit();
  }
  const std::string name = database.path();
  const int64_t version = number(database, "PRAGMA user_version");
  if (number(database, "PRAGMA application_id") != application_id || version < 1)
    throw InputError(formatted("{}: this SQLite database is not a history of attest's", name));
  if (version > history_version) {
    throw InputError(formatted("{}: history version {} is newer than this attest, which reads version {}", name,
                               version, history_version));
  }
  database.execute("PRAGMA cache_size = -65536");
}

}  // namespace attest
