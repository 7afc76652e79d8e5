// Tiled attention with an online softmax, for CUDA and HIP. It is written to be read, not to be fast.
//
// Thread (row, lane) of a block owns one score of the current tile, and the columns lane, lane + tile, ... of that row
// of the result. Threads meet only in shared memory, behind __syncthreads(), so the wavefront may have any width.
#if defined(__CUDACC__)
#include <cuda_fp16.h>
#endif
#include "arguments.h"

namespace tiled {

constexpr int columns_per_thread = max_head_dim / tile;
using Tile = float[tile][tile + 1];  // The extra column spreads a column over the memory banks.
using Columns = float[columns_per_thread];

__device__ inline int row() { return static_cast<int>(threadIdx.x) / tile; }
__device__ inline int lane() { return static_cast<int>(threadIdx.x) % tile; }
__device__ inline float minus_infinity() { return __uint_as_float(0xff800000U); }
__device__ inline Index tiles(Index length) { return (length + tile - 1) / tile; }

/// One head of a tensor, from some row on. Beyond its edges it reads as 0, and takes no writes.
struct Matrix {
  __device__ Matrix(const View& of, Index b, Index h, Index first_row, Index length, Index width)
      : view(of),
        start(b * of.strides[0] + h * of.strides[1] + first_row * of.strides[2]),
        rows(length - first_row),
        columns(width) {}

  __device__ float get(Index r, Index c) const {
    if (r >= rows || c >= columns) return 0;
    const Index at = start + r * view.strides[2] + c * view.strides[3];
    if (view.type == Type::f32) return static_cast<const float*>(view.data)[at];
    if (view.type == Type::boolean) return static_cast<const unsigned char*>(view.data)[at] != 0 ? 0 : minus_infinity();
    const unsigned short bits = static_cast<const unsigned short*>(view.data)[at];
    return view.type == Type::f16 ? __half2float(__ushort_as_half(bits)) : __uint_as_float(unsigned{bits} << 16);
  }

  __device__ void set(Index r, Index c, float x) const {
    if (r >= rows || c >= columns || view.data == nullptr) return;
    const Index at = start + r * view.strides[2] + c * view.strides[3];
    const unsigned bits = __float_as_uint(x);
    if (view.type == Type::f32) {
      static_cast<float*>(view.data)[at] = x;
    } else if (view.type == Type::f16) {
      static_cast<unsigned short*>(view.data)[at] = __half_as_ushort(__float2half_rn(x));
    } else {  // To nearest even. A NaN must not carry into the sign.
      static_cast<unsigned short*>(view.data)[at] = x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
  }

  const View& view;
  Index start, rows, columns;
};

/// A block's share of the work: a tile of rows of one head.
struct Job {
  __device__ Job(Index number, Index heads, Index length)
      : b(number / tiles(length) / heads), h(number / tiles(length) % heads), first(number % tiles(length) * tile) {}

  Index b, h, first;
};

/// Row row() of `left` times row lane() of `right`.
__device__ float dot_rows(const Matrix& left, const Matrix& right) {
  __shared__ Tile a, b;
  float sum = 0;
  for (Index first = 0; first < left.columns; first += tile) {
    a[row()][lane()] = left.get(row(), first + lane());
    b[row()][lane()] = right.get(row(), first + lane());
    __syncthreads();
    for (int c = 0; c < tile; ++c) sum = fmaf(a[row()][c], b[lane()][c], sum);
    __syncthreads();
  }
  return sum;
}

/// sums = keep·sums + W @ values, where each thread gives its entry of the tile W.
__device__ void add_product(Columns& sums, float keep, float weight, const Matrix& values) {
  __shared__ Tile w, v;
  w[row()][lane()] = lane() < values.rows ? weight : 0;
  for (int n = 0; n < tiles(values.columns); ++n) {
    v[row()][lane()] = values.get(row(), n * tile + lane());
    __syncthreads();
    float sum = 0;
    for (int r = 0; r < tile; ++r) sum = fmaf(w[row()][r], v[r][lane()], sum);
    sums[n] = fmaf(keep, sums[n], sum);
    __syncthreads();
  }
}

/// Folds the values that the threads of this thread's row give.
template <class Fold>
__device__ float fold_row(float value, Fold fold) {
  __shared__ Tile values;
  values[row()][lane()] = value;
  __syncthreads();
  float result = values[row()][0];
  for (int c = 1; c < tile; ++c) result = fold(result, values[row()][c]);
  __syncthreads();
  return result;
}

__device__ float sum_row(float value) {
  return fold_row(value, [](float x, float y) { return x + y; });
}
__device__ float max_row(float value) {
  return fold_row(value, [](float x, float y) { return fmaxf(x, y); });
}

__device__ void store_row(const Matrix& to, const Columns& sums, float factor) {
  for (int n = 0; n < tiles(to.columns); ++n) to.set(row(), n * tile + lane(), sums[n] * factor);
}

/// The tensors of one query head, from some query and some key on.
struct Head {
  __device__ Matrix by_query(const View& view, Index width) const { return {view, b, h, query, p.q_len, width}; }
  __device__ Matrix by_key(const View& view, Index width) const {
    return {view, b, h / (p.q_heads / p.kv_heads), key, p.kv_len, width};
  }
  /// Whether the causal mask lets any query of the tile see any key of the tile.
  __device__ bool sees_keys() const { return key < p.kv_len && key <= query + tile - 1 + p.diagonal; }

