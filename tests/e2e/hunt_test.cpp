#include <regex>

#include "protocol/json_fields.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Seeded : public Sandbox {
 protected:
  static constexpr const char* lane = " --backend k=python:seeded.py:sdpa ";

  std::string with(const std::string& faults, int status, const std::string& command) const {
    return expect_status(status, "FAULTS=" + shell_quoted(faults) + " attest " + command);
  }

  std::string add_rule(const std::string& faults, const std::string& flags = "") const {
    return with(faults, 0, "expect add attest-out --issue KERN-1 " + flags);
  }

  // Also checks each cause's files.
  Strings hunted_conditions(const std::string& faults, int causes) const {
    with(faults, 1, "hunt --budget 600 --json --causes " + std::to_string(causes) + lane + "> found.json");
    const Json found = Json::parse(read("found.json"));
    Strings conditions;
    for (const Json& cause : found.at("causes")) {
      // A priming call in another type meets a fault of that type too. Whether the hunt draws one is luck.
      static const std::regex or_primed(R"(\((dtype == \w+) or primed_by == dtype\))");
      conditions.push_back(std::regex_replace(cause.at("when").get<std::string>(), or_primed, "$1"));
      const std::string files = cause.at("folder");
      EXPECT_TRUE(mentions(read(files + "/draft.md"), {cause.at("case"), "torch "}));
      expect_status(1, "FAULTS=" + shell_quoted(faults) + " python3 " + files + "/repro.py");
      expect_status(0, "python3 " + files + "/repro.py");
      expect_status(1, "attest judge " + files);
    }
    std::ranges::sort(conditions);
    return conditions;
  }
};

TEST_F(Seeded, ARuleFromSmokeHoldsOnPrAndExcusesNoOtherFault) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes a minute or two, so only in tools/dev test --full";
  const std::string fault = "q_len > kv_len > 20: gain";
  with(fault, 1, std::string("run smoke") + lane);
  EXPECT_TRUE(
      mentions(add_rule(fault, "--budget 600"), {"lane == \"k\"", "q_len > kv_len", "kv_len >= 21", "Checked on k"}));
  with(fault, 0, std::string("run pr --fuzz 2") + lane);
  with(fault + "; kv_len == 16: gain", 1, std::string("run smoke") + lane);
  with("q_len > kv_len > 20: nan", 1, std::string("run smoke") + lane);
  EXPECT_TRUE(mentions(with("", 1, std::string("run smoke") + lane), {"passed although"}));
  expect_status(0, "attest expect prune attest-out");
  EXPECT_FALSE(contains(read("expectations/cpu.yaml"), "KERN-1"));
}

TEST_F(Seeded, ARuleSaysWhyItIsUnchecked) {
  const std::string fault = "kv_len > 256: gain";
  with(fault, 1, std::string("run smoke") + lane);
  EXPECT_TRUE(mentions(add_rule(fault, "--dry-run --unchecked"), {"is unchecked"}));
  EXPECT_TRUE(mentions(add_rule("", "--dry-run"), {"is unchecked", "do not come back"}));
  EXPECT_TRUE(mentions(add_rule(fault, "--dry-run --budget 0.001"), {"is unchecked"}));
  write("seeded.py", read("seeded.py") + "\nopen('started', 'w').close()\n");
  const std::string elsewhere = "XDG_STATE_HOME=$PWD/other attest expect add attest-out --issue KERN-1 --dry-run";
  EXPECT_TRUE(mentions(expect_status(0, elsewhere), {"is unchecked", "--trust"}));
  EXPECT_FALSE(exists(folder / "started"));
  EXPECT_TRUE(mentions(add_rule(fault, "--dry-run"), {"is unchecked", "has changed"}));
}

