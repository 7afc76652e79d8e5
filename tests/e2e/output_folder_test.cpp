#include "support/moody.h"

namespace attest {
namespace {

using OutputFolder = MoodyKernel;

TEST_F(OutputFolder, BadInputLeavesNoEarlierReportInPlace) {
  write("bad.yaml", "version: 1\ncases: {q_lne: 3}\n");
  write("bad.xml", "<testsuite");
  for (const char* command :
       {"run bad.yaml", "run --backend nope", "run --jobs many", "run --nope", "run --out=attest-out --shard 3/2",
        "ingest bad.xml", "merge gone --out attest-out", "triage gone --out attest-out",
        "repro sdpa:nope=1 --out attest-out", "parity sdpa --bless --out attest-out"}) {
    run(0, "");
    expect_status(2, std::string("attest ") + command);
    EXPECT_TRUE(mentions(expect_status(2, "attest summary attest-out"), {".report.json.old"})) << command;
    EXPECT_FALSE(exists(folder / "attest-out/junit.xml")) << command;
  }
  run(0, "", "c.yaml --baseline attest-out --reuse-passes attest-out");
}

TEST_F(OutputFolder, AReportThatWasToBeReadStays) {
  run(0, "");
  for (const char* command : {"judge attest-out --out attest-out --expectations gone", "merge . --out attest-out",
                              "ingest attest-out/junit.xml"})
    expect_status(2, std::string("attest ") + command);
  expect_status(0, "attest run --help && attest summary attest-out && test -s attest-out/junit.xml");
}

TEST_F(OutputFolder, ASecondRunIsRefusedWhileTheFirstIsAtWork) {
  write("second.sh", std::string("attest run c.yaml") + backend +
                         ">second.txt 2>&1\necho status $? >>second.txt\nexec python3 moody.py\n");
  expect_status(1, "MOOD=zeros attest run c.yaml --jobs 1 --backend 'exec:sh second.sh'");
  EXPECT_TRUE(mentions(read("second.txt"), {"another attest is writing to attest-out", "status 2"}));
  expect_status(1, "attest summary attest-out");
}

TEST_F(OutputFolder, IngestOverwritesNoInput) {
  const std::string results = "<testsuite><testcase name='t'/></testsuite>";
  write("attest-out/junit.xml", results);
  for (const char* input : {"attest-out/junit.xml", "attest-out", ".", "- <attest-out/junit.xml"}) {
    expect_status(2, std::string("attest ingest ") + input);
    EXPECT_EQ(read("attest-out/junit.xml"), results) << input;
  }
}

}  // namespace
}  // namespace attest
