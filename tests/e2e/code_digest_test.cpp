#include "render/report_files.h"
#include "support/moody.h"

namespace attest {
namespace {

using CodeDigest = MoodyKernel;

TEST_F(CodeDigest, ResumeRefusesChangedCode) {
  for (const std::string file : {"moody.py", "numpy_kernel.py"}) {
    run(0, "");
    expect_status(0, "touch " + file + " && attest run --resume");
    expect_status(0, "echo '# changed' >>" + file);
    for (const char* command : {"attest run --resume", "attest run --resume --trust"})
      EXPECT_TRUE(mentions(expect_status(2, command), {"the code of k has changed"}));
  }
}

TEST_F(CodeDigest, AFunctionsDigestCoversWhatItImportsLater) {
  write("lib/late/__init__.py", "from torch.nn.functional import scaled_dot_product_attention\n");
  write("k.py", "def sdpa(q, k, v):\n    import late\n    return late.scaled_dot_product_attention(q, k, v)\n");
  expect_status(0, "export PYTHONPATH=lib; attest run c.yaml --backend python:k.py:sdpa && attest run --resume");
  EXPECT_TRUE(
      mentions(expect_status(2, "echo >>lib/late/__init__.py && PYTHONPATH=lib attest run --resume"), {"has changed"}));
}

TEST_F(CodeDigest, MergeRefusesAShardOfOtherCodeAndTakesOneFromAnotherCheckout) {
  run(0, "", "c.yaml --shard 1/2 --out shards/1");
  const std::string second = std::string("attest run c.yaml --shard 2/2 --out ../shards/2") + backend;
  expect_status(
      0, "mkdir copy && cp *.py c.yaml copy && cd copy && " + second + "&& cd .. && attest merge shards --out merged");
  expect_status(0, "cd copy && echo '# changed' >>moody.py && " + second);
  EXPECT_TRUE(mentions(expect_status(3, "attest merge shards --out merged"), {"is foreign", "it ran other code"}));

  Report old = report("shards/2");
  old.lanes[0].code.clear();
  write_reports(old, folder / "shards/2");
  expect_status(0, "attest merge shards --out merged");

  run(0, "", "c.yaml --shard 1/2 --out shards/1 --code-id 4f2a");
  expect_status(0, "cd copy && " + second + "--code-id 4f2a && cd .. && attest merge shards --out merged");
}

TEST_F(CodeDigest, AJournalWithoutOneResumesOnTrust) {
  run(0, "");
  expect_status(0, R"(sed -i 's/"code":"[0-9a-f]*"/"gpus":[]/' attest-out/journal.jsonl)");
  EXPECT_TRUE(mentions(expect_status(2, "attest run --resume"), {"--trust"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest run --resume --trust"), {"The journal gave 9"}));
}

}  // namespace
}  // namespace attest
