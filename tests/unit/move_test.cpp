#include "model/case_id.h"
#include "plan/fitted_plan.h"
#include "support/checks.h"

namespace attest {
namespace {

using Takes = std::function<bool(const Case&)>;

Survey survey_of(const Takes& takes) {
  return {[takes](const Case& c) { return takes(c) ? Reception() : Reception{Reaction::raised, "no"}; }, {}};
}

std::vector<Case> cases_inside(const Takes& takes, const std::string& filter = "") {
  Survey survey = survey_of(takes);
  std::vector<Case> cases;
  for (const PlannedCase& planned : make_fitted_plan({{"pr"}, filter}, source_path("cases"), {&survey})) {
    if (planned.assignments.at(0).outside.empty()) cases.push_back(parse_case_id(planned.id));
  }
  return cases;
}

TEST(Moving, AWideLaneKeepsEveryCaseAsItIsWritten) {
  Survey survey = survey_of([](const Case&) { return true; });
  EXPECT_EQ(ids_of(make_fitted_plan({{"pr"}}, source_path("cases"), {&survey})),
            ids_of(make_plan({{"pr"}}, source_path("cases"))));
}

TEST(Moving, EveryCaseThatIsSaidToBeInsideIsTaken) {
  const Takes lanes[] = {
      [](const Case& c) {
        return c.dtype == DType::f16 && c.head_dim == 72 && c.v_head_dim == 72 && c.mask == Mask::none;
      },
      [](const Case& c) { return c.head_dim == 576 && c.v_head_dim == 512 && c.kv_heads == 1 && !c.backward; },
      [](const Case& c) { return c.head_dim == 48 && c.q_heads == c.kv_heads; },
      [](const Case& c) { return c.head_dim % 8 == 0 && c.head_dim <= (c.dtype == DType::f32 ? 64 : 256); },
      [](const Case& c) {
        return c.q_heads == 32 && c.kv_heads == 8 && c.causal == Causal::top_left && !c.has_cache();
      },
      [](const Case& c) { return c.page_size > 0 && c.page_size % 16 == 0 && c.dtype == DType::bf16; }};
  for (const Takes& takes : lanes) {
    const std::vector<Case> cases = cases_inside(takes);
    EXPECT_GT(cases.size(), 500) << &takes - lanes;
    for (const Case& c : cases) EXPECT_TRUE(takes(c)) << case_id(c);
  }
}

TEST(Moving, OnlyCarriersChange) {
  Survey survey =
      survey_of([](const Case& c) { return c.dtype == DType::bf16 && c.head_dim == 128 && c.v_head_dim == 128; });
  const Fit fit = fit_to_domain(
      parse_case_id("sdpa:batch=3,causal=top_left,head_dim=8,inputs=needle,kv_len=513,q_layout=bshd,scale=0.3"), {},
      survey);
  EXPECT_EQ(case_id(fit.c),
            "sdpa:batch=3,causal=top_left,dtype=bf16,head_dim=128,inputs=needle,kv_len=513,q_layout=bshd,scale=0.3");
  EXPECT_TRUE(fit.assignment.is_moved);
}

TEST(Moving, ValuesOfAWiderRangeStayInTheirType) {
  Survey survey = survey_of([](const Case& c) { return c.dtype == DType::f16; });
  EXPECT_FALSE(fit_to_domain(parse_case_id("sdpa:dtype=bf16,v_exp=110"), {}, survey).assignment.is_called);
}

TEST(Moving, CasesSpreadOverTheDomainWithFewSpecialisations) {
  std::map<std::pair<DType, int64_t>, size_t> counts;
  const Takes takes = [](const Case& c) {
    return traits_of(c.dtype).is_narrow() && c.head_dim == c.v_head_dim &&
           (c.head_dim == 64 || c.head_dim == 160 || c.head_dim == 256);
  };
  for (const Case& c : cases_inside(takes)) ++counts[{c.dtype, c.head_dim}];
  EXPECT_EQ(counts.size(), 6);
  for (const auto& [specialisation, count] : counts) EXPECT_GT(count, 150);
}

TEST(Moving, WhatARuleExcusesNeitherEndsTheSearchNorJoinsTheDomain) {
  Survey survey(
      [](const Case& c) {
        if (c.dtype != DType::bf16) return Reception{Reaction::excused};
        return c.head_dim == 160 ? Reception() : Reception{Reaction::raised, "no"};
      },
      {});
  EXPECT_EQ(fit_to_domain(parse_case_id("sdpa:dtype=bf16"), {}, survey).c.head_dim, 160);
  EXPECT_EQ(case_id(fit_to_domain(parse_case_id("sdpa"), {}, survey).c), "sdpa");
  EXPECT_FALSE(survey.domain().is_taken(type_trait(DType::f32)));
}

TEST(Moving, AFilterHoldsOfTheCaseThatRuns) {
  const Takes takes = [](const Case& c) { return c.dtype == DType::bf16 && c.head_dim == 160; };
  EXPECT_TRUE(cases_inside(takes, "dtype == f16").empty());
  EXPECT_EQ(cases_inside(takes, "head_dim == 160").size(), cases_inside(takes).size());
}

}  // namespace
}  // namespace attest
