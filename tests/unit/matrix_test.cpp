#include "oracle/matrix.h"

#include "inputs/random.h"
#include "support/checks.h"

namespace attest {
namespace {

Matrix drawn(int64_t rows, int64_t columns, int64_t seed) {
  Matrix a(rows, columns);
  for (int64_t i = 0; i < rows; ++i) RandomRow(seed, Stream::q, 0, 0, i).fill_uniform(a.row(i));
  return a;
}

void expect_product(const Matrix& got, const Matrix& a, const Matrix& b, int64_t first_key, double tolerance) {
  for (int64_t i = 0; i < got.rows; ++i) {
    for (int64_t j = 0; j < got.columns; ++j) {
      double sum = 0;
      for (int64_t k = 0; k < a.columns; ++k) sum += a(i, k) * b(first_key + k, j);
      ASSERT_NEAR(got(i, j), sum, tolerance * sum) << a.rows << " x " << a.columns << " x " << b.columns;
    }
  }
}

TEST(Matrix, ProductsAreRightAtEveryTileEdge) {
  for (const int64_t rows : {1, 5, 13}) {
    for (const int64_t inner : {0, 1, 129}) {
      for (const int64_t columns : {1, 7, 16, 33, 64, 131}) {
        const Matrix a = drawn(rows, inner, 1), b = drawn(inner + 5, columns, 2);
        const KeyRange keys{3, 3 + inner};
        expect_product(sum_over_keys(a, b, keys), a, b, 3, 1e-14);
        expect_product(sum_over_keys(Magnitudes(a), Magnitudes(b), keys), a, b, 3, 1e-5);
        const Matrix right = drawn(inner, columns, 3);
        expect_product(product_by_key(a, right, {0, columns}), a, right, 0, 1e-14);
        Matrix sum = Matrix::zeros(rows, columns);
        add_over_queries(sum, transposed(a), right, {0, rows});
        expect_product(sum, a, right, 0, 1e-14);
      }
    }
  }
}

TEST(Matrix, AVarianceIsTakenInFloat32OnlyWhereNothingUnderflows) {
  for (const double unit : {1e-80, 1.0, 1e80}) {
    for (const auto& [small, is_narrow] : {std::pair{1e-30, true}, {1e-40, false}}) {
      Matrix a = Matrix::zeros(2, 2);
      a(0, 0) = unit;
      a(1, 1) = unit * small;
      const Magnitudes factor(a);
      EXPECT_EQ(!factor.narrow.empty(), is_narrow);
      expect_product(sum_over_keys(factor, factor, {0, 2}), a, a, 0, 1e-6);
    }
  }
}

TEST(Matrix, ExponentialsAreRightToTheLastBits) {
  std::vector<double> values = {-HUGE_VAL, -300};
  for (int i = 0; i < 1001; ++i) values.push_back(3 - 0.26 * i);
  const std::vector<double> scores = values;
  const double sum = exponentiate(values, 3);
  EXPECT_EQ(values[0] + values[1], 0);
  for (size_t i = 2; i < values.size(); ++i) ASSERT_NEAR(values[i] / std::exp(scores[i] - 3), 1, 4.5e-16) << scores[i];
  EXPECT_NEAR(sum, 1 / (1 - std::exp(-0.26)), 1e-13);
}

}  // namespace
}  // namespace attest
