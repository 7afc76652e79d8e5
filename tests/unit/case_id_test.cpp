#include "model/case_id.h"

#include "base/format.h"
#include "model/parameter.h"
#include "support/checks.h"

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

TEST(CaseId, ACacheDecidesTheKeysAndTheAlignment) {
  const Case c = parse_case_id("sdpa_with_kv_cache:steps=3+ 1+1,start_pos=2,cache_len=8");
  EXPECT_EQ(c.kv_len, 7);
  EXPECT_EQ(c.causal, Causal::bottom_right);
  EXPECT_EQ(case_id(c), "sdpa_with_kv_cache:cache_len=8,start_pos=2,steps=3+1+1");
  EXPECT_TRUE(mentions(input_error_of([] { parse_case_id("sdpa_with_kv_cache:cache_len=8"); }),
                       {"at least start_pos + q_len (16)"}));
}

TEST(CaseId, RefusesASettingWithNoEffect) {
  EXPECT_TRUE(
      mentions(input_error_of([] { parse_case_id("sdpa:mask=bool,mask_fill=min"); }), {"it needs mask: float"}));
}

TEST(ParameterReference, FollowsTheTable) {
  std::string page =
      "# Case parameters\n\nGenerated from `harness/model/parameter_table.cpp`.\n\n| name | values | default | meaning "
      "|\n|---|---|---|---|\n";
  for (const Parameter& p : parameters())
    page += formatted("| `{}` | {} | {} | {}{} |\n", p.name, p.domain(), p.default_text, p.meaning,
                      p.needs.empty() ? "" : " Needs " + p.needs + ".");
  expect_generated_file("docs/parameters.md", page);
}

}  // namespace
}  // namespace attest
