#include "triage/shrink.h"

#include "model/case_id.h"
#include "support/checks.h"
#include "triage/boundary.h"
#include "triage/same_fault.h"

namespace attest {
namespace {

using enum Outcome;

std::pair<std::string, std::string> shrunk(const std::string& id, const std::function<Outcome(const Case&)>& kernel) {
  const Probe probe = [&](const Case& c) { return joined_result(Identity{case_id(c)}, Judgement{kernel(c)}); };
  Case c = parse_case_id(id);
  shrink(c, probe);
  return {case_id(c), joined(find_boundary(c, parse_case_id(id), probe), ", ")};
}

TEST(Shrink, FindsATileTail) {
  const auto [id, boundary] = shrunk("sdpa:dtype=f16,kv_len=1037,q_len=700,mask=bool", [](const Case& c) {
    return c.kv_len > 64 && c.kv_len % 64 != 0 && size_of(c.dtype) == 2 ? mismatch : pass;
  });
  EXPECT_EQ(id, "sdpa:dtype=f16,head_dim=1,kv_len=65,q_heads=1,q_len=1");
  EXPECT_EQ(boundary, "from kv_len 65 but not at 128 or 256, only when dtype in [f16, bf16]");
}

TEST(Shrink, StepsOverSizesThatTheKernelRefuses) {
  const auto [id, boundary] = shrunk("sdpa:head_dim=256", [](const Case& c) {
    return c.head_dim % 8 != 0 ? unsupported : c.head_dim > 160 ? crash : pass;
  });
  EXPECT_EQ(boundary, "from head_dim 168 (160 passes)");
}

TEST(Shrink, SaysWhereABandEnds) {
  EXPECT_EQ(
      shrunk("sdpa:head_dim=80", [](const Case& c) { return c.head_dim >= 48 && c.head_dim <= 96 ? crash : pass; })
          .second,
      "from head_dim 48 but not at 128");
}

TEST(Shrink, KeepsEqualLengthsAndGroups) {
  const auto [id, boundary] = shrunk("sdpa:q_heads=32,kv_heads=8,q_len=300,kv_len=300", [](const Case& c) {
    return c.q_len == c.kv_len && c.kv_heads > 1 && c.group() > 1 ? mismatch : pass;
  });
  EXPECT_EQ(id, "sdpa:head_dim=1,kv_heads=2,kv_len=1,q_heads=4,q_len=1");
  EXPECT_EQ(boundary, "from kv_heads 2, only when q_len == kv_len, only when kv_heads < q_heads");
}

TEST(Shrink, ShortensAReplay) {
  EXPECT_EQ(shrunk("sdpa_with_kv_cache:cache_len=512,start_pos=40,steps=111+1+57+1",
                   [](const Case& c) { return c.step_lengths().size() > 1 ? corruption : pass; })
                .first,
            "sdpa_with_kv_cache:cache_len=2,head_dim=1,q_heads=1,steps=1+1");
}

TEST(Shrink, DoesNotSlipToAnotherFaultOfWrongValues) {
  const auto [id, boundary] = shrunk("sdpa:causal=top_left,head_dim=256,kv_len=100", [](const Case& c) {
    return c.causal == Causal::none ? pass : c.kv_len == 1 ? nonfinite : c.head_dim > 128 ? mismatch : pass;
  });
  EXPECT_EQ(id, "sdpa:causal=top_left,head_dim=129,kv_len=2,q_heads=1,q_len=1");
}

TEST(Shrink, StopsWhileTheErrorIsClear) {
  // Its share of the bound is 1 at 100 keys, and grows with them.
  const Probe probe = [](const Case& c) {
    const double share = static_cast<double>(c.kv_len) / 100;
    const TensorCheck check{.tensor = "out", .max_share = share};
    return joined_result(Identity{case_id(c)}, Judgement{share > 1 ? mismatch : pass, "", {check}});
  };
  Case c = parse_case_id("sdpa:kv_len=4096");
  Laboratory laboratory(probe, {probe(c)});
  shrink_keeping_fault(c, laboratory, Margin::clear);
  EXPECT_EQ(c.kv_len, 400);
  shrink_keeping_fault(c, laboratory, Margin::any);
  EXPECT_EQ(c.kv_len, 101);
}

}  // namespace
}  // namespace attest
