#include "call/features.h"
#include "call/presentation.h"
#include "model/case_id.h"
#include "model/parameter.h"
#include "run/gpu_judgement.h"
#include "support/checks.h"
#include "support/simulated.h"

namespace attest {
namespace {

TEST(Types, TheTraitsOfEachNarrowOneDescribeAllItsValues) {
  for (const DTypeTraits& type : dtype_table) {
    for (uint32_t bits = 0; type.is_narrow() && bits >> 8 * type.bytes == 0; ++bits) {
      const double value = load(type.value, reinterpret_cast<const std::byte*>(&bits));
      ASSERT_EQ(std::isnan(detail::from_bits(type, bits)), std::isnan(value)) << type.name << " " << bits;
      if (std::isnan(value)) continue;
      ASSERT_EQ(detail::from_bits(type, bits), value) << type.name << " " << bits;
      ASSERT_EQ(detail::to_bits(type, value), bits) << type.name << " " << bits;
    }
  }
}

TEST(Types, CodesAreStoredAsTheNearestAndSaturate) {
  for (const DTypeTraits& type : dtype_table) {
    const auto stored = [&](double x) { return Tensor::filled(type.value, {1, 1, 1, 1}, x).at({}); };
    if (!type.holds_codes) continue;
    for (int step = 0; step < 900; ++step) {
      const double x = 0x1p-19 * std::pow(1.03125, step);
      const double nearest = std::min(type.is_floating() ? round_to(type.value, x) : std::nearbyint(x), type.largest);
      ASSERT_EQ(stored(x), nearest) << type.name << " " << x;
      ASSERT_EQ(stored(-x), -nearest) << type.name << " " << x;
    }
  }
}

TEST(Types, UnusedMemoryReadsAsNan) {
  for (const DTypeTraits& type : dtype_table) {
    if (!type.is_floating()) continue;
    EXPECT_TRUE(std::isnan(Tensor::contiguous(type.value, {1, 1, 1, 1}).at({}))) << type.name;
  }
}

TEST(Features, AWorkerGetsOnlyTheTypesAndFeaturesThatItLists) {
  const Case c = parse_case_id("sdpa:dtype=bf16,softcap=2");
  EXPECT_EQ(why_not_taken(c, {.features = {"softcap"}}), "");
  EXPECT_TRUE(mentions(why_not_taken(c, {}), {"the feature 'softcap'"}));
  EXPECT_TRUE(mentions(why_not_taken(c, {.features = {"softcap"}, .dtypes = {"f32"}}), {"the type bf16"}));
}

TEST(Features, APartRefusesWhatItDoesNotList) {
  const Case c = parse_case_id("sdpa:alibi=true,causal=top_left,q_len=7");
  EXPECT_EQ(first_unhandled(c, {"causal"}), "alibi");
  EXPECT_EQ(unmodelled_part(c), "");
  EXPECT_EQ(reach_needed(c, {}), GpuReach::serving);
  EXPECT_EQ(reach_needed(parse_case_id("sdpa:dropout=0.5"), {}), GpuReach::beyond);
}

TEST(Presentations, NoCallIsLargerThanItsSizeAndItsGuardBands) {
  const Strings features = {"kv_cache"};
  const Strings ids = suite_ids("pr");
  for (size_t i = 0; i < ids.size(); i += 23) {
    const Problem problem = make_problem(parse_case_id(ids[i]));
    const Presentation& presentation = presentation_of(problem.c, features);
    const Request request = presentation.encode(problem, presentation.steps(problem.c) - 1, features);
    std::set<const Storage*> storages;
    for (const auto* operands : {&request.inputs, &request.outputs}) {
      for (const auto& [name, operand] : *operands) storages.insert(operand.tensor.storage.get());
    }
    double bytes = 0;
    for (const Storage* storage : storages) bytes += static_cast<double>(storage->size()) - 2 * guard_bytes;
    EXPECT_LE(bytes, presentation.size(problem.c)) << ids[i];
  }
}

}  // namespace
}  // namespace attest
