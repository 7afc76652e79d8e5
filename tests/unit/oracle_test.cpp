#include "oracle/oracle.h"

#include "model/case_id.h"
#include "support/checks.h"

namespace attest {
namespace {

void assign(const Tensor& tensor, const std::vector<double>& values) {
  size_t next = 0;
  fill_rows(tensor, [&](int64_t, int64_t, int64_t, std::span<double> row) {
    for (double& x : row) x = values.at(next++);
  });
}

std::vector<double> values_of(const Problem& problem) {
  const Reference reference = compute_reference(problem, {});
  return {reference.front().value.begin(), reference.front().value.end()};
}

// Scores ln 1, ln 3 for the first query and ln 1, ln 9 for the second; values 10 and 20.
std::vector<double> two_by_two(const std::string& more, const std::vector<double>& mask = {}) {
  const Problem problem = make_problem(parse_case_id("sdpa:dtype=f64,head_dim=1,q_heads=1,q_len=2,kv_len=2" + more));
  assign(problem.q, {1, 2});
  assign(problem.k, {0, std::log(3.0)});
  assign(problem.v, {10, 20});
  if (problem.mask) assign(*problem.mask, mask);
  return values_of(problem);
}

void expect_near(const std::vector<double>& got, const std::vector<double>& expected) {
  ASSERT_EQ(got.size(), expected.size());
  for (size_t i = 0; i < got.size(); ++i) EXPECT_NEAR(got[i], expected[i], 1e-13) << i;
}

/// Judges the reference itself, after `distort(value, index)` and rounding.
Judgement judge_distorted(const std::string& id, const std::function<double(double, size_t)>& distort) {
  const Problem problem = make_problem(parse_case_id(id));
  std::vector<double> values = values_of(problem);
  for (size_t i = 0; i < values.size(); ++i) values[i] = distort(values[i], i);
  const Tensor out = Tensor::contiguous(problem.c.dtype, out_shape(problem.c));
  assign(out, values);
  return Oracle(problem).judge({{"out", out}});
}

TEST(Reference, MatchesValuesWorkedOutOnPaper) {
  expect_near(two_by_two(""), {17.5, 19});
  expect_near(two_by_two(",causal=top_left"), {10, 19});
  expect_near(two_by_two(",scale=0"), {15, 15});
  expect_near(two_by_two(",scale=-1"), {12.5, 11});
  expect_near(two_by_two(",mask=bool", {0, 1, 0, 0}), {20, 0});
  expect_near(two_by_two(",mask=float", {std::log(3.0), 0, 0, -HUGE_VAL}), {15, 10});
}

TEST(Judgement, PassesACorrectlyRoundedResult) {
  for (const std::string dtype : {"f64", "f32", "f16", "bf16"}) {
    EXPECT_EQ(judge_distorted("sdpa:kv_len=300,dtype=" + dtype, [](double x, size_t) { return x; }).outcome,
              Outcome::pass);
  }
}

TEST(Judgement, FindsOneWrongElement) {
  const Judgement judgement = judge_distorted("sdpa", [](double x, size_t i) { return x + (i == 70 ? 1e-4 : 0); });
  EXPECT_EQ(judgement.outcome, Outcome::mismatch);
  EXPECT_EQ(judgement.checks[0].worst->index, (Shape{0, 0, 1, 6}));
}

TEST(Judgement, FindsTruncationByItsBias) {
  const auto truncate = [](double x, size_t) { return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 45 << 45); };
  const TensorCheck check = judge_distorted("sdpa:dtype=bf16,q_len=128", truncate).checks[0];
  EXPECT_LT(check.max_share, 1);
  EXPECT_GT(check.bias_share, 1);
}

TEST(Judgement, NeverPassesNaNOrZeros) {
  EXPECT_EQ(judge_distorted("sdpa", [](double x, size_t i) { return i == 5 ? NAN : x; }).outcome, Outcome::nonfinite);
  EXPECT_EQ(judge_distorted("sdpa:dtype=bf16,kv_len=8192,q_len=1", [](double, size_t) { return 0; }).outcome,
            Outcome::mismatch);
}

TEST(Judgement, ANonFiniteInputMustReachTheOutputExceptThroughAMask) {
  const auto outcome = [](const std::string& id, size_t from, size_t to) {
    return judge_distorted(id, [&](double x, size_t i) { return i >= from && i < to ? NAN : x; }).outcome;
  };
  const std::string id = "sdpa:causal=top_left,head_dim=1,kv_len=3,q_len=3,special=nan,special_at=last,special_in=v";
  EXPECT_EQ(outcome(id, 0, 0), Outcome::nonfinite);
  EXPECT_EQ(outcome(id, 2, 3), Outcome::pass);
  EXPECT_EQ(outcome(id, 0, 3), Outcome::pass);
  EXPECT_EQ(outcome(id, 0, 4), Outcome::nonfinite);  // The other head.
}

TEST(Judgement, IsInconclusiveWhenZerosWouldPass) {
  EXPECT_EQ(judge_distorted("sdpa:scale=1e6", [](double x, size_t) { return x; }).outcome, Outcome::inconclusive);
}

}  // namespace
}  // namespace attest
