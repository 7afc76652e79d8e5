#include "model/case_id.h"

#include "model/parameter.h"
#include "support/checks.h"
#include "text/format.h"

namespace attest {
namespace {

std::string canonical(const std::string& id) { return case_id(parse_case_id(id)); }

TEST(CaseId, ListsWhatDiffersFromTheDefaultsInAlphabeticalOrder) {
  EXPECT_EQ(case_id({}), "sdpa");
  EXPECT_EQ(canonical("sdpa:q_len=129,dtype=bf16,batch=1,kv_len=129,causal=top_left"),
            "sdpa:causal=top_left,dtype=bf16,kv_len=129,q_len=129");
}

TEST(CaseId, LeavesOutDefaultsThatFollowOtherParameters) {
  EXPECT_EQ(canonical("sdpa:q_heads=8,kv_heads=8,head_dim=16,v_head_dim=16,scale=0.25"), "sdpa:head_dim=16,q_heads=8");
  EXPECT_EQ(canonical("sdpa:q_heads=8,kv_heads=2,head_dim=16,scale=0.125"),
            "sdpa:head_dim=16,kv_heads=2,q_heads=8,scale=0.125");
}

TEST(CaseId, PrintsNumbersInTheirShortestForm) {
  EXPECT_EQ(canonical("sdpa:scale=-0.30,kv_len=1e5"), "sdpa:kv_len=100000,scale=-0.3");
  EXPECT_EQ(canonical("sdpa:scale=-0.0"), "sdpa:scale=0");
  EXPECT_EQ(parse_case_id(case_id({.scale = 1.0 / 3})).scale, 1.0 / 3);
}

TEST(CaseId, RefusesRepeatsAndImpossibleShapes) {
  EXPECT_TRUE(mentions(input_error_of([] { parse_case_id("sdpa:q_len=1,q_len=2"); }), {"repeated"}));
  EXPECT_TRUE(mentions(input_error_of([] { parse_case_id("sdpa:q_heads=4,kv_heads=3"); }), {"multiple of kv_heads"}));
  EXPECT_TRUE(mentions(input_error_of([] { parse_case_id("sdpa:q_len=1.5"); }), {"an integer"}));
}

TEST(ParameterReference, FollowsTheTable) {
  std::string page =
      "# Case parameters\n\nGenerated from `harness/model/parameter_table.cpp`.\n\n| name | values | default | meaning "
      "|\n|---|---|---|---|\n";
  for (const Parameter& p : parameters())
    page += formatted("| `{}` | {} | {} | {} |\n", p.name, p.domain(), p.default_text, p.meaning);
  expect_generated_file("docs/parameters.md", page);
}

}  // namespace
}  // namespace attest
