#include "system/free_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "system/cgroup.h"

namespace attest {

double total_bytes() {
  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(installed, own_control_groups().memory_limit());
}

double available_bytes() {
  double bytes = total_bytes();
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) bytes = kibibytes * 1024;
  }
  return std::min(bytes, own_control_groups().free_bytes());
}

}  // namespace attest
