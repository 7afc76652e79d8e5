#include "system/cgroup.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

namespace attest {
namespace {

namespace fs = std::filesystem;

bool is_listed(const std::string& item, const std::string& comma_separated) {
  return ("," + comma_separated + ",").find("," + item + ",") != std::string::npos;
}

// Nothing for "max", for -1, and for a missing file.
std::optional<double> limit_in(const fs::path& file) {
  double limit = 0;
  if (std::ifstream(file) >> limit && limit >= 0) return limit;
  return std::nullopt;
}

// From lines of a key and a number.
std::optional<double> entry_in(const fs::path& file, const std::string& key) {
  std::ifstream lines(file);
  std::string name;
  for (double value = 0; lines >> name >> value;) {
    if (name == key) return value;
  }
  return std::nullopt;
}

// mountinfo writes a space or a backslash as a backslash and three octal digits.
std::string without_octal_escapes(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at)
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

struct Membership {
  bool is_version_1 = false;
  fs::path group;
};

// Lines are "4:cpu,cpuacct:/group" in version 1, and "0::/group" in version 2, which has the controllers left over.
Membership membership_for(const std::string& controller, const fs::path& root) {
  Membership unified;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (is_listed(controller, controllers)) return {.is_version_1 = true, .group = group};
    if (controllers.empty()) unified.group = group;
  }
  return unified;
}

// The group's folder, and those above it up to the mount's. A container mounts only a part of the hierarchy.
std::vector<fs::path> folders_for(const std::string& controller, const fs::path& root) {
  const Membership membership = membership_for(controller, root);
  std::vector<fs::path> longest;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::istringstream fields(line);
    std::string skipped, mounted_group, mount_point, type, options;
    fields >> skipped >> skipped >> skipped >> mounted_group >> mount_point;
    while (fields && skipped != "-") fields >> skipped;
    fields >> type >> skipped >> options;
    const bool has_controller =
        membership.is_version_1 ? type == "cgroup" && is_listed(controller, options) : type == "cgroup2";
    const fs::path below = membership.group.lexically_relative(without_octal_escapes(mounted_group));
    if (!has_controller || below.empty() || *below.begin() == "..") continue;

    std::vector<fs::path> folders = {root / fs::path(without_octal_escapes(mount_point)).relative_path()};
    for (const fs::path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
    if (folders.size() > longest.size()) longest = std::move(folders);
  }
  std::ranges::reverse(longest);
  return longest;
}

double memory_limit_of(const fs::path& folder) {
  // This one also counts the groups above, which a container cannot see.
  double limit = entry_in(folder / "memory.stat", "hierarchical_memory_limit").value_or(HUGE_VAL);
  // Beyond memory.high nothing is killed, but everything is slowed down until it times out.
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    limit = std::min(limit, limit_in(folder / name).value_or(HUGE_VAL));
  return limit;
}

// What cannot be dropped to make room, with that of the groups below.
double bytes_held_in(const fs::path& folder) {
  const fs::path stat = folder / "memory.stat";
  if (const auto version_1 = entry_in(stat, "total_rss")) return *version_1 + entry_in(stat, "total_shmem").value_or(0);
  return entry_in(stat, "anon").value_or(0) + entry_in(stat, "shmem").value_or(0);
}

double cpu_quota_of(const fs::path& folder) {
  if (double quota = 0, period = 0; std::ifstream(folder / "cpu.max") >> quota >> period) return quota / period;
  const auto quota = limit_in(folder / "cpu.cfs_quota_us"), period = limit_in(folder / "cpu.cfs_period_us");
  return quota && period ? *quota / *period : HUGE_VAL;
}

}  // namespace

ControlGroups::ControlGroups(const fs::path& root)
    : root_(root), memory_folders_(folders_for("memory", root)), cpu_folders_(folders_for("cpu", root)) {}

double ControlGroups::memory_limit() const {
  double bytes = HUGE_VAL;
  for (const fs::path& folder : memory_folders_) bytes = std::min(bytes, memory_limit_of(folder));
  return bytes;
}

double ControlGroups::free_bytes() const {
  double bytes = HUGE_VAL;
  for (const fs::path& folder : memory_folders_)
    bytes = std::min(bytes, memory_limit_of(folder) - bytes_held_in(folder));
  return std::max(bytes, 0.0);
}

double ControlGroups::cpu_quota() const {
  double cores = HUGE_VAL;
  for (const fs::path& folder : cpu_folders_) cores = std::min(cores, cpu_quota_of(folder));
  return cores;
}

int64_t ControlGroups::oom_kills() const {
  for (const fs::path& folder : memory_folders_) {
    for (const char* name : {"memory.events", "memory.oom_control"}) {
      if (const auto count = entry_in(folder / name, "oom_kill")) return static_cast<int64_t>(*count);
    }
  }
  return static_cast<int64_t>(entry_in(root_ / "proc/vmstat", "oom_kill").value_or(0));
}

const ControlGroups& own_control_groups() {
  const char* made_up_root = std::getenv("ATTEST_TEST_SYSTEM_ROOT");
  static const ControlGroups groups(made_up_root != nullptr ? made_up_root : "/");
  return groups;
}

}  // namespace attest
