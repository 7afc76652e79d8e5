#include "base/format.h"
#include "expect/rule_file.h"
#include "lanes/backends.h"
#include "render/report_files.h"
#include "support/moody.h"
#include "support/simulated.h"

namespace attest {
namespace {

using RuleLimits = MoodyKernel;

TEST_F(RuleLimits, ARuleForASmallErrorExcusesNothingWorse) {
  run(1, "slightly");
  EXPECT_TRUE(mentions(expect_status(0, "attest expect add attest-out --issue KERN-1"),
                       {"signature: ", "max_error: ", "cases: 6"}));
  run(0, "slightly");
  for (const char* mood : {"zeros", "huge", "shape", "nan"}) EXPECT_TRUE(mentions(run(1, mood), {"6 FAILED"})) << mood;
}

TEST_F(RuleLimits, ARuleForOneErrorExcusesNoOther) {
  run(1, "no_tile");
  expect_status(0, "attest expect add attest-out --issue KERN-1");
  run(0, "no_tile");
  EXPECT_TRUE(mentions(run(1, "bad_access"), {"6 FAILED", "needs the signature"}));
}

TEST_F(RuleLimits, WhatHasNoSizeIsExcusedOnlyByName) {
  for (const char* known : {"zeros", "shape", "nan"}) {
    run(1, known);
    expect_status(0, "attest expect add attest-out --issue KERN-1");
    for (const std::string mood : {"zeros", "shape", "nan", "huge"}) run(mood == known ? 0 : 1, mood);
    expect_status(0, "rm -r expectations");
  }
}

TEST_F(RuleLimits, AuditSaysWhatARuleLacks) {
  write("expectations/r.yaml",
        "version: 1\nrules:\n- {id: values, when: seed <= 6, expect: mismatch, issue: KERN-1}\n"
        "- {id: errors, when: seed == 77, expect: error, issue: KERN-1}\n");
  run(0, "slightly");
  EXPECT_TRUE(mentions(shell("attest audit attest-out --cases c.yaml").output,
                       {"unbounded (2)", "Without max_error", "max_error: ", "Without signature"}));
}

TEST_F(RuleLimits, EachShippedRuleHasItsLimitsAndAVersion) {
  EXPECT_FALSE(contains(shell("attest audit --cases smoke --all").output, "unbounded"));
  for (const Rule& rule : load_expectations(source_path("expectations"), Backends().vocabulary()).rules) {
    const auto is_a_version = [](const std::string& fact) { return fact.starts_with("version."); };
    EXPECT_TRUE(std::ranges::any_of(rule.facts(), is_a_version)) << rule.id;
  }
}

TEST_F(RuleLimits, RulesThatAreAddedAtOnceAreAllKept) {
  run(1, "slightly");
  expect_status(
      0, "for n in 1 2 3 4 5 6; do attest expect add attest-out --filter \"seed == $n\" --issue KERN-$n & done; wait");
  EXPECT_TRUE(mentions(run(0, "slightly"), {"6 known"}));
}

TEST_F(RuleLimits, OnePassingCaseOfSixPrunesNothing) {
  const auto prunes = [&](const std::string& cases, const std::string& flags = "") {
    run(1, "", cases);
    return contains(expect_status(0, "attest expect prune attest-out --dry-run " + flags), "Removed");
  };
  const std::string one = "sdpa:head_dim=4,kv_len=2,q_len=2,seed=1";
  run(1, "slightly");
  expect_status(0, "attest expect add attest-out --issue KERN-1");
  // First with the count that `expect add` writes, and then without.
  for (int round = 0; round < 2; ++round) {
    EXPECT_FALSE(prunes("c.yaml --filter 'seed == 1'"));
    EXPECT_FALSE(prunes(one));
    EXPECT_TRUE(prunes(one, "--partial"));
    EXPECT_TRUE(prunes("c.yaml"));
    expect_status(0, "sed -i /cases:/d expectations/*.yaml");
  }
}

TEST_F(RuleLimits, OneLuckyNightPrunesNothingBesideTheDefaultHistory) {
  write("expectations/r.yaml", "version: 1\nrules:\n- {id: r, when: seed <= 6, expect: mismatch, issue: KERN-1}\n");
  for (int night = 1; night <= 6; ++night) {
    const bool is_lucky = night % 2 == 0;
    run(is_lucky ? 1 : 0, is_lucky ? "" : "slightly");
    Report dated = report();
    dated.run.started = simulated_night(night);
    write_reports(dated, folder / "night");
    expect_status(0, "attest history add night");
  }
  EXPECT_TRUE(mentions(expect_status(0, "attest expect prune night"), {"Kept r"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest expect prune night --history none"), {"Removed r"}));
}

TEST_F(RuleLimits, ARuleForACrashNamesItsCases) {
  run(1, "abort");
  EXPECT_TRUE(mentions(expect_status(0, "attest expect add attest-out --issue KERN-1"), {"when: seed <= 6"}));
}

TEST_F(RuleLimits, OneNanOrOneErrorCodeExcusesNoOther) {
  write("c.yaml", "version: 1\ncases: [{seed: 1}, {seed: 9}]\n");
  for (const auto& [known, other] : {std::pair{"one_nan", "nan"}, {"e9", "e700"}}) {
    run(1, known, "c.yaml --out trunk");
    run(1, other);
    expect_status(1, "attest diff trunk attest-out");
    expect_status(0, "attest expect add trunk --issue KERN-1 && attest judge trunk");
    expect_status(1, "attest judge attest-out");
    expect_status(0, "rm -r expectations");
  }
}

}  // namespace
}  // namespace attest