TEST_F(Seeded, TriageGivesThreeFaultsWithOneSymptomThreeGroups) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes a minute or two, so only in tools/dev test --full";
  write("c.yaml",
        "version: 1\ncases: [{kv_len: 130}, {kv_len: 200, q_len: 10}, {q_len: 3}, {q_len: 17}, {batch: 3}, {batch: 5}, "
        "{}]");
  const std::string faults = "kv_len > 100: gain; q_len % 7 == 3: gain; batch > 2: gain";
  const std::string output = with(faults, 1, std::string("run c.yaml --triage --budget 600") + lane);
  Strings conditions;
  for (const Group& group : report().groups) conditions.push_back(group.condition);
  std::ranges::sort(conditions);
  EXPECT_EQ(conditions, (Strings{"batch >= 3", "kv_len >= 101", "q_len % 7 == 3"}));
  EXPECT_TRUE(mentions(output, {"found by experiment", "failed 12 of 12 reruns"}));
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Seeded, ATorchBugIsRecognisedThroughAWrapperButNotInAnotherKernel) {
  const std::string run = "run sdpa:causal=top_left,scale=-0.3 ";
  write("wrapper.py",
        "import torch\ndef f(*a, **k): return torch.nn.functional.scaled_dot_product_attention(*a, **k)\n");
  EXPECT_TRUE(mentions(with("", 1, run + "--backend python:wrapper.py:f"), {"known bug of torch", "causal-scale"}));
  EXPECT_FALSE(contains(with("causal: nan", 1, run + lane), "known bug"));
}

TEST_F(Seeded, AHuntGivesACauseItsConditionAndAScript) {
  EXPECT_EQ(hunted_conditions("dtype == 'float16' and batch > 2: error", 1), Strings{"batch >= 3 and dtype == f16"});
}

TEST_F(Seeded, AHuntKeepsThreeCausesApart) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes a minute or two, so only in tools/dev test --full";
  EXPECT_EQ(hunted_conditions("kv_len > 100: gain; q_len % 7 == 3: sign; dtype == 'float16' and batch > 2: error", 3),
            (Strings{"batch >= 3 and dtype == f16", "kv_len >= 101", "q_len % 7 == 3"}));
}

TEST_F(Seeded, AHuntPassesOverKnownFailuresAndIsNotGreenWithoutALane) {
  write("r.yaml", "version: 1\nrules:\n- {id: r, when: kv_len > 50, expect: error, sometimes: true, issue: KERN-1}\n");
  const std::string hunt = std::string("hunt smoke --budget 4 --expectations r.yaml") + lane;
  EXPECT_TRUE(mentions(with("kv_len > 50: error", 0, hunt), {"0 causes in", "known failures"}));
  EXPECT_TRUE(mentions(with("", 3, hunt + "--filter 'dropout > 0'"), {"no case was compared"}));
  EXPECT_TRUE(mentions(with("", 3, "hunt --backend exec:false"), {"absent"}));
}

TEST_F(Seeded, AHuntThatIsInterruptedWhileItExplainsAFailureKeepsIt) {
  write("stalls.py", R"(import os, time
def sdpa(q, k, v):
    if os.path.exists("failed") and open("failed").read() != str(os.getpid()):
        open("explaining", "w").close()
        time.sleep(100)
    open("failed", "w").write(str(os.getpid()))
    return q * 0 + 7
)");
  write("scenario", R"(attest hunt sdpa --as-written --jobs 1 --backend python:stalls.py:sdpa &
timeout 60 sh -c 'until [ -e explaining ]; do sleep 0.1; done'
kill $!
wait $!
)");
  EXPECT_TRUE(mentions(expect_status(1, "sh scenario"), {"when: unknown: interrupted", "1 cause in"}));
  expect_status(0, "ls attest-hunt/*/draft.md");
}

TEST_F(Seeded, AHuntEndsAlthoughItsProbesDoNot) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes most of a minute, so only in tools/dev test --full";
  write("slow.py", "import time\ndef sdpa(q, k, v):\n    time.sleep(100)\n");
  EXPECT_TRUE(mentions(expect_status(3, "attest hunt --budget 15 --backend python:slow.py:sdpa"),
                       {"its probes used up the --budget", "--as-written"}));
}

TEST_F(Seeded, AKernelThatIgnoresItsScaleGetsOneTerm) {
  EXPECT_EQ(hunted_conditions("scale is not None: sign", 1), Strings{"custom_scale"});
}

TEST_F(Seeded, AHuntFindsAFaultThatNeedsTwoRemainders) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes a minute, so only in tools/dev test --full";
  EXPECT_TRUE(mentions(
      with("q_len % 37 == 21 and kv_len % 41 == 29: gain", 1, std::string("hunt --budget 600 --causes 1") + lane),
      {"when: q_len % 37 == 21 and kv_len % 41 == 29"}));
}

}  // namespace
}  // namespace attest
