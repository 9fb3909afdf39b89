#include "core/system/conditions.hpp"

#include "tests/support/scratch.hpp"

namespace decodebench::system {
namespace {

using testing::HasSubstr;

class Conditions : public testing::Test {
 protected:
  test::Scratch root_;
};

TEST_F(Conditions, AnyGovernorButPerformanceIsAWarning) {
  EXPECT_EQ(check_governor(root_.path()).advice, "");
  root_.write("sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "performance\n");
  EXPECT_EQ(check_governor(root_.path()).advice, "");
  root_.write("sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "powersave\n");
  EXPECT_EQ(check_governor(root_.path()).state, "performance, powersave");
  EXPECT_THAT(check_governor(root_.path()).advice, HasSubstr("cpupower"));
}

TEST_F(Conditions, LoadIsWhatHappensDuringThePause) {
  root_.write("proc/loadavg", "7.50 1.00 1.00 1/99 42\n");
  const auto load = [&](const std::string& ticks) {
    root_.write("proc/stat", "cpu  900 0 0 100 0 0 0 0 0 0\ncpu0 0\ncpu1 0\nintr 0\n");
    return check_load(root_.path(), [&] {
      root_.write("proc/stat", "cpu  " + ticks + " 0 0\ncpu0 0\ncpu1 0\nintr 0\n");
    });
  };
  EXPECT_EQ(load("900 0 0 200 0 0 0 0").advice, "");
  EXPECT_EQ(load("940 0 10 150 0 0 0 0").state, "1.0 of 2 cores busy now; load average 7.50");
  EXPECT_THAT(load("940 0 10 150 0 0 0 0").advice, HasSubstr("other programs"));
  EXPECT_THAT(load("900 0 0 180 0 0 0 20").advice, HasSubstr("took 0.4 cores away"));
  EXPECT_EQ(load("900 0 0 100 0 0 0 0").state, "unknown");
}

TEST_F(Conditions, TheQuotaIsTheLeastOfAnyEnclosingGroup) {
  root_.write("proc/self/cgroup", "0::/outer/inner\n");
  root_.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(check_quota(root_.path(), 4).state, "none");
  root_.write("sys/fs/cgroup/cpu.max", "300000 100000\n");
  root_.write("sys/fs/cgroup/outer/cpu.max", "150000 100000\n");
  EXPECT_EQ(check_quota(root_.path(), 4).state, "1.5 cores' time, on 4 cores");
  EXPECT_THAT(check_quota(root_.path(), 4).advice, HasSubstr("paused"));
  EXPECT_EQ(check_quota(root_.path(), 1).advice, "");
}

TEST_F(Conditions, TheOlderControlGroupsAreReadToo) {
  root_.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  root_.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root_.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
  root_.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(check_quota(root_.path(), 2).state, "0.5 cores' time, on 2 cores");
}

}  // namespace
}  // namespace decodebench::system
