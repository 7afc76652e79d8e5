#pragma once

#include "design.h"
#include "sdk/worker.h"

namespace attest::mutants {

/// A tensor as [batch, head, row, column]. A dimension of size 1 is broadcast.
struct View {
  DType dtype = DType::f32;
  std::array<int64_t, 4> shape{};
  std::array<int64_t, 4> strides{};
  std::byte* data = nullptr;

  std::byte* address(int64_t b, int64_t h, int64_t s, int64_t d) const {
    const auto step = [&](size_t i, int64_t index) { return shape[i] == 1 ? 0 : index * strides[i]; };
    return data + (step(0, b) + step(1, h) + step(2, s) + step(3, d)) * size_of(dtype);
  }
  float at(int64_t b, int64_t h, int64_t s, int64_t d) const {
    return static_cast<float>(load(dtype, address(b, h, s, d)));
  }
  void set(int64_t b, int64_t h, int64_t s, int64_t d, double value) const { store(dtype, address(b, h, s, d), value); }
  int64_t misalignment() const { return static_cast<int64_t>(reinterpret_cast<uintptr_t>(data) % 16); }
};

struct Operands {
  Attributes attributes;
  View q, k, v, out;
  std::optional<View> mask, grad_out, slopes, sinks, q_lens, kv_lens, block_table, k_cache, v_cache, lse, dq, dk, dv,
      dmask;
  int64_t batch = 0, heads = 0, kv_heads = 0, queries = 0, keys = 0;
  float scale = 1;
};

Operands bind(Task& task);

/// Throws Refusal for an invalid call.
void validate(const Operands& x, Fault fault);

/// Applies the faults that lie in how arguments are taken, then writes the new tokens and points k and v at the caches.
void prepare(Operands& x, Fault fault);

}  // namespace attest::mutants
