#include "support/sandbox.h"

namespace attest {
namespace {

class ParityGate : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    Strings seeds;
    for (int seed = 1; seed <= 20; ++seed) seeds.push_back(std::to_string(seed));
    write("twenty.yaml", "version: 1\nmatrices: [{name: family, axes: {seed: [" + joined(seeds, ", ") + "]}}]\n");
  }

  static std::string engine(const std::string& name, const std::string& faults = "") {
    return " --backend '" + name + "=exec:python3 engine.py " + faults + "'";
  }
  static std::string pair(const std::string& faults) {
    return "attest parity twenty.yaml" + engine("a") + engine("b", faults);
  }
  static std::string golden(const std::string& faults = "") {
    return "attest parity twenty.yaml --golden golden.json" + engine("b", faults);
  }

  /// The counts on the page's first line.
  std::string counts(int status, const std::string& command) const {
    const std::string line = line_after(expect_status(status, command), " against ");
    return line.substr(line.find(": ") + 2);
  }
};

TEST_F(ParityGate, AnUnavailableFirstCaseHidesNoneOfTheOtherNineteen) {
  EXPECT_EQ(counts(0, pair("refuses=1")), "19 identical, 1 not_compared");
  EXPECT_EQ(counts(1, pair("refuses=1 errs=20")), "18 identical, 1 not_compared, 1 drift");
}

TEST_F(ParityGate, KeepsApartAGapAHarnessErrorADefectAndDrift) {
  write("expectations/b.yaml",
        "version: 1\nrules:\n  - {id: gap, when: lane == \"b\" and seed == 1, expect: skip, issue: 'ABC-12', reason: "
        "Not ported.}\n");
  const std::string command = pair("garbles=2 crashes=3 errs=4 nudges=5");
  EXPECT_EQ(counts(1, command), "15 identical, 1 within_bound, 1 gap, 1 drift, 1 defect, 1 harness_error");
  EXPECT_EQ(counts(3, pair("garbles=2")), "18 identical, 1 gap, 1 harness_error");
  const std::string output = expect_status(1, pair("nudges=5") + " --bitwise");
  EXPECT_TRUE(mentions(
      output, {"rule gap (ABC-12)", "out: 1 of 2048 elements differ", "at [0,0,0,0]; both are within the bound"}));
  EXPECT_EQ(counts(1, "attest parity" + line_after(output, "attest parity")), "1 drift");
}

TEST_F(ParityGate, AnAbsentEngineIsInfrastructure) {
  EXPECT_EQ(counts(3, "attest parity twenty.yaml --backend b=exec:false" + engine("a")), "20 absent");
}

TEST_F(ParityGate, TwoEnginesThatAreWrongAlikeAreNotGreen) {
  EXPECT_EQ(counts(1, "attest parity twenty.yaml --bitwise" + engine("a", "errs=7") + engine("b", "errs=7")),
            "19 identical, 1 defect");
}

TEST_F(ParityGate, FailsWhenARequiredFamilyVanishesOrNothingIsCompared) {
  EXPECT_TRUE(mentions(expect_status(3, pair("refuses=1") + " --filter 'seed == 1'"), {"No case of b was compared"}));
  write("expectations/b.yaml", "version: 1\nrequire:\n  - {id: first-two, when: seed <= 2}\n");
  expect_status(0, pair("refuses=1"));
  EXPECT_TRUE(mentions(expect_status(1, pair("refuses=1,2")), {"Lost coverage", "first-two"}));
}

TEST_F(ParityGate, AHarnessErrorThatDropsTwoCasesIsNoDriftAndCostsNoDigest) {
  EXPECT_EQ(counts(0, golden() + " --bless"), "20 blessed");
  const std::string blessed = read("golden.json");
  EXPECT_EQ(counts(0, golden()), "20 identical");
  EXPECT_EQ(counts(3, golden("garbles=7,8")), "18 identical, 2 harness_error");
  EXPECT_EQ(counts(3, golden("garbles=7,8") + " --bless"), "18 identical, 2 harness_error");
  EXPECT_EQ(counts(3, "attest parity twenty.yaml --golden golden.json --bless --backend b=exec:false"), "20 absent");
  EXPECT_EQ(read("golden.json"), blessed);
}

TEST_F(ParityGate, AMissingDigestIsNotAChangedOne) {
  expect_status(2, golden());
  EXPECT_EQ(counts(0, golden() + " --bless --filter 'seed > 2'"), "18 blessed");
  EXPECT_EQ(counts(3, golden()), "18 identical, 2 no_digest");
  EXPECT_EQ(counts(1, golden("nudges=1,3")), "17 identical, 1 drift, 2 no_digest");
  EXPECT_TRUE(mentions(expect_status(3, "ARCH=two " + golden()), {"20 no_digest", "only of b on one"}));
}

TEST_F(ParityGate, OnlyBlessChangesDigestsAndNeverToAWrongOutput) {
  expect_status(0, golden() + " --bless");
  EXPECT_TRUE(mentions(expect_status(1, "RELEASE=2 " + golden("nudges=3")),
                       {"version.engine was 1 and is 2", "still within the bound"}));
  EXPECT_EQ(counts(1, golden("refuses=5")), "19 identical, 1 lost");
  EXPECT_EQ(counts(1, golden("nudges=3 errs=4 refuses=5") + " --bless"), "17 identical, 1 blessed, 1 removed, 1 drift");
  EXPECT_EQ(counts(0, golden("nudges=3 refuses=5")), "19 identical, 1 not_compared");
}

TEST_F(ParityGate, ARuleForAFailureDoesNotExcuseACaseThatWasBlessed) {
  write("expectations/b.yaml",
        "version: 1\nrules:\n  - {id: loose, when: seed < 9, expect: mismatch, sometimes: true, issue: 'ABC-1', "
        "reason: Drifts.}\n");
  EXPECT_EQ(counts(0, golden("errs=1") + " --bless"), "19 blessed, 1 gap");
  EXPECT_EQ(counts(1, golden("errs=1,2")), "18 identical, 1 gap, 1 lost");
}

TEST_F(ParityGate, ShardsBlessAtOnceAndARunThatComparesNothingRemovesNothing) {
  expect_status(0, "for i in 1 2 3; do " + golden() + " --bless --shard $i/3 --out $i & done; wait");
  EXPECT_EQ(counts(1, golden() + " --bless --supports 'dtype == f64'"), "20 lost");
  expect_status(2, "attest parity --golden out/parity.json --out out --bless");
  expect_status(3, pair("") + " --supports 'dtype == f64' --shard 1/2");
  EXPECT_EQ(counts(0, golden()), "20 identical");
}

TEST_F(ParityGate, ADamagedGoldenFileIsRefusedAndKept) {
  const auto file = [](const std::string& entries) {
    return R"({"version": 1, "lanes": [{"name": "b", "digests": [)" + entries + "]}]}";
  };
  const std::string entry = R"({"case": "sdpa", "outputs": {"out": "000000000000000)";
  const std::pair<std::string, std::string> faults[] = {
      {file(entry + "1\"}},\n" + entry + "2\"}}"), "two different digests"},
      {file(entry + "\"}}"), "16 hexadecimal digits"},
      {"<<<<<<< HEAD\n" + file(""), "golden.json:1"}};
  for (const auto& [content, message] : faults) {
    write("golden.json", content);
    EXPECT_TRUE(mentions(expect_status(2, golden() + " --bless"), {message}));
    EXPECT_EQ(read("golden.json"), content);
  }
}

}  // namespace
}  // namespace attest
