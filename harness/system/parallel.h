#pragma once

#include <functional>

namespace attest {

/// The cores that this process may use.
int core_count();

/// Calls `work(index, thread)` for each index below `count`, handing them out in order to at most `threads` threads.
/// The first exception stops the rest, and is thrown again here.
void parallel_for(size_t count, size_t threads, const std::function<void(size_t, size_t)>& work);

}  // namespace attest
