#include <set>

#include "base/encoding.h"
#include "model/case_id.h"
#include "plan/expand.h"
#include "plan/plan.h"
#include "support/checks.h"

namespace attest {
namespace {

Strings ids_in(const std::string& bytes) {
  Strings ids;
  for (const CaseMatrix& matrix : read_case_file(start_of_text("c.yaml", decode_text(bytes)))) {
    expand(matrix, [&](const Case& c) { ids.push_back(case_id(c)); });
  }
  return ids;
}

std::string error_in(const std::string& text) {
  return input_error_of([&] { ids_in(text); });
}

TEST(CaseFile, ExpandsInFileOrder) {
  EXPECT_EQ(ids_in(R"(
version: 1
defaults: {batch: 2}
cases:
  - {name: first, batch: default, seed: 7}
matrices:
  - axes:
      dtype: [f32, f16]
      lengths: [{q_len: 1, kv_len: 5}, {q_len: 9, kv_len: 3}]
    where: q_len <= kv_len or dtype == f16
)"),
            (Strings{"sdpa:seed=7", "sdpa:batch=2,kv_len=5,q_len=1", "sdpa:batch=2,dtype=f16,kv_len=5,q_len=1",
                     "sdpa:batch=2,dtype=f16,kv_len=3,q_len=9"}));
}

TEST(CaseFile, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = "version: 1\ncases:\n- {dtype: bf16, causal: top_left, kv_len: 1024}\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& variant :
       {utf16, "\ufeff---\r\n" + joined(split(clean, '\n'), "\r\n") + "...\r\n", "# café\n" + clean,
        std::string("Version: '1'\ncases: {DType: torch.bfloat16, causal: True, kv_len: 1_024, scale: null}"),
        std::string("version: 1\ndefaults: &d {dtype: bf16, kv_len: 1}\ncases:\n- {<<: *d, causal: top-left, kv_len: "
                    "1.024e3}")}) {
    EXPECT_EQ(ids_in(variant), ids_in(clean));
  }
}

TEST(CaseFile, TakesAPastedIdAsItIs) {
  EXPECT_EQ(ids_in("version: 1\ndefaults: {batch: 2}\ncases:\n- sdpa:kv_len=3,q_len=1\n- {q_len: 1}"),
            (Strings{"sdpa:kv_len=3,q_len=1", "sdpa:batch=2,q_len=1"}));
}

TEST(CaseFile, NamesTheCauseOfATypingSlip) {
  const TextMap causes = {{"{q_len:1}", "a space after the colon"},
                          {"{kv_len: 4,096}", "a comma ends a value"},
                          {"sdpa:q_lne=1", "did you mean 'q_len'"}};
  for (const auto& [entry, cause] : causes)
    EXPECT_TRUE(mentions(error_in("version: 1\ncases:\n- " + entry), {":3:", cause}));
}

TEST(CaseFile, PointsAtTheMistake) {
  EXPECT_EQ(error_in("version: 1\ncases:\n  - {q_len: 4, hed_dim: 8}\n"),
            "c.yaml:3:16: unknown parameter 'hed_dim'; did you mean 'head_dim'?\n    - {q_len: 4, hed_dim: 8}\n        "
            "         ^");
  const std::pair<std::string, Strings> mistakes[] = {
      {"cases:\n- q_heads: 4\n  kv_heads: 3", {"c.yaml:4:13", "multiple of kv_heads"}},
      {"matrices:\n- axes: {q_len: [1]}\n  where: q_len < kvlen", {"c.yaml:4:18", "'kv_len'"}},
      {"matrixes: []", {"c.yaml:2:1", "'matrices'"}},
      {"cases:\n- {q_len: 1, q_len: 2}", {"c.yaml:3:14", "repeated"}},
      {"cases: [{q_len: 1}\n", {"c.yaml:2:8", "not closed"}},
      {"cases:\n\t- q_len: 1", {"c.yaml:3:1", "tab"}},
      {"cases:\n- q_len:\n- q_len: 2", {"c.yaml:3:3", "found nothing"}},
      {"cases:\n- q_len:\u00a01", {"c.yaml:3:9", "no-break space"}},
      {"cases:\n- dtype: fp8", {"unknown dtype 'fp8' (expected one of: f64, f32, f16, bf16)"}},
      {"cases:\n- q_len: -1", {"c.yaml:3:10", "an integer from 0"}},
      {"matrices:\n- axes: {q_len: []}", {"no values"}},
      {"matrices:\n- axes: {q_len: [1], more: [{q_len: 2}]}", {"already set by the axis 'q_len'"}},
      {"matrices:\n- {axes: {q_len: [1]}, where: q_len > 1}", {"leaves no case"}},
      {"cases: [{}]\n---\nversion: 1", {"c.yaml:4:1", "a second"}}};
  for (const auto& [body, parts] : mistakes) EXPECT_TRUE(mentions(error_in("version: 1\n" + body), parts));
  EXPECT_TRUE(mentions(error_in("version: 2\nnovelty: 1"), {"newer than this attest"}));
  EXPECT_TRUE(mentions(error_in(""), {"version: 1"}));
}

TEST(Plan, RunsEqualCasesOnceAndShardsPartitionIt) {
  const auto ids = [](const Selection& selection) {
    std::multiset<std::string> all;
    for (const PlannedCase& planned : make_plan(selection, source_path("cases"))) all.insert(planned.id);
    return all;
  };
  const auto whole = ids({{"smoke"}});
  EXPECT_EQ(ids({{"smoke", "smoke"}}), whole);
  std::multiset<std::string> parts;
  for (int i = 1; i <= 3; ++i) parts.merge(ids({{"smoke"}, "", {i, 3}}));
  EXPECT_EQ(parts, whole);
  EXPECT_EQ(ids({{"smoke"}, "name == 'value_sizes' and dtype == f16"}).size(), 2);
}

}  // namespace
}  // namespace attest
