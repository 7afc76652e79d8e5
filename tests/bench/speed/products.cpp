#include "products.h"

#include <dlfcn.h>

#include "measure.h"
#include "oracle/reference.h"
#include "oracle/roundoff.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr int length = 1024, head_dim = 64, rounds = 9;

Matrix filled(int64_t rows, int64_t columns) {
  return tabulate(rows, columns,
                  [](int64_t i) { return [i](int64_t j) { return 1 / static_cast<double>(1 + i + j); }; });
}

double median_rate(double operations, const std::function<void()>& work) {
  std::vector<double> seconds(rounds);
  for (double& each : seconds) each = seconds_of(work);
  std::ranges::sort(seconds);
  return operations / seconds[rounds / 2] / 1e9;
}

// One of each kind, in blocks of the oracle's size.
void multiply_one_head(const Matrix& k, const Matrix& k_t, Matrix& sum) {
  for (int64_t first = 0; first < length; first += block_rows) {
    const Matrix q = filled(std::min<int64_t>(block_rows, length - first), head_dim);
    const Matrix scores = product_by_key(q, k_t, {0, length});
    add_over_queries(sum, scores, sum_over_keys(scores, k, {0, length}), {0, length});
  }
}

double oracle_rate() {
  constexpr int heads_per_core = 16;
  const Matrix k = filled(length, head_dim), k_t = transposed(k);
  return median_rate(3 * 2.0 * length * length * head_dim * heads_per_core * core_count(), [&] {
    parallel_for(core_count(), core_count(), [&](size_t, size_t) {
      Matrix sum = Matrix::zeros(length, head_dim);
      for (int head = 0; head < heads_per_core; ++head) multiply_one_head(k, k_t, sum);
    });
  });
}

double dgemm_rate(const std::string& blas) {
  using Dgemm =
      void (*)(int, int, int, int, int, int, double, const double*, int, const double*, int, double, double*, int);
  void* library = dlopen(blas.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  const auto dgemm = reinterpret_cast<Dgemm>(dlsym(library, "cblas_dgemm"));
  constexpr int row_major = 101, as_is = 111, repeats = 6;
  const Matrix a = filled(length, length);
  Matrix c(length, length);
  return median_rate(repeats * 2.0 * length * length * length, [&] {
    for (int i = 0; i < repeats; ++i)
      dgemm(row_major, as_is, as_is, length, length, length, 1, a[0], a.stride, a[0], a.stride, 0, c[0], c.stride);
  });
}

}  // namespace

void time_products(const std::string& blas) {
  const double own = oracle_rate(), tuned = dgemm_rate(blas);
  std::printf("  oracle %.0f GFLOP/s, OpenBLAS %.0f GFLOP/s, on %d cores\n", own, tuned, core_count());
  print_verdict("products: % of a tuned DGEMM", 100 * own / tuned, true, 60);
}

}  // namespace attest
