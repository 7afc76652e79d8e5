#include <numeric>

#include "model/case_id.h"
#include "oracle/roundoff.h"
#include "run/known_passes.h"
#include "support/checks.h"

namespace attest {
namespace {

Reference reference_of(const std::string& id, const ReferenceOptions& options = {}) {
  return compute_reference(make_problem(parse_case_id(id)), options);
}

void expect_same_row(const Expected& part, const Expected& whole) {
  const size_t first = (std::ranges::find(whole.rows, part.rows[0]) - whole.rows.begin()) * whole.shape[3];
  for (size_t d = 0; d < part.value.size(); ++d) {
    ASSERT_NEAR(part.value[d], whole.value.at(first + d), 1e-13) << whole.name;
    ASSERT_NEAR(part.variance[d] / whole.variance[first + d], 1, 1e-5) << whole.name;
  }
}

// If this fails, a stored pass may no longer hold: raise model_version with the figures.
TEST(Reference, KeepsItsBoundsWhileTheModelKeepsItsVersion) {
  ASSERT_EQ(model_version, 2);
  const Reference reference =
      reference_of("sdpa:backward=true,causal=top_left,dtype=bf16,head_dim=24,kv_heads=1,kv_len=150,q_len=130");
  const double sums[] = {0.0054178009, 0.0048851794, 0.0061516269, 0.0067737857};
  for (size_t i = 0; i < 4; ++i)
    EXPECT_NEAR(std::reduce(reference[i].variance.begin(), reference[i].variance.end()) / sums[i], 1, 1e-5) << i;
}

TEST(Reference, IsTheSameWhenHiddenKeysAreSkipped) {
  const std::string id =
      "sdpa:backward=true,dtype=f16,head_dim=8,kv_len=300,mask=float,mask_pattern=leading,q_len=100,window_left=40";
  const Reference skipping = reference_of(id), whole = reference_of(id + ",mask_grad=true");  // That needs every key.
  for (size_t i = 0; i < skipping.size(); ++i) {
    for (size_t at = 0; at < skipping[i].value.size(); ++at) {
      ASSERT_NEAR(skipping[i].value[at], whole[i].value[at], 1e-13) << whole[i].name;
      ASSERT_NEAR(skipping[i].variance[at] / whole[i].variance[at], 1, 1e-5) << whole[i].name;
    }
  }
}

TEST(Reference, IsWholeAndInOrderWhenThreadsShareIt) {
  for (const std::string more : {"", ",backward=true"}) {
    const std::string id = "sdpa:batch=3,causal=top_left,head_dim=4,kv_heads=2,kv_len=900,q_heads=4,q_len=901" + more;
    const Reference whole = reference_of(id);
    for (const Expected& expected : whole) {
      EXPECT_EQ(std::ssize(expected.value), element_count(expected.shape));
      EXPECT_EQ(std::ranges::adjacent_find(expected.rows, std::greater_equal()), expected.rows.end());
    }
    for (const Index row : {Index{0, 0, 5, 0}, {1, 2, 450, 0}, {2, 3, 900, 0}}) {
      const Reference part = reference_of(id, {.only_row = row});
      expect_same_row(part[0], whole[0]);
      if (!more.empty()) expect_same_row(part[1], whole[1]);
    }
  }
}

TEST(ReferenceCache, ServesOtherLayoutsOfAProblemAndNothingElse) {
  ReferenceCache cache;
  const Problem first = make_problem(parse_case_id("sdpa:q_layout=bshd"));
  const Reference* made = &Oracle(first, &cache).plain({});
  const auto is_served = [&](const std::string& id, const Precision& classes = {}) {
    const Problem problem = make_problem(parse_case_id(id));
    return &Oracle(problem, &cache).plain(classes) == made;
  };
  EXPECT_TRUE(is_served("sdpa"));
  EXPECT_TRUE(is_served("sdpa:k_layout=strided", {PrecisionClass::stored_accumulators}));
  EXPECT_FALSE(is_served("sdpa:q_layout=bshd", {PrecisionClass::tf32}));
  EXPECT_FALSE(is_served("sdpa:q_layout=bshd,seed=1"));
  EXPECT_FALSE(is_served("sdpa:k_alias=unfold,q_layout=bshd"));
}

TEST(PassKey, ChangesWithTheCaseTheClassesTheMaskOfDropoutAndEachBit) {
  Problem problem = make_problem(parse_case_id("sdpa"));
  const Outputs outputs = {{"out", Tensor::filled(DType::f32, out_shape(problem.c), 1)}};
  std::set<std::string> keys = {pass_key(problem, outputs, {}), pass_key(problem, outputs, {})};
  EXPECT_EQ(keys.size(), 1);
  keys.insert(pass_key(problem, outputs, {PrecisionClass::tf32}));
  *outputs.at("out").address({0, 1, 15, 63}) ^= std::byte{1};
  keys.insert(pass_key(problem, outputs, {}));
  problem.c.seed = 1;
  keys.insert(pass_key(problem, outputs, {}));
  for (const double kept : {0, 1}) {
    problem.keep = Tensor::filled(DType::boolean, score_shape(problem.c), kept);
    keys.insert(pass_key(problem, outputs, {}));
  }
  EXPECT_EQ(keys.size(), 6);
}

}  // namespace
}  // namespace attest
