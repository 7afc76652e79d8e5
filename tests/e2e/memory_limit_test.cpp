#include "support/sandbox.h"

namespace attest {
namespace {

// A job with 100 MB, in made-up control groups.
class MemoryLimit : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    write("root/proc/self/cgroup", "0::/job/step\n");
    write("root/proc/self/mountinfo", "1 0 0:1 / /groups rw - cgroup2 cgroup2 rw\n");
    write("root/groups/job/memory.max", "100000000\n");
    write("root/groups/job/step/memory.events", "oom_kill 4\n");
  }

  std::string run(int status, const std::string& arguments) const {
    return expect_status(status, "ATTEST_TEST_SYSTEM_ROOT=root attest run " + arguments);
  }
};

TEST_F(MemoryLimit, ACaseBeyondTheJobsLimitIsNotStarted) {
  run(0, "sdpa sdpa:kv_len=1000000 --backend 'exec:python3 nightly_worker.py slow'");
  EXPECT_TRUE(mentions(report().results.at(1).message, {"too large", "0.08 GB can be used"}));
}

TEST_F(MemoryLimit, TheMathKernelRefusesScoresBeyondIt) {
  run(0, "sdpa sdpa:batch=1,checked_rows=4,head_dim=4,kv_len=2048,q_heads=1,q_len=2048 --backend torch-cpu-math");
  EXPECT_TRUE(mentions(report().results.at(1).message, {"the math kernel stores all scores"}));
}

TEST_F(MemoryLimit, AKilledWorkerHasCrashedUnlessTheOomKillerCountedIt) {
  run(1, "sdpa --backend \"exec:python3 talkative.py 'os.kill(os.getpid(), 9)'\"");
  EXPECT_EQ(outcomes(), std::vector{Outcome::crash});

  write("oom.py",
        "import os\ndef sdpa(q, k, v):\n"
        "    os.system('echo oom_kill 5 >root/groups/job/step/memory.events')\n"
        "    os.kill(os.getpid(), 9)\n");
  EXPECT_TRUE(mentions(run(3, "sdpa --backend python:oom.py:sdpa"), {"was ended by the OOM killer"}));
  EXPECT_EQ(outcomes(), std::vector{Outcome::not_run});
}

}  // namespace
}  // namespace attest
