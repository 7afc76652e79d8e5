#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace attest {

/// What this process's control groups, of version 1 or 2, allow it. A limit can be on any group above its own, as under
/// Slurm and systemd. Where there is none, it is infinite.
class ControlGroups {
 public:
  /// /proc and /sys are looked for under `root`.
  explicit ControlGroups(const std::filesystem::path& root);

  double memory_limit() const;
  /// What the limits leave, if the groups' cached files make room.
  double free_bytes() const;
  /// The CPU time that it may use, in cores.
  double cpu_quota() const;
  /// How many processes of its group the OOM killer has ended; of the machine, if the group does not count them.
  int64_t oom_kills() const;

 private:
  std::filesystem::path root_;
  std::vector<std::filesystem::path> memory_folders_;  ///< Its own group first.
  std::vector<std::filesystem::path> cpu_folders_;
};

/// Tests name another root in ATTEST_TEST_SYSTEM_ROOT.
const ControlGroups& own_control_groups();

}  // namespace attest