  /// Of the tile's query i and key j. The masks come after the scale, which may be 0 or negative.
  __device__ float score(float product, int i, int j) const {
    if (query + i >= p.q_len || key + j >= p.kv_len || key + j > query + i + p.diagonal) return minus_infinity();
    return fmaf(product, p.scale, p.mask.data == nullptr ? 0 : by_query(p.mask, p.kv_len).get(i, key + j));
  }
  /// The same score's weight, once the forward pass has left its statistics.
  __device__ float weight(float product, int i, int j) const {
    const Matrix statistics = by_query(p.statistics, 3);
    const float sum = statistics.get(i, 1);
    return sum == 0 ? 0 : expf(score(product, i, j) - statistics.get(i, 0)) / sum;
  }
  __device__ float delta(int i) const { return by_query(p.statistics, 3).get(i, 2); }

  const Arguments& p;
  Index b, h, query, key;
};

// Each kernel strides over its jobs, so that no size is bound by the grid's.

extern "C" __global__ void append_tokens(const Arguments p) {
  for (Index number = blockIdx.x; number < p.batch * p.kv_heads * tiles(p.q_len); number += gridDim.x) {
    const Job job(number, p.kv_heads, p.q_len);
    const auto append = [&](const View& tokens, const View& cache, Index width) {
      const Matrix from(tokens, job.b, job.h, job.first, p.q_len, width);
      const Matrix to(cache, job.b, job.h, p.kv_len - p.q_len + job.first, p.kv_len, width);
      for (Index c = lane(); c < width; c += tile) to.set(row(), c, from.get(row(), c));
    };
    append(p.new_k, p.k, p.head_dim);
    append(p.new_v, p.v, p.v_head_dim);
  }
}

extern "C" __global__ void attend(const Arguments p) {
  for (Index number = blockIdx.x; number < p.batch * p.q_heads * tiles(p.q_len); number += gridDim.x) {
    const Job job(number, p.q_heads, p.q_len);
    Head head{p, job.b, job.h, job.first, 0};
    Columns out = {};
    float max = minus_infinity(), sum = 0;
    for (; head.sees_keys(); head.key += tile) {
      const float product = dot_rows(head.by_query(p.q, p.head_dim), head.by_key(p.k, p.head_dim));
      const float score = head.score(product, row(), lane());
      const float new_max = fmaxf(max, max_row(score));
      const float base = new_max == minus_infinity() ? 0 : new_max;  // While all keys are hidden, avoids inf - inf.
      const float keep = expf(max - base), weight = expf(score - base);
      sum = fmaf(keep, sum, sum_row(weight));
      add_product(out, keep, weight, head.by_key(p.v, p.v_head_dim));
      max = new_max;
    }
    store_row(head.by_query(p.out, p.v_head_dim), out, sum == 0 ? 0 : 1 / sum);
    if (lane() < 2) head.by_query(p.statistics, 3).set(row(), lane(), lane() == 0 ? max : sum);
  }
}

/// Also leaves δ for the next kernel.
extern "C" __global__ void differentiate_queries(const Arguments p) {
  for (Index number = blockIdx.x; number < p.batch * p.q_heads * tiles(p.q_len); number += gridDim.x) {
    const Job job(number, p.q_heads, p.q_len);
    Head head{p, job.b, job.h, job.first, 0};
    const Matrix q = head.by_query(p.q, p.head_dim), out = head.by_query(p.out, p.v_head_dim);
    const Matrix grad_out = head.by_query(p.grad_out, p.v_head_dim);
    float part = 0;
    for (Index c = lane(); c < p.v_head_dim; c += tile) part = fmaf(grad_out.get(row(), c), out.get(row(), c), part);
    const float delta = sum_row(part);
    if (lane() == 0) head.by_query(p.statistics, 3).set(row(), 2, delta);

    Columns dq = {};
    for (; head.sees_keys(); head.key += tile) {
      const Matrix k = head.by_key(p.k, p.head_dim);
      const float weight = head.weight(dot_rows(q, k), row(), lane());
      add_product(dq, 1, weight * (dot_rows(grad_out, head.by_key(p.v, p.v_head_dim)) - delta), k);
    }
    store_row(head.by_query(p.dq, p.head_dim), dq, p.scale);
  }
}

/// Here a tile's rows are keys, and its lanes queries. One block sums a whole GQA group, so no atomics are needed.
extern "C" __global__ void differentiate_keys(const Arguments p) {
  for (Index number = blockIdx.x; number < p.batch * p.kv_heads * tiles(p.kv_len); number += gridDim.x) {
    const Job job(number, p.kv_heads, p.kv_len);
    const Index group = p.q_heads / p.kv_heads;
    Columns dk = {}, dv = {};
    for (Index h = job.h * group; h < (job.h + 1) * group; ++h) {
      for (Head head{p, job.b, h, 0, job.first}; head.query < p.q_len; head.query += tile) {
        if (!head.sees_keys()) continue;
        const Matrix q = head.by_query(p.q, p.head_dim), grad_out = head.by_query(p.grad_out, p.v_head_dim);
        const float weight = head.weight(dot_rows(head.by_key(p.k, p.head_dim), q), lane(), row());
        add_product(dv, 1, weight, grad_out);
        add_product(dk, 1, weight * (dot_rows(head.by_key(p.v, p.v_head_dim), grad_out) - head.delta(lane())), q);
      }
    }
    store_row({p.dk, job.b, job.h, job.first, p.kv_len, p.head_dim}, dk, p.scale);
    store_row({p.dv, job.b, job.h, job.first, p.kv_len, p.v_head_dim}, dv, 1);
  }
}

}  // namespace tiled
