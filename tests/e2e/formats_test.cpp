// What users stored with version 1 of each format opens whole.
#include "base/encoding.h"
#include "parity/golden.h"
#include "results/json.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Formats : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    std::filesystem::copy(source_path("tests/formats/v1"), folder);
  }

  const std::vector<Outcome> stored = {Outcome::pass,     Outcome::pass,    Outcome::pass,
                                       Outcome::pass,     Outcome::pass,    Outcome::mismatch,
                                       Outcome::mismatch, Outcome::skipped, Outcome::unsupported};
  const std::string counts = "5 passed, 1 FAILED, 1 known, 1 skipped, 1 unsupported";
  const std::string known_case = "sdpa:head_dim=4,kv_len=2,q_len=2,seed=18";
};

TEST_F(Formats, CasesRulesAndAProfileGiveTheStoredReportAgain) {
  expect_status(1,
                "attest run cases.yaml --backend 'k=exec:python3 nightly_worker.py slow' --expectations "
                "expectations.yaml --profile profile.yaml");
  const Report now = report(), then = report("report.json");
  ASSERT_EQ(outcomes(), stored);
  for (size_t i = 0; i < stored.size(); ++i) {
    const Result &a = now.results[i], &b = then.results.at(i);
    EXPECT_EQ(std::tie(a.case_id, a.name, a.outcome, a.verdict, a.rule, a.issue),
              std::tie(b.case_id, b.name, b.outcome, b.verdict, b.rule, b.issue));
  }
  EXPECT_EQ(now.lanes.at(0).env.at("NIGHT"), "3");
  EXPECT_TRUE(mentions(expect_status(1,
                                     "attest run cases.yaml --filter 'dtype == f32 and seed == 0' --backend "
                                     "'exec:python3 nightly_worker.py slow' --expectations expectations.yaml"),
                       {"doubles"}));
}

TEST_F(Formats, AReportLosesNoValue) {
  write("again.json", to_json(report("report.json")));
  write("compare.py", R"(import json
def holds(new, old):
    if isinstance(old, dict): return all(holds(new[key], old[key]) for key in old)
    if isinstance(old, list): return len(new) == len(old) and all(map(holds, new, old))
    return new == old
assert holds(json.load(open("again.json")), json.load(open("report.json")))
)");
  expect_status(0, "python3 compare.py");
  EXPECT_EQ(outcomes("report.json"), stored);
}

TEST_F(Formats, AJournalResumesWithoutACallHoweverItWasSaved) {
  for (const std::string& like : {std::string("\n"), std::string("\xff\xfe\r\0\n\0", 6)}) {
    write("attest-out/journal.jsonl", encode_like(read("journal.jsonl"), like));
    for (int round = 0; round < 2; ++round)
      EXPECT_TRUE(mentions(expect_status(1, "attest run --resume --trust"), {counts}));
    EXPECT_EQ(outcomes(), stored);
  }
  EXPECT_FALSE(exists(folder / "calls"));
  EXPECT_TRUE(mentions(expect_status(2, "attest run --resume --trust --wrap env"), {"another --supports or --wrap"}));
}

TEST_F(Formats, AGoldenFileKeepsItsDigests) {
  const Golden golden = read_golden(folder / "golden.json");
  EXPECT_EQ(golden.lanes.at(0).digests.size(), 5);
  EXPECT_EQ(*golden.digests_of({.name = "k", .facts = {"other", "seeded"}},
                               "sdpa:causal=top_left,head_dim=4,kv_len=5,q_heads=4,q_len=3"),
            (TextMap{{"out", "c8e66cdc6df4e4fc"}}));
}

TEST_F(Formats, AHistoryKeepsItsResultsAndTakesMore) {
  EXPECT_TRUE(mentions(expect_status(0, "attest history show --history history.db " + known_case), {"known", "first"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest history add report.json --history history.db"), {"had 1 already"}));
  expect_status(0, "sed -i 's/2026-12-26T/2026-12-25T/; s/\"first\"/\"other\"/g' report.json");
  EXPECT_TRUE(mentions(expect_status(0, "attest history add report.json --history history.db"), {"added 1"}));
}

TEST_F(Formats, ALaneFileStandsInForItsMachine) {
  EXPECT_TRUE(
      mentions(expect_status(0, "attest explain --as lanes.yaml --expectations expectations.yaml " + known_case),
               {"generated/data#1"}));
}

TEST_F(Formats, ANewerVersionSaysSo) {
  expect_status(
      0, R"(sed -i -E '1,2s/(version"?: ?)1/\12/' *.yaml *.json* && mkdir attest-out && mv journal.jsonl attest-out)"
         R"( && python3 -c 'import sqlite3; sqlite3.connect("history.db").execute("PRAGMA user_version = 2")')");
  for (const std::string command : {"list cases.yaml", "audit --expectations expectations.yaml",
                                    "run --profile profile.yaml", "audit --as lanes.yaml", "summary report.json",
                                    "run --resume", "parity --golden golden.json", "history show --history history.db"})
    EXPECT_TRUE(mentions(expect_status(2, "attest " + command), {"version 2 is newer than this attest"}));
}

}  // namespace
}  // namespace attest
