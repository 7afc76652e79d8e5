#include "system/cgroup.h"

#include <cmath>

#include "support/checks.h"
#include "system/scratch.h"

namespace attest {
namespace {

class Cgroups : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& content) const {
    create_directories((root.path() / name).parent_path());
    write_file_atomically(root.path() / name, content);
  }

  ControlGroups groups() const { return ControlGroups(root.path()); }

  ScratchFolder root;
};

TEST_F(Cgroups, TheTightestLimitAboveAVersion2GroupCounts) {
  write("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  write("proc/self/mountinfo", "35 24 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,nsdelegate\n");
  write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  write("sys/fs/cgroup/slurm/memory.stat", "anon 6000\nfile 2500\nshmem 500\n");
  write("sys/fs/cgroup/slurm/job_7/memory.max", "4000\n");
  write("sys/fs/cgroup/slurm/job_7/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.events", "oom 5\noom_kill 2\n");
  write("proc/vmstat", "oom_kill 70\n");
  EXPECT_EQ(groups().memory_limit(), 4000);
  EXPECT_EQ(groups().free_bytes(), 2500);
  EXPECT_EQ(groups().cpu_quota(), 1.5);
  EXPECT_EQ(groups().oom_kills(), 2);
}

TEST_F(Cgroups, AContainerMountsOnlyItsPartOfVersion1) {
  write("proc/self/cgroup", "4:memory:/a box/service\n3:cpuset:/\n2:cpu,cpuacct:/\n0::/\n");
  write("proc/self/mountinfo",
        "1 0 0:1 / /sys/unified rw - cgroup2 cgroup2 rw\n"
        "2 0 0:2 /a\\040box /sys/memory rw - cgroup cgroup rw,memory\n"
        "3 0 0:3 / /sys/cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
  write("sys/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/memory/service/memory.limit_in_bytes", "4000\n");
  write("sys/memory/service/memory.stat", "total_cache 3000\ntotal_rss 1000\n");
  write("sys/memory/service/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");
  write("sys/cpu/cpu.cfs_quota_us", "-1\n");
  write("sys/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(groups().memory_limit(), 4000);
  EXPECT_EQ(groups().free_bytes(), 3000);
  EXPECT_EQ(groups().cpu_quota(), HUGE_VAL);
  EXPECT_EQ(groups().oom_kills(), 3);
}

TEST_F(Cgroups, WithoutAnyThereIsNoLimitAndTheMachinesKillsCount) {
  write("proc/vmstat", "pgfault 9\noom_kill 70\n");
  EXPECT_EQ(groups().free_bytes(), HUGE_VAL);
  EXPECT_EQ(groups().oom_kills(), 70);
}

}  // namespace
}  // namespace attest
