#include "run/digest.h"

#include "support/checks.h"

namespace attest {
namespace {

Tensor counting(const Index& strides) {
  Tensor tensor = Tensor::strided(DType::f32, {1, 1, 2, 2}, strides);
  fill_rows(tensor, [](int64_t, int64_t, int64_t s, std::span<double> row) { row[0] = 2 * s, row[1] = 2 * s + 1; });
  return tensor;
}

// The check value that xz stores for the float32 values 0, 1, 2, 3.
TEST(Digest, IsTheCrc64OfTheElementsInAnyLayout) {
  EXPECT_EQ(digests_of({{"out", counting({4, 4, 2, 1})}}).at("out"), "86bd99608f2b6b6b");
  EXPECT_EQ(digests_of({{"out", counting({9, 9, 1, 5})}}).at("out"), "86bd99608f2b6b6b");
}

TEST(Digest, TakesAllNansAsOneButTellsZerosApart) {
  const auto of = [](double value) { return digests_of({{"out", Tensor::filled(DType::f16, {1, 1, 1, 1}, value)}}); };
  EXPECT_EQ(of(NAN), of(-NAN));
  EXPECT_NE(of(0.0), of(-0.0));
}

TEST(Digest, LeavesOutThePaddingOfShortSequences) {
  const Case c{.batch = 5, .varlen = true};
  const auto with_junk_in_row = [&](int64_t row) {
    const Outputs outputs = {{"out", Tensor::filled(c.dtype, out_shape(c), 1)}};
    outputs.at("out").write_row(4, 0, row, std::vector<double>(c.v_head_dim, row + 2));
    clear_padding(c, outputs);
    return digests_of(outputs);
  };
  EXPECT_EQ(with_junk_in_row(1), with_junk_in_row(2));
  EXPECT_NE(with_junk_in_row(0), with_junk_in_row(1));
}

}  // namespace
}  // namespace attest
