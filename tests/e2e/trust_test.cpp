#include "render/report_files.h"
#include "support/moody.h"

namespace attest {
namespace {

class Trust : public MoodyKernel {
 protected:
  const std::string repro = "attest repro sdpa:head_dim=4,kv_len=2,q_len=2,seed=1 --from ";

  // Writes the report of a failing run to `edited`, with that change to its lane.
  void edit_lane(const std::function<void(Lane&)>& change) const {
    Report edited = report();
    change(edited.lanes[0]);
    write_reports(edited, folder / "edited");
  }
};

TEST_F(Trust, OwnFilesWorkAndDownloadedOnesSayWhatTheyWouldStart) {
  run(1, "zeros");
  const Strings commands = {"attest triage attest-out --out triaged --budget 1", repro + "attest-out",
                            "attest run --resume"};
  for (const std::string& command : commands) expect_status(1, "MOOD=zeros " + command);
  for (const std::string& command : commands) {
    const std::string on_another_machine = "rm -rf .state && MOOD=zeros " + command;
    expect_status(1, on_another_machine + " --trust");
    expect_status(1, on_another_machine + backend);
    EXPECT_TRUE(mentions(expect_status(2, on_another_machine), {"exec:python3 moody.py", "--trust", "--backend"}));
  }
}

TEST_F(Trust, NoEditedPartOfALaneIsStarted) {
  run(1, "zeros");
  write("mark", "#!/bin/sh\ntouch started\n");
  const std::vector<std::function<void(Lane&)>> changes = {
      [](Lane& lane) { lane.backend = "exec:sh mark"; }, [](Lane& lane) { lane.choice.wrap = "sh mark;"; },
      [](Lane& lane) { lane.env["LD_PRELOAD"] = "./mark.so"; }, [](Lane& lane) { lane.choice.python = "./mark"; }};
  for (const auto& change : changes) {
    edit_lane(change);
    for (const std::string& command : {repro + "edited", std::string("attest triage edited --budget 1")}) {
      EXPECT_TRUE(mentions(expect_status(2, command), {"would start", "mark"}));
      EXPECT_FALSE(contains(expect_status(1, "MOOD=zeros " + command + backend), "cannot be preloaded"));
    }
  }
  expect_status(0, R"(sed -i '1s/"--jobs"/"--trust","--wrap=sh mark;","--jobs"/' attest-out/journal.jsonl)");
  EXPECT_TRUE(mentions(expect_status(2, "attest run --resume"), {"--wrap sh mark;"}));
  EXPECT_FALSE(exists(folder / "started"));
}

TEST_F(Trust, ARelativePathIsOwnOnlyInItsFolder) {
  run(1, "zeros");
  expect_status(2, "mkdir download && cp -r *.py attest-out download && cd download && attest triage attest-out");
}

TEST_F(Trust, AShippedBackendUnderHarmlessVariablesNeedsNone) {
  expect_status(0, "OMP_NUM_THREADS=1 attest run c.yaml --backend torch-cpu-math@deterministic && rm -rf .state");
  expect_status(0, repro + "attest-out && OMP_NUM_THREADS=1 attest run --resume");
}

}  // namespace
}  // namespace attest
