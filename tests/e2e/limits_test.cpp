#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Limits : public Sandbox {
 protected:
  static std::string axis(const std::string& name, int count) {
    Strings values;
    for (int value = 1; value <= count; ++value) values.push_back(std::to_string(value));
    return formatted("      {}: [{}]\n", name, joined(values, ", "));
  }

  std::string refusal(const std::string& text, const std::string& command = "list") const {
    write("big.yaml", text);
    return expect_status(2, "attest " + command + " big.yaml");
  }
};

TEST_F(Limits, AMatrixIsCountedAfterCoverAndBeforeAnyIsExpanded) {
  const std::string wide = "  - axes:\n" + axis("q_len", 21'600) + axis("kv_len", 21'600) + axis("seed", 21'600);
  const std::string impossible = "version: 1\nmatrices:\n  - axes: {q_heads: 4, kv_heads: 3}\n";
  EXPECT_TRUE(mentions(refusal(impossible + wide), {"big.yaml:4", "1.01e+13 combinations, and the limit is 10000000"}));
  EXPECT_TRUE(mentions(refusal(impossible + wide + "    cover: triples\n"), {"1.01e+13 combinations to cover"}));
  std::string many = impossible;
  for (int i = 0; i < 12; ++i) many += "  - axes:\n" + axis("q_len", 3000) + axis("kv_len", 3000);
  EXPECT_TRUE(mentions(refusal(many), {"the limit of 100000000"}));

  std::string covered = "version: 1\nmatrices:\n  - cover: pairs\n    axes:\n";
  for (const char* name :
       {"batch", "q_heads", "q_len", "kv_len", "head_dim", "v_head_dim", "seed", "window_left", "window_right"})
    covered += axis(name, 28);
  write("covered.yaml", covered);
  EXPECT_LT(words(expect_status(0, "attest list covered.yaml")).size(), 3000);
}

TEST_F(Limits, DeepNestingIsRefusedInEveryFormat) {
  const std::string brackets = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_TRUE(mentions(refusal(brackets), {"nested deeper than 64"}));
  EXPECT_TRUE(mentions(refusal(std::string(65, '[') + std::string(65, ']')), {"nested deeper than 64"}));
  EXPECT_TRUE(mentions(refusal(brackets, "summary"), {"nested deeper than 64"}));
  EXPECT_TRUE(mentions(refusal("/* \" */ " + brackets, "summary"), {"JSON has no comments"}));
  std::string tags, aliases = "a0: &a0 []\n";
  for (int i = 1; i <= 100; ++i) tags += "<testsuite>", aliases += formatted("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  EXPECT_TRUE(mentions(refusal(tags, "ingest"), {"nested deeper than 64"}));
  EXPECT_TRUE(mentions(refusal(aliases), {"nested deeper than 64"}));
  EXPECT_TRUE(mentions(refusal("version: 1\nwhen: " + std::string(100'000, '('), "audit --expectations"), {"nested"}));
}

TEST_F(Limits, AliasesAndIncludesCannotMultiply) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 30; ++i) {
    bomb += formatted("a{0}: &a{0} [{1}]\n", i, joined(Strings(9, formatted("*a{}", i - 1)), ", "));
    write(formatted("{}.yaml", i), formatted("version: 1\ninclude: [{0}.yaml, {0}.yaml, {0}.yaml]", i - 1));
  }
  EXPECT_TRUE(mentions(refusal(bomb), {"more than 1000000 values, aliases included"}));
  write("0.yaml", "version: 1\ncases: {q_len: 3}");
  EXPECT_EQ(expect_status(0, "attest list 29.yaml"), "sdpa:q_len=3\n");
}

TEST_F(Limits, AHugeFileIsRefusedUnread) {
  EXPECT_TRUE(mentions(expect_status(2, "truncate -s 64M c.yaml && attest list c.yaml"), {"the limit is 64 MiB"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest list /dev/zero"), {"the limit is 64 MiB"}));
  EXPECT_TRUE(mentions(expect_status(2, "truncate -s 2G r.json && attest summary r.json"), {"the limit is 2048 MiB"}));
}

TEST_F(Limits, AHugeCaseIsUnsupported) {
  const std::string id = "sdpa:batch=4294967296,kv_len=4294967296,mask=float,q_len=4294967296";
  expect_status(3, "attest run " + id + " --backend 'exec:python3 nightly_worker.py slow'");
  EXPECT_TRUE(mentions(report().results.at(0).message, {"too large for this machine's memory"}));
}

TEST_F(Limits, AWorkersMessageCostsOnlyItsCase) {
  write("w.py",
        "import os, sys\nos.write(3, b'{\"protocol\": 1}\\n')\nos.read(3, 1 << 16)\n"
        "open(3, 'wb').write(eval(sys.argv[1]).encode() + b'\\n')\n");
  EXPECT_TRUE(mentions(shell(R"(attest run sdpa --backend 'exec:python3 w.py "chr(32) * 17_000_000"')").output,
                       {"the limit of 16 MiB"}));
  EXPECT_TRUE(mentions(shell(R"(attest run sdpa --backend 'exec:python3 w.py "chr(91) * 1_000_000"')").output,
                       {"expected a reply in JSON", "nested deeper"}));
  EXPECT_EQ(outcomes(), std::vector{Outcome::error});
}

}  // namespace
}  // namespace attest
