#include "audit/checked_rules.h"
#include "base/format.h"
#include "expr/examples.h"
#include "model/case_id.h"
#include "model/hash.h"
#include "plan/fuzz.h"
#include "support/checks.h"
#include "support/simulated.h"
#include "triage/lane_experiments.h"
#include "triage/same_fault.h"

namespace attest {
namespace {

std::vector<Case> suite_cases(const std::string& suite) {
  return cases_inside(make_plan({{suite}}, source_path("cases")));
}

// A simulated kernel. It is wrong where any of its faults holds, unless `hides` says that the fault does not show.
struct Simulation {
  explicit Simulation(const Strings& texts) {
    for (const std::string& text : texts) faults.push_back(learned_condition(text));
  }

  bool fails(const Case& c) const {
    return !hides(c) && std::ranges::any_of(faults, [&](const Condition& fault) { return fault.holds({&c}); });
  }

  std::optional<Reach> reach_of(const std::vector<Case>& failing) {
    const Result failure = joined_result(Judgement{Outcome::mismatch});
    Laboratory laboratory([&](const Case& c) { return fails(c) ? failure : joined_result(Judgement{Outcome::pass}); },
                          {failure});
    return find_reach(failing, laboratory, {[&](size_t count) { return cases_inside(fuzzer.draw(count)); }});
  }

  std::string condition_around(const std::string& id) {
    return reach_of({parse_case_id(id)}).value_or(Reach()).when.text();
  }

  std::vector<Condition> faults;
  std::function<bool(const Case&)> hides = [](const Case&) { return false; };
  Fuzzer fuzzer{{{"pr"}}, source_path("cases"), 1};
};

TEST(Reach, ConditionsFromSmokeHoldOnPr) {
  const std::vector<Case> smoke = suite_cases("smoke"), pr = suite_cases("pr");
  for (const char* fault :
       {"kv_len > 100", "q_len > 40 and causal == top_left", "q_len > kv_len and dtype != f32",
        "kv_len % 16 == 1 and kv_len > 1", "q_heads != kv_heads and kv_len > 20", "head_dim > 100 or kv_len > 400",
        "kv_len > 256 and (causal == none or q_len > 256)", "kv_len % 64 != 0 and kv_len > 64 and dtype == bf16"}) {
    Simulation kernel({fault});
    std::vector<Case> failing;
    std::ranges::copy_if(smoke, std::back_inserter(failing), [&](const Case& c) { return kernel.fails(c); });
    const Condition learned = kernel.reach_of(failing).value_or(Reach()).when;
    EXPECT_EQ(std::ranges::count_if(pr, [&](const Case& c) { return learned.holds({&c}) != kernel.fails(c); }), 0)
        << fault << " became " << learned.text();
  }
}

TEST(Reach, NamesARemainderOfEachLength) {
  EXPECT_EQ(Simulation({"q_len % 37 == 5 and kv_len % 41 == 7"}).condition_around("sdpa:dtype=f16,kv_len=89,q_len=116"),
            "q_len % 37 == 5 and kv_len % 41 == 7");
}

TEST(Reach, NamesAShortTailAfterWholeTiles) {
  EXPECT_EQ(Simulation({"kv_len % 48 in [1, 2, 3]"}).condition_around("sdpa:kv_len=97"), "0 < kv_len % 48 <= 3");
}

TEST(Reach, AFaultThatHidesInARegionStillGetsARuleThatSeesItsFix) {
  // No term says where it hides, so one condition for all reported failures would hold on some passes.
  const auto fails = [](int q_len, int kv_len) { return q_len <= 10 || (q_len * 7 + kv_len * 3) % 5 < 3; };
  Checked checked{.when = learned_condition("kv_len > 100")};
  for (int q_len = 1; q_len <= 20; ++q_len) {
    for (int kv_len = 101; kv_len <= 110; ++kv_len) {
      Result result = joined_result(Judgement{Outcome::mismatch});
      result.case_id = case_id(parse_case_id(formatted("sdpa:kv_len={},q_len={}", kv_len, q_len)));
      if (fails(q_len, kv_len))
        checked.failures.push_back(result);
      else
        checked.passes.push_back(parse_case_id(result.case_id));
    }
  }
  std::vector<const Result*> reported;
  reported.reserve(checked.failures.size());
  for (const Result& failure : checked.failures) reported.push_back(&failure);
  const CheckedRules rules = rules_from(checked, {}, reported);
  EXPECT_FALSE(rules.core.sometimes) << rules.core.when.text();
  for (const Result& failure : checked.failures) {
    const Case c = parse_case_id(failure.case_id);
    EXPECT_TRUE(rules.core.when.holds({&c}) || rules.companion.value().when.holds({&c})) << failure.case_id;
  }
}

TEST(Reach, APrecisionClassThatFitsOnlyTheLargeCaseIsNoDiagnosis) {
  Result small, large;
  small.diagnosis = {"last key ignored", "last key ignored"};
  large.diagnosis = {"rounding", "rounding", PrecisionClass::f16_accumulator};
  EXPECT_EQ(diagnosis_of_both(small, large).text, "last key ignored");
}

TEST(Reach, LeavesOutOtherFaultsWithTheSameSymptom) {
  Simulation kernel({"kv_len > 256", "kv_len == 1", "q_len == 1 and dtype == f32", "mask == bool"});
  EXPECT_EQ(kernel.condition_around("sdpa:kv_len=513,q_len=20"), "kv_len > 256");
}

TEST(Reach, LuckAndValuesThatHideAFaultAddNoTerm) {
  Simulation kernel({"kv_len > 256"});
  kernel.hides = [](const Case& c) {
    return c.inputs == Pattern::needle || (c.seed > 0 && hash_text(case_id(c)) % 50 == 0);
  };
  const Reach reach = kernel.reach_of({parse_case_id("sdpa:kv_len=513")}).value_or(Reach());
  EXPECT_EQ(reach.when.text(), "kv_len > 256");
  EXPECT_FALSE(reach.passes.empty());
}

TEST(Reach, ScatteredFailuresBearOutNoCondition) {
  Simulation kernel({""});
  kernel.hides = [](const Case& c) { return c != Case() && hash_text(case_id(c)) % 10 != 0; };
  EXPECT_FALSE(kernel.reach_of({Case()}).value_or(Reach()).is_borne_out());
  EXPECT_FALSE(Simulation({"kv_len > 256"}).reach_of({Case()}));
}

}  // namespace
}  // namespace attest
