#include "base/format.h"
#include "support/moody.h"

namespace attest {
namespace {

using Gate = MoodyKernel;

TEST_F(Gate, NanInEveryThirdCallIsNew) {
  run(0, "", "c.yaml --out trunk");
  for (const char* flags : {"", " --triage", " --repeat 4"}) {
    run(1, "every_third", std::string("c.yaml") + flags);
    expect_status(1, "attest diff trunk attest-out");
  }
}

TEST_F(Gate, AFailureOnTrunkThatBecomesAnotherIsNew) {
  for (const char* on_trunk : {"slightly", "huge"}) {
    run(1, on_trunk, "c.yaml --out trunk");
    for (const std::string mood : {on_trunk, "nan", "shape", "zeros"}) {
      run(1, mood);
      expect_status(mood == on_trunk ? 0 : 1, "attest diff trunk attest-out");
    }
  }
}

TEST_F(Gate, ReportsThatShareNoResultCannotBeCompared) {
  run(0, "", "c.yaml --filter 'seed < 3' --out trunk");
  run(0, "", "c.yaml --filter 'seed > 3'");
  EXPECT_TRUE(mentions(expect_status(2, "attest diff trunk attest-out --fail-on new"), {"share no result"}));
  EXPECT_TRUE(
      mentions(expect_status(2, "attest judge attest-out --baseline trunk"), {"no pass of any of these cases"}));
  run(2, "", "c.yaml --filter 'seed > 3' --baseline trunk");
}

TEST_F(Gate, RefusingLengthsIsLostCoverageUnlessDeclared) {
  const std::string said = run(1, "one_key", "smoke --dashboard");
  const std::string supports = line_after(said, "declare it: ");
  EXPECT_EQ(supports, "--supports 'kv_len == 1'");
  const size_t compared = std::ranges::count_if(report().results, &Result::compared);
  EXPECT_TRUE(mentions(said, {"Lost coverage: k refused", formatted("FAILED: {} of 348 cases compared", compared)}));
  expect_status(1, "attest summary attest-out");
  expect_status(1, "attest judge attest-out");
  expect_status(1, std::string("MOOD=one_key attest parity smoke --golden golden.json --bless") + backend);
  run(0, "one_key", "smoke --shard 1/2 --out shards/1");
  run(0, "one_key", "smoke --shard 2/2 --out shards/2");
  EXPECT_TRUE(mentions(expect_status(1, "attest merge shards --out merged"), {"Lost coverage: k refused"}));
  run(0, "one_key", "smoke " + supports);
}

TEST_F(Gate, AnUnexpectedPassFailsParity) {
  write("expectations/r.yaml", "version: 1\nrules: {id: r, when: seed == 1, expect: mismatch, issue: KERN-1}\n");
  EXPECT_TRUE(
      mentions(expect_status(1, std::string("attest parity c.yaml --backend 'other=exec:python3 moody.py'") + backend),
               {"Unexpected pass", "although r (KERN-1)"}));
}

TEST_F(Gate, ARequirementOfABackendThatDoesNotExistIsBadInput) {
  const auto require = [&](const std::string& lanes) {
    write("expectations/r.yaml", "version: 1\nrequire:\n- id: q\n  lanes: " + lanes + "\n");
  };
  run(0, "", "c.yaml --out earlier");
  for (const char* lanes :
       {R"(backend == "torch-cuda-flsah")", R"(lane in ["k", "torch-cuda-flsah"])", R"(backend matches "troch-*")",
        R"(backend == "python:gone.py:sdpa")", R"(backend == "python:moody.py:gone")",
        R"(backend == "exec:python3 modoy.py")", R"(backend == "exec:./gone")"}) {
    require(lanes);
    EXPECT_TRUE(mentions(run(2, ""), {"expectations/r.yaml:"})) << lanes;
    expect_status(2, "attest judge earlier");
  }
  for (const char* lanes :
       {R"(backend == "torch-cuda-flash")", R"(lane == "h100")", R"(backend == "python:moody.py:kernel")",
        R"(backend == "exec:built/elsewhere")", R"(backend != "python:gone.py:sdpa")"}) {
    require(lanes);
    run(0, "");
  }
}

TEST_F(Gate, AWrongShapeInALaterAttemptIsNew) {
  run(1, "slightly", "c.yaml --out trunk");
  run(1, "late_shape", "c.yaml --repeat 2");
  expect_status(1, "attest diff trunk attest-out");
}

TEST_F(Gate, TheReportOfARedParityIsRed) {
  const std::string parity = std::string("attest parity c.yaml --golden golden.json") + backend;
  expect_status(0, parity + "--bless && sed -i 's/\"out\":\"..../\"out\":\"0000/' golden.json");
  expect_status(1, parity);
  expect_status(1, "attest summary attest-out/parity");
}

}  // namespace
}  // namespace attest
