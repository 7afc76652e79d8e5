#include <regex>

#include "support/sandbox.h"

namespace attest {
namespace {

class Record : public Sandbox {
 protected:
  size_t recorded_calls() const {
    const std::string text = read("c.yaml");
    static const std::regex calls(R"(calls: (\d+))");
    size_t sum = 0;
    for (std::sregex_iterator each(text.begin(), text.end(), calls), end; each != end; ++each)
      sum += std::stoul((*each)[1]);
    return sum;
  }

  Strings listed(const std::string& filter) const {
    return words(expect_status(0, "attest list c.yaml --filter " + shell_quoted(filter)));
  }
};

TEST_F(Record, AProgramRunsUnchangedAndItsCallsBecomeAFewCases) {
  expect_status(7, "python3 recorded_program.py > plain");
  EXPECT_TRUE(mentions(expect_status(7, "attest record --out c.yaml -- python3 recorded_program.py > watched"),
                       {"2003 calls became"}));
  EXPECT_EQ(read("watched"), read("plain"));
  EXPECT_EQ(recorded_calls(), 2003);
  const Strings decodes = listed("name == \"decode\" and k_layout == sliced and q_heads == 6 and kv_heads == 2");
  EXPECT_LE(decodes.size(), 6);
  EXPECT_TRUE(mentions(joined(decodes, " "), {"kv_len=25,", "kv_len=64,", "kv_len=65,", "kv_len=2024,"}));
  EXPECT_EQ(listed("causal == top_left"),
            Strings{"sdpa:causal=top_left,head_dim=32,kv_heads=2,kv_len=24,q_exp=4,q_heads=6,q_len=24"});
  EXPECT_EQ(listed("mask == bool"),
            Strings{"sdpa:backward=true,batch=2,head_dim=16,k_layout=packed,kv_len=33,mask=bool,mask_pattern=trailing,"
                    "mask_shape=b11k,q_heads=4,q_layout=packed,q_len=33,scale=0.5,v_layout=packed"});
  EXPECT_EQ(listed("dtype == bf16 and batch == 3 and head_dim == 8 and q_layout == sbhd").size(), 1);
  const std::string run = "attest run c.yaml --backend python:seeded.py:sdpa";
  expect_status(0, run);
  expect_status(1, "FAULTS='q_heads == 6 and kv_len > 2000: gain' " + run);
}

TEST_F(Record, ItsSamplesDoNotEnterACheckpoint) {
  write("train.py", R"(import torch
from torch.utils.checkpoint import checkpoint, create_selective_checkpoint_contexts as saving
torch.manual_seed(0)
x = torch.randn(1, 2, 8, 4, requires_grad=True)
def block(x):
    out = torch.nn.functional.scaled_dot_product_attention(x, x, x)
    return (out * out.max()).sin()
for step in range(70):
    loss = checkpoint(block, x, use_reentrant=False, context_fn=lambda: saving([torch.ops.aten.max.default])).sum()
    print(torch.autograd.grad(loss, x)[0].sum().item())
)");
  expect_status(0, "python3 train.py > plain && attest record --out c.yaml -- python3 train.py > watched");
  EXPECT_EQ(read("watched"), read("plain"));
  EXPECT_EQ(recorded_calls(), 140);
}

TEST_F(Record, LeftPaddingKeepsItsQueriesThatSeeNoKey) {
  write("padded.py",
        "import torch\nx = torch.ones(1, 2, 9, 4)\nmask = torch.ones(9, 9).tril().bool() & (torch.arange(9) > 2)\n"
        "torch.nn.functional.scaled_dot_product_attention(x, x, x, mask)\n");
  expect_status(0, "attest record --out c.yaml -- python3 padded.py");
  EXPECT_EQ(listed("mask_pattern == leading").size(), 1);
  EXPECT_EQ(listed("mask_pattern == rows").size(), 1);
}

TEST_F(Record, ServingCallsBecomeSteps) {
  write("flash_attn_interface.py",
        "def flash_attn_varlen_func(q, k, v, cu_seqlens_q, seqused_k, causal=True, window_size=(-1, -1), "
        "block_table=None): return q\n");
  write("engine.py", R"(import torch
from flash_attn_interface import flash_attn_varlen_func as attend
k, v = torch.randn(9, 2, 16, 2, 64).half().unbind(1)
attend(torch.randn(6, 8, 64).half(), k, v, torch.tensor([0, 5, 6]), torch.tensor([77, 30]),
       window_size=(31, 0), block_table=torch.ones(2, 5, dtype=torch.int32))
attend(torch.randn(6, 8, 64).half(), k, v, None, None)
)");
  EXPECT_TRUE(mentions(expect_status(0, "attest record --out c.yaml -- python3 engine.py"), {"1 call became"}));
  EXPECT_EQ(listed("true"), Strings{"sdpa:causal=bottom_right,dtype=f16,kv_heads=2,page_size=16,pool=fused,q_heads=8,"
                                    "seqs=5/77+1/30,window_left=31"});
}

TEST_F(Record, ItLosesNoFileAndHidesNoOtherStartUpCode) {
  write("own/sitecustomize.py", "print('the environment starts')\n");
  EXPECT_TRUE(mentions(expect_status(0, "PYTHONPATH=own attest record --out c.yaml -- python3 -c pass"),
                       {"the environment starts", "saw no attention call"}));
  EXPECT_FALSE(exists(folder / "c.yaml"));
  write("c.yaml", "version: 1\ncases: [sdpa]\n");
  EXPECT_TRUE(mentions(expect_status(2, "attest record --out c.yaml -- touch ran"), {"would overwrite"}));
  EXPECT_FALSE(exists(folder / "ran"));
  EXPECT_TRUE(mentions(expect_status(2, "attest record --out d.yaml -- ./nothing"), {"cannot run ./nothing"}));
}

TEST_F(Record, AServerThatIsStoppedStillLeavesItsCalls) {
  write("server.py",
        "import os, signal, time, torch\nx = torch.ones(1, 2, 3, 4)\n"
        "torch.nn.functional.scaled_dot_product_attention(x, x, x)\n"
        "os.kill(os.getppid(), signal.SIGTERM)\ntime.sleep(60)\n");
  expect_status(143, "attest record --out c.yaml -- python3 server.py");
  EXPECT_EQ(recorded_calls(), 1);
}

TEST_F(Record, AModelsGenerateFindsAFaultAtItsOwnShapes) {
  if (!runs_heavy_tests() || !is_installed("frameworks")) GTEST_SKIP() << "run by `tools/dev test --full`";
  write("generate.py", R"(import torch, transformers as t
config = t.LlamaConfig(vocab_size=99, hidden_size=360, intermediate_size=64, num_hidden_layers=2, num_attention_heads=9, num_key_value_heads=3)
t.LlamaForCausalLM(config).generate(torch.arange(3, 14)[None], min_new_tokens=80, max_new_tokens=80)
)");
  expect_status(0, "attest record --out c.yaml -- " + shell_quoted(build_path("deps/frameworks/bin/python").string()) +
                       " generate.py");
  const std::string run =
      "FAULTS='q_heads == 9 and head_dim == 40 and kv_len > 64: gain' attest run --backend python:seeded.py:sdpa ";
  expect_status(0, run + "pr");
  expect_status(1, run + "c.yaml");
}

TEST_F(Record, TheShippedModelsPassOnTorchsMath) { expect_status(0, "attest run models --backend torch-cpu-math"); }

}  // namespace
}  // namespace attest
