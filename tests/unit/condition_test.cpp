#include "expr/condition.h"

#include "expr/version.h"
#include "model/case_id.h"
#include "support/checks.h"

namespace attest {
namespace {

bool holds(const std::string& text) {
  const Case c = parse_case_id("sdpa:causal=top_left,dtype=bf16,kv_len=129,mask=float,scale=-0.3");
  const Lane lane{.name = "mi300",
                  .backend = "flash",
                  .facts = {"rocm", "gfx942:sramecc+:xnack-", "", {{"flash", false}}, {{"torch", "2.9.1+rocm6.4"}}},
                  .env = {{"SWITCH", "1"}}};
  const Vocabulary vocabulary = lane_vocabulary({"flash", "math"}, {"caps.flash", "version.torch", "version.ggml"});
  return Condition(text, start_of_text("test", text), vocabulary).holds({&c, &lane});
}

TEST(Condition, EvaluatesWithPythonsPrecedence) {
  for (const char* text :
       {"dtype == bf16", "\"bf16\" == dtype", "mask == float and scale < 0", "not q_len > 16", "kv_len % 64 == 1",
        "q_len == 16 or q_len == 1 and batch == 9", "q_len + 2 * 8 == 32", "dtype in [f16, 'bfloat16']",
        "causal not in (none,)", "1 < q_len < kv_len", "scale == -3e-1", "arch == 'gfx942'", "arch matches 'gfx9*'",
        "not caps.flash", "caps.flash == false", "env.SWITCH == '1'", "env.UNSET == ''", "dtype == “bf16”"}) {
    EXPECT_TRUE(holds(text)) << text;
    EXPECT_FALSE(holds(std::string("not (") + text + ")")) << text;
  }
}

TEST(Condition, ComparesVersionsAsVersions) {
  EXPECT_TRUE(holds("version.torch < \"2.10\" and version.torch < 2.10 and version.torch == '2.9.1'"));
  const Strings rising = {"2.9", "2.15.0.dev20260101", "2.15.0a0+git1", "2.15.0rc1", "2.15", "2.15.0.post1", "2.15.1"};
  for (size_t i = 1; i < rising.size(); ++i) EXPECT_TRUE(compare_versions(rising[i - 1], rising[i]) < 0) << rising[i];
}

TEST(Condition, NeverHoldsOnAFactThatTheLaneLacks) {
  EXPECT_FALSE(holds("version.ggml < '9'"));
  EXPECT_FALSE(holds("not version.ggml < '9'"));
}

TEST(Condition, RefusesWhatCouldOnlyBeAMistake) {
  const std::pair<std::string, std::string> mistakes[] = {{"dtpye == f16", "did you mean 'dtype'"},
                                                          {"mask == \"flaot\"", "did you mean 'float'"},
                                                          {"caps.flsh", "'caps.flash'"},
                                                          {"platform == 'rcom'", "'rocm'"},
                                                          {"backend == 'mth'", "'math'"},
                                                          {"q_len == 'x'", "expected a number"},
                                                          {"q_len", "expected a condition"},
                                                          {"causal", "such as causal != none"},
                                                          {"dtype < f32", "have an order"},
                                                          {"q_len = 1", "did you mean '=='"},
                                                          {"(q_len > 1", "expected ')'"},
                                                          {"arch == 'a", "not closed"},
                                                          {"version.torch > 'new'", "expected a version"},
                                                          {"env.GITHUB_TOKEN == ''", "secret"},
                                                          {std::string(5000, '('), "nested deeper"}};
  for (const auto& mistake : mistakes)
    EXPECT_TRUE(mentions(input_error_of([&] { holds(mistake.first); }), {mistake.second}));
}

}  // namespace
}  // namespace attest
