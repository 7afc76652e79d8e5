#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using Forking = Sandbox;

TEST_F(Forking, AForkedWorkerIsFreshButDoesNotImportTorchAgain) {
  write("python", "#!/bin/sh\necho start >> events\nexec python3 \"$@\"\n");
  const std::string run =
      "attest run sdpa:q_len=3 sdpa:q_len=3,seed=1 sdpa --python ./python --backend python:counted.py:sdpa --jobs 1";
  expect_status(1, "chmod +x python && " + run);
  EXPECT_EQ(outcomes(), (std::vector{crash, crash, pass}));
  EXPECT_EQ(report().results[1].signal, "SIGABRT");
  EXPECT_EQ(shell("grep -c start events; grep import events | sort -u | wc -l").output, "1\n3\n");
  expect_status(1, "rm events && ATTEST_FORK=0 " + run);
  EXPECT_EQ(shell("grep -c start events").output, "3\n");
}

}  // namespace
}  // namespace attest
