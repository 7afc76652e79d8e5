#include <random>

#include "base/format.h"
#include "history/sqlite.h"
#include "results/json.h"
#include "support/sandbox.h"
#include "support/simulated.h"

namespace attest {
namespace {

class Histories : public Sandbox {
 protected:
  /// Each case has a letter for each night: F fails, . passes. Its seed is its place from 1.
  void write_nights(const Strings& records) const {
    Strings ids;
    for (size_t i = 0; i < records.size(); ++i) ids.push_back(formatted("sdpa:seed={}", i + 1));
    for (int night = 0; night < std::ssize(records[0]); ++night) {
      Report report = simulate(ids, {lane}, [&](const Case& c, auto&) {
        return records[c.seed - 1][night] == 'F' ? Outcome::mismatch : Outcome::pass;
      });
      report.run.started = simulated_night(night);
      for (Result& result : report.results)
        result.checks = {{"out", is_failure(result.outcome) ? 3 : 0.1 + 0.02 * night}};
      write(formatted("nights/{:02}/report.json", night), to_json(report));
    }
  }

  int64_t count(const char* sql) const {
    return Database(folder / "attest-history.db").prepare(sql).run().value_or(-1);
  }

  const Lane lane = simulated_lane("cuda", "sm90", true);
};

TEST_F(Histories, SaysWhenACaseFirstFailedHowItFlipsAndHowItsErrorMoves) {
  write_nights({"..F..F...FFF", "............"});
  expect_status(0, "attest history add nights/1* && attest history add nights/0*");
  EXPECT_TRUE(mentions(expect_status(0, "attest history show sdpa:seed=1,batch=1"),
                       {"It failed in 5 of 12 runs, with 5 flips", "It first failed on 2026-01-03.",
                        "failing since 2026-01-10.", "It last passed on 2026-01-09."}));
  EXPECT_TRUE(mentions(expect_status(0, "attest history show"),
                       {"Flaky\n  sdpa:seed=1", "Drifting\n  sdpa:seed=2", "from 12% to 30% of the bound"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest history show sdpa:seed=1 --json"),
                       {"\"flips\": 5", "\"first_failure\": \"2026-01-03T02:00:00Z\""}));
  EXPECT_EQ(count("SELECT count(*) FROM outcomes WHERE case_id = 'sdpa:seed=1' AND outcome = 'mismatch' AND share = 3"),
            5);
  EXPECT_TRUE(
      mentions(expect_status(2, "attest history show \"x'; DROP TABLE runs; --\""), {"has no case or test x';"}));
  EXPECT_EQ(expect_status(0, "attest history forget --before 2026-01-05 --lane sm90"), "Forgot 4 runs.\n");
  EXPECT_TRUE(mentions(expect_status(0, "attest history show sdpa:seed=1"), {"It failed in 4 of 8 runs"}));
}

TEST_F(Histories, ImportingTwiceChangesNothing) {
  write_nights({"F.", ".F"});
  EXPECT_TRUE(mentions(expect_status(0, "attest history add nights"), {"added 2, replaced 0, and had 0"}));
  const std::string bytes = read_bytes(folder / "attest-history.db");
  expect_status(0, "python3 -m json.tool nights/00/report.json > copy.json");
  EXPECT_TRUE(mentions(expect_status(0, "attest history add nights copy.json"), {"added 0, replaced 0, and had 3"}));
  EXPECT_EQ(read_bytes(folder / "attest-history.db"), bytes);
  // Judged again, it is still one run, and its older form does not come back.
  write("r.yaml", "version: 1\nrules: [{id: r, when: seed == 1, expect: mismatch, issue: generated/data#1}]");
  EXPECT_TRUE(mentions(
      expect_status(0, "attest judge nights/00 --expectations r.yaml --out again && attest history add again nights"),
      {"added 0, replaced 1, and had 2"}));
  EXPECT_EQ(count("SELECT count(*) FROM outcomes WHERE verdict = 'known'"), 1);
  EXPECT_EQ(count("SELECT count(*) FROM outcomes"), 4);
}

TEST_F(Histories, ShardsCountAsOneRunHoweverTheyCome) {
  for (int i = 1; i <= 3; ++i)
    expect_status(
        0,
        formatted("attest run smoke --filter 'q_len < 8' --backend torch-cpu-math --run-id 7 --shard {0}/3 --out s/{0}",
                  i));
  const std::string runs = "attest history show --json | grep '\"runs\"'";
  for (const char* imports : {"s", "s/1 && attest history add s/3 && attest history add s/2",
                              "s/1 s/2 && attest history add s", "s/merged s", "s s/2"}) {
    expect_status(0, "rm -rf attest-history.db s/merged");
    if (contains(imports, "merged")) expect_status(0, "attest merge s --out s/merged");
    expect_status(0, std::string("attest history add ") + imports);
    EXPECT_EQ(trimmed(expect_status(0, runs)), "\"runs\": 1,") << imports;
    EXPECT_EQ(count("SELECT count(*) FROM outcomes"),
              report("s/1").results.size() + report("s/2").results.size() + report("s/3").results.size());
  }
}

TEST_F(Histories, NeitherAnOldReportNorASpotCheckHidesAFailure) {
  write_nights({"..F", "..."});
  Report spot = simulate({"sdpa:seed=2"}, {lane}, [](auto&, auto&) { return Outcome::pass; });
  spot.run = {.started = simulated_night(3), .spot_check = true};
  write("nights/spot/report.json", to_json(spot));
  write("expectations/r.yaml",
        "version: 1\nrules: [{id: r, when: seed == 1, expect: mismatch, issue: generated/data#1}]");
  EXPECT_TRUE(mentions(expect_status(0, "attest history add nights && attest history show"),
                       {"Failing under no rule\n  sdpa:seed=1"}));
  EXPECT_TRUE(
      mentions(expect_status(0, "attest expect prune nights/00 --history attest-history.db"), {"nothing to prune"}));
  expect_status(2, "attest history forget --before 2999-01-01");
  if (!exists(build_path("share/attest/dashboard/index.html"))) GTEST_SKIP() << "the dashboard's page is not built";
  const std::string status =
      " --history attest-history.db --out site >/dev/null && grep -o 'status[^,]*' site/*/index.js";
  EXPECT_TRUE(mentions(expect_status(0, "attest dashboard" + status), {"failing"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest dashboard --live" + status), {"stale"}));
}

TEST_F(Histories, AKilledImportLosesNothing) {
  write_nights(Strings(4000, "..F..F"));
  expect_status(0, "attest history add nights/00 && cp attest-history.db before.db");
  const auto start = std::chrono::steady_clock::now();
  expect_status(0, "attest history add nights");
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const std::string show = "attest history show sdpa:seed=4000", whole = expect_status(0, show);
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  int in_a_transaction = 0;
  for (int tries = 0; in_a_transaction < (runs_heavy_tests() ? 20 : 3) && tries < 300; ++tries) {
    shell(formatted("cp before.db attest-history.db; timeout -s KILL {:.4f} attest history add nights",
                    std::uniform_real_distribution(0.001, seconds)(random)));
    in_a_transaction += exists(folder / "attest-history.db-journal");
    ASSERT_TRUE(mentions(expect_status(0, show), {"2026-01-01T02:00:00Z"}));
    ASSERT_EQ(count("SELECT count(*) FROM results"), 4000 * count("SELECT count(*) FROM runs"));
    ASSERT_EQ(expect_status(0, "attest history add nights >/dev/null && " + show), whole);
  }
  EXPECT_GE(in_a_transaction, 3);
}

TEST_F(Histories, WritersTakeTurns) {
  write_nights(Strings(500, "........"));
  expect_status(0, "ls -d nights/* nights/* | xargs -P 8 -n 1 attest history add");
  EXPECT_EQ(count("SELECT count(*) FROM runs"), 8);
}

TEST_F(Histories, RefusesWhatIsNotItsOwnAndLeavesItAlone) {
  write_nights({"."});
  Database(folder / "other.db").execute("CREATE TABLE runs (mine)");
  expect_status(0, "attest history add nights --history newer.db");
  Database(folder / "newer.db").execute("PRAGMA user_version = 2");
  const std::pair<std::string, std::string> files[] = {{"other.db", "is not a history of attest's"},
                                                       {"newer.db", "history version 2 is newer"},
                                                       {"bad.py", "expected a history that attest made"}};
  for (const auto& [file, reason] : files) {
    const std::string bytes = read_bytes(folder / file);
    EXPECT_TRUE(mentions(expect_status(2, "attest history add nights --history " + file), {file, reason}));
    EXPECT_EQ(read_bytes(folder / file), bytes);
  }
  EXPECT_TRUE(mentions(expect_status(2, "attest history show --history typo.db"), {"typo.db: no such file"}));
  EXPECT_TRUE(mentions(
      expect_status(2, "sed 's/2026-01-01T/1.1.2026 /' nights/00/report.json > r.json; attest history add r.json"),
      {"r.json: report.run.started: expected a time"}));
  expect_status(2, "sed 's/seed=1/sead=1/' nights/00/report.json > r.json; attest history add r.json");
  EXPECT_EQ(count("SELECT count(*) FROM runs"), 0);
}

TEST_F(Histories, AuditTellsStaleRulesFromFlakyOnes) {
  write_nights({"FFFFFFFFFFFF....", "F..F....F..F....", "F..F....F..F....", "F.F.............", "................",
                "..F.............", "........F.......", "...........F...."});
  write("expectations/r.yaml", R"(version: 1
rules:
  - {id: fixed, when: seed == 1, expect: mismatch, issue: generated/data#1}
  - {id: unmarked, when: seed == 2, expect: mismatch, issue: generated/data#1}
  - {id: marked, when: seed == 3, expect: mismatch, sometimes: true, issue: generated/data#1}
  - {id: cured, when: seed == 4, expect: mismatch, sometimes: true, issue: generated/data#1}
  - {id: elsewhere, when: seed == 5, expect: mismatch, sometimes: true, issue: generated/data#1}
  - {id: wandering, when: seed >= 6, expect: mismatch, issue: generated/data#1}
)");
  const auto findings = [&](const std::string& flags) {
    return expect_status(0, "attest audit --cases sdpa --json " + flags +
                                " | python3 -c \"import json, sys; [print(f['rule'], f['kind'], f['gates'], end=', ') "
                                "for f in json.load(sys.stdin)['findings'] if f['kind'] != 'unbounded']\"");
  };
  EXPECT_EQ(findings("nights/15"),
            "fixed stale True, unmarked stale True, marked stale False, cured stale False, elsewhere stale False, "
            "wandering stale True, ");
  expect_status(0, "attest history add nights --history h.db");
  const std::string informed =
      "fixed stale True, unmarked flaky True, cured stale True, elsewhere stale False, wandering flaky True, ";
  EXPECT_EQ(findings("nights/15 --history h.db"), informed);
  EXPECT_EQ(findings("--history h.db"), informed);
  EXPECT_TRUE(mentions(expect_status(0, "attest expect prune nights/15 --history h.db --sometimes"),
                       {"Removed fixed", "Kept unmarked", "Removed cured", "Kept wandering"}));
  EXPECT_TRUE(mentions(read("expectations/r.yaml"), {"id: marked"}));
}

}  // namespace
}  // namespace attest
