#include "inputs/problem.h"
#include "inputs/random.h"
#include "model/case_id.h"
#include "support/checks.h"

namespace attest {
namespace {

TEST(DType, EverySixteenBitValueSurvivesLoadAndStore) {
  for (const DType type : {DType::f16, DType::bf16}) {
    for (uint32_t bits = 0; bits < 0x10000; ++bits) {
      uint16_t in = bits, out = 0;
      const double value = load(type, reinterpret_cast<std::byte*>(&in));
      store(type, reinterpret_cast<std::byte*>(&out), value);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(load(type, reinterpret_cast<std::byte*>(&out))) : in == out) << bits;
    }
  }
}

TEST(DType, RoundsOnceToNearestEven) {
  EXPECT_EQ(round_to(DType::f16, 2049), 2048);
  EXPECT_EQ(round_to(DType::f16, 2051), 2052);
  EXPECT_EQ(round_to(DType::f16, 0x1.8p-24), 0x1p-23);
  EXPECT_EQ(round_to(DType::f16, -65520), -HUGE_VAL);
  EXPECT_EQ(round_to(DType::bf16, 257 + 1e-9), 258);  // Through float32 it would be 256.
}

TEST(DType, AStoreRoundsAsRoundToDoes) {
  for (uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const double low = load(DType::f16, reinterpret_cast<std::byte*>(&bits));
    const double half_step = std::ldexp(1.0, std::max(bits >> 10, 1) - 26);
    for (const double x : {low + half_step * (1 - 1e-9), low + half_step, -low - half_step * (1 + 1e-9), low * 1e300}) {
      std::byte stored[2];
      store(DType::f16, stored, x);
      ASSERT_EQ(load(DType::f16, stored), round_to(DType::f16, x)) << x;
    }
  }
}

TEST(Random, NormalValuesHaveTheRightMoments) {
  const RandomRow row(1, Stream::q, 0, 0, 0);
  constexpr int n = 400'000;
  double moments[5] = {};
  for (int i = 0; i < n; ++i) {
    for (int power = 1; power <= 4; ++power) moments[power] += std::pow(row.normal(i), power) / n;
  }
  EXPECT_NEAR(moments[1], 0, 0.01);
  EXPECT_NEAR(moments[2], 1, 0.01);
  EXPECT_NEAR(moments[4], 3, 0.15);
}

TEST(Inputs, DoNotDependOnTheLayout) {
  const std::string base =
      "sdpa:backward=true,batch=2,head_dim=5,kv_heads=1,kv_len=7,mask=float,q_len=3,k_alias=unfold";
  const Problem plain = make_problem(parse_case_id(base));
  for (const std::string& layout : names_of<Layout>()) {
    std::string id = base;
    for (const char* tensor : {"q", "k", "v", "mask", "grad"}) id += std::string(",") + tensor + "_layout=" + layout;
    const Problem other = make_problem(parse_case_id(id));
    const std::pair<Tensor, Tensor> pairs[] = {{plain.q, other.q},
                                               {plain.k, other.k},
                                               {plain.v, other.v},
                                               {*plain.mask, *other.mask},
                                               {*plain.grad_out, *other.grad_out}};
    for (const auto& pair : pairs) {
      for_each_row(pair.first.shape, [&](int64_t b, int64_t h, int64_t s) {
        for (int64_t d = 0; d < pair.first.shape[3]; ++d)
          ASSERT_EQ(pair.first.at({b, h, s, d}), pair.second.at({b, h, s, d})) << layout;
      });
    }
    EXPECT_EQ(other.q.strides == plain.q.strides && other.q.offset == 0, layout == "contiguous") << layout;
  }
}

// Stored case ids replay only while these hold. The values come from a separate implementation in Python.
TEST(Inputs, KeepTheirBitsForEver) {
  const Problem problem = make_problem(parse_case_id("sdpa:dtype=f64,seed=5"));
  EXPECT_EQ(problem.q.at({0, 0, 0, 0}), -0x1.8aebdaa1d7973p+0);
  EXPECT_EQ(problem.k.at({0, 1, 2, 3}), 0x1.ddfcefc82d0fdp-4);
  EXPECT_EQ(problem.v.at({0, 1, 15, 63}), 0x1.3a6c816e8e2aap-1);
}

}  // namespace
}  // namespace attest
