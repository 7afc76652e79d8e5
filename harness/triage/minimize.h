#pragma once

#include <functional>
#include <vector>

namespace attest {

/// Positions in a list, ascending.
using Subset = std::vector<size_t>;
using FailsWith = std::function<bool(const Subset&)>;

Subset all_below(size_t count);

/// Shrinks `subset`, with which something fails, until it needs every member. With the empty subset it must pass.
/// k members that matter among n take about k (log2 n + 2) tries. If a try throws, `subset` is the smallest that has
/// failed.
void minimize(Subset& subset, const FailsWith& fails);

}  // namespace attest
