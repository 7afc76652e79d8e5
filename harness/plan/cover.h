#pragma once

#include <functional>
#include <vector>

namespace attest {

/// One value from each axis.
using Choice = std::vector<size_t>;

/// Visits allowed choices, few of them, such that every allowed combination of values of `strength` axes is in one.
/// `sizes` are the axes' lengths. The same arguments give the same choices on every machine.
void cover(const std::vector<size_t>& sizes, size_t strength, const std::function<bool(const Choice&)>& allowed,
           const std::function<void(const Choice&)>& visit);

/// How many combinations that has to cover.
double combinations_to_cover(const std::vector<size_t>& sizes, size_t strength);

}  // namespace attest
