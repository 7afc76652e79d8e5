#include <set>

#include "model/case_id.h"
#include "oracle/oracle.h"
#include "plan/cover.h"
#include "plan/plan.h"
#include "support/checks.h"

namespace attest {
namespace {

TEST(Cover, HasEveryAllowedCombinationInFewCases) {
  const std::vector<size_t> sizes = {5, 4, 3, 3, 2, 2};
  const auto allowed = [](const Choice& c) { return c[0] != c[1] && c[2] + c[3] != 2; };
  for (const size_t strength : {2, 3}) {
    const auto combinations_of = [&](size_t wanted, size_t& count) {
      std::set<Choice> seen;
      cover(sizes, wanted, allowed, [&](const Choice& choice) {
        ++count;
        EXPECT_TRUE(allowed(choice));
        for (unsigned axes = 0; axes < 64; ++axes) {
          Choice part = choice;
          for (size_t i = 0; i < 6; ++i) part[i] = (axes >> i & 1) != 0 ? part[i] : 99;
          if (std::popcount(axes) == strength) seen.insert(part);
        }
      });
      return seen;
    };
    size_t few = 0, all = 0;
    EXPECT_EQ(combinations_of(strength, few), combinations_of(6, all));
    EXPECT_EQ(all, 384);
    EXPECT_LT(few, strength == 2 ? 25 : 80);
  }
}

TEST(Suites, EveryIdParsesBackToItself) {
  for (const PlannedCase& planned : make_plan({{"pr", "large"}}, source_path("cases")))
    ASSERT_EQ(case_id(parse_case_id(planned.id)), planned.id);
}

TEST(Suites, AtEveryLongDecodeShapeALazyKernelFails) {
  std::map<std::string, std::set<std::string>> caught;
  for (const PlannedCase& planned : make_plan({{"pr"}, "q_len == 1 and kv_len >= 4096"}, source_path("cases"))) {
    const Problem problem = make_problem(parse_case_id(planned.id));
    Problem blind = problem;
    blind.c.scale = 0;
    const Buffer<double> mean = compute_reference(blind, {}).front().value;
    auto& kernels =
        caught[std::to_string(problem.c.kv_len) + " " + name_of(problem.c.dtype) + " " + name_of(problem.c.op)];
    Oracle oracle(problem);
    for (const std::string kernel : {"zeros", "NaN", "ignores q and k"}) {
      const Tensor out = Tensor::contiguous(problem.c.dtype, out_shape(problem.c));
      size_t next = 0;
      fill_rows(out, [&](int64_t, int64_t, int64_t, std::span<double> row) {
        for (double& x : row) x = kernel == "zeros" ? 0 : kernel == "NaN" ? NAN : mean[next++];
      });
      if (is_failure(oracle.judge({{"out", out}}).outcome)) kernels.insert(kernel);
    }
  }
  EXPECT_GE(caught.size(), 10);
  for (const auto& [shape, kernels] : caught) EXPECT_EQ(kernels.size(), 3) << shape;
}

}  // namespace
}  // namespace attest
