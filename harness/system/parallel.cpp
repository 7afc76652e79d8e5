#include "system/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>
#include <vector>

#include "system/cgroup.h"

namespace attest {

int core_count() {
  static const double quota = std::ceil(own_control_groups().cpu_quota());
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<int>(std::clamp<double>(quota, 1, CPU_COUNT(&cores)));
}

void parallel_for(size_t count, size_t threads, const std::function<void(size_t, size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag first_failure;
  std::vector<std::jthread> pool;
  pool.reserve(threads);
  for (size_t thread = 0; thread < std::min(threads, count); ++thread) {
    pool.emplace_back([&, thread] {
      try {
        for (size_t index = next++; index < count; index = next++) work(index, thread);
      } catch (...) {
        std::call_once(first_failure, [&] { failure = std::current_exception(); });
        next = count;
      }
    });
  }
  pool.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace attest
