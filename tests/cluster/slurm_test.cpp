// `submit` on a real Slurm, which the test starts.
#include <unistd.h>

#include "core/base/text.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class FullSlurm : public ShellTest {
 protected:
  void SetUp() override {
    if (::geteuid() != 0 || shell("test -x /usr/sbin/slurmctld").code != 0)
      GTEST_SKIP() << "it takes root, and Slurm";
    env_["SLURM_CONF"] = scratch_ / "slurm/slurm.conf";
    started_ = true;
    const Ran ran = cluster("start");
    ASSERT_EQ(ran.code, 0) << ran.err;
    ASSERT_TRUE(eventually([&] { return shell("sinfo -h -o %T").out == "idle\n"; }));
  }
  void TearDown() override {
    if (started_) {
      EXPECT_EQ(cluster("stop").code, 0);
    }
  }

  [[nodiscard]] Ran cluster(const std::string& action) {
    return shell(shell_quote(source_file("tests/cluster/local_slurm.sh")) + " " + action +
                 " \"$PWD/slurm\"");
  }

  /// Queries the store whose path matches a pattern. Returns no rows while that store does not
  /// exist.
  [[nodiscard]] json rows(const std::string& store, const std::string& sql) {
    const Ran ran = shell(shell_quote(program_) + " query --format=json --db " + store + " " +
                          shell_quote(sql));
    return ran.code == 0 ? ran.json()["rows"] : json::array();
  }

  bool started_ = false;
};

TEST_F(FullSlurm, ATaskCancelledPartWayIsFinishedBySubmittingAgain) {
  scratch_.write("it's 100%.yaml",
                 "workload: toy\ndevice: cpu\nplugins: ['" + fixture("toy") + R"(']
variants: [good, odd]
defaults: {iterations: 120, replicates: 60}
cases: [matrix: {size: [100, 200, 300, 400, 500, 600, 700, 800]}])");
  const std::vector<std::string> submit{"submit",           "it's 100%.yaml", "--shards=4",
                                        "--partition=main", "--time=10",      "--wait",
                                        "--db=a %j.db"};
  const std::string second_shard = "*.shards/*/shard-2.db";
  const auto first = start(submit, "first");
  json early;
  ASSERT_TRUE(eventually([&] {
    early = rows(second_shard,
                 "SELECT started_s, wall_s FROM samples WHERE replicate = 0 ORDER BY 1, 2");
    return !early.empty();
  }));
  ASSERT_EQ(shell("scancel \"$(squeue -h -t RUNNING -o %i)\"").code, 0);
  const Ran cancelled = wait(*first, "first");
  EXPECT_EQ(cancelled.code, 4) << cancelled.err;
  EXPECT_THAT(cancelled.out, HasSubstr("Shard 2 of 4 is missing or unfinished"));
  EXPECT_EQ(rows(second_shard, "SELECT state FROM runs"),
            json::parse(R"([{"state": "interrupted"}])"));
  EXPECT_THAT(shell("cat *.shards/*/merge.log").out, HasSubstr("has 3 of its 4 shards"));

  const Ran resumed = decodebench(submit);
  ASSERT_EQ(resumed.code, 0) << resumed.err;
  EXPECT_THAT(resumed.err, HasSubstr("runs shard 2 of 4"));
  ASSERT_EQ(decodebench({"run", "it's 100%.yaml", "--db=local.db"}).code, 0);
  const std::string counts =
      "SELECT run_id, case_name, variant, status, count(*) FROM samples GROUP BY 1, 2, 3, 4";
  EXPECT_EQ(rows("local.db", counts).size(), 16);
  EXPECT_EQ(rows("'a %j.db'", counts), rows("local.db", counts));
  const json merged =
      rows("'a %j.db'", "SELECT started_s, wall_s FROM samples WHERE replicate = 0");
  for (const json& sample : early) EXPECT_EQ(std::ranges::count(merged, sample), 1) << sample;
}

}  // namespace
}  // namespace decodebench::test
