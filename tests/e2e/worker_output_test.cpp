#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class WorkerOutput : public Sandbox {
 protected:
  // Every part of both secrets has "Qz".
  std::string attest_with_secrets(int status, const std::string& arguments) const {
    return expect_status(
        status, "MY_TOKEN=$(printf 'Qz%.0s' $(seq 500)) MY_KEY=$(seq -f 'Qz-line-%g' 4) GITHUB_ACTIONS=true attest " +
                    arguments);
  }

  std::string worker(const std::string& statements) const {
    write("statements.py", "import time\ntoken, key = os.environ['MY_TOKEN'], os.environ['MY_KEY']\n" + statements);
    write("w", "#!/bin/sh\nexec python3 talkative.py \"$(cat statements.py)\"\n");
    shell("chmod +x w");
    return " sdpa --backend exec:./w";
  }

  Result result_without_secrets(int status, const std::string& lane) const {
    EXPECT_FALSE(contains(attest_with_secrets(status, "run" + lane), "Qz"));
    expect_status(1, "grep -r Qz attest-out");
    return report().results.at(0);
  }
};

TEST_F(WorkerOutput, TheCutOfStderrLeavesNoPartOfASecret) {
  const auto tail_of = [&](const std::string& text) {
    return result_without_secrets(1, worker("sys.stderr.write(" + text + ")")).stderr_tail;
  };
  EXPECT_EQ(tail_of("token + '.' * 3500"), "${MY_TOKEN}" + std::string(3500, '.'));
  EXPECT_EQ(tail_of("key + '.' * 3980"), "${MY_KEY}" + std::string(3980, '.'));
  EXPECT_TRUE(tail_of("(token + '.') * 3000 + 'end'").ends_with("${MY_TOKEN}.end"));
  EXPECT_EQ(tail_of("'.' * 3_000_000 + 'end'"), std::string(3997, '.') + "end");
}

TEST_F(WorkerOutput, TheCutOfAMessageLeavesNoPartOfASecret) {
  write("k.py", "import os\ndef sdpa(q, k, v):\n    raise ValueError(os.environ['MY_TOKEN'] * 9)\n");
  EXPECT_TRUE(result_without_secrets(1, " sdpa --backend python:k.py:sdpa").message.ends_with("${MY_TOKEN}"));
  for (const std::string reply : {"token", R"('{"status": "%s"}' % token)"}) {
    const Result result = result_without_secrets(1, worker("os.write(3, (" + reply + " + '\\n').encode())"));
    EXPECT_TRUE(mentions(result.message, {"broke the protocol", "${MY_TOKEN}"}));
  }
}

TEST_F(WorkerOutput, ReprosEchoIsRedactedAndDefusedHoweverItIsWritten) {
  for (const std::string descriptor : {"1", "2"}) {
    const std::string output = attest_with_secrets(1, "repro" + worker(R"(
for piece in [':', ':error::a\n', ' ::add-mask::b\n#', '#[group]c\n', token[:9], token[9:], *key.splitlines(True)]:
    os.write()" + descriptor + R"(, piece.encode())
    time.sleep(0.05))"));
    EXPECT_TRUE(output.starts_with("> ::error::a\n > ::add-mask::b\n##\\u005bgroup]c\n${MY_TOKEN}${MY_KEY}\n"))
        << output;
    EXPECT_FALSE(contains(output, "Qz")) << output;
  }
}

TEST_F(WorkerOutput, ReproShowsWhatAKernelPrintedBeforeItCrashed) {
  const std::string output = attest_with_secrets(1, "repro" + worker("print('last', 'words')\nos.abort()"));
  EXPECT_TRUE(output.starts_with("last words\n")) << output;
}

}  // namespace
}  // namespace attest
