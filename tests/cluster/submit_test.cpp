// `submit`, with shell scripts standing in for sbatch and squeue. They run the real job scripts.
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// A fake sbatch that runs a job immediately. For an array, it skips the task named in the file
/// `lost`.
constexpr const char* sbatch = R"sh(#!/bin/sh
printf '%s\n' "$@" >>submitted
for word; do case $word in --array=*) tasks=${word#*=} tasks=${tasks%\%*} ;; --bad) echo 'no such option' >&2; exit 1 ;; esac; done
cd /
[ -n "$tasks" ] || sh "$word"
for range in $(echo "$tasks" | tr , ' '); do
  for task in $(seq "${range%-*}" "${range#*-}"); do
    grep -qsx "$task" "$OLDPWD/lost" || SLURM_ARRAY_TASK_ID=$task sh "$word"
  done
done
echo '41;cluster'
)sh";

class Submit : public ToyCampaign {
 protected:
  Submit() {
    write("[good, odd]", "defaults: {iterations: 5}\ncases: [matrix: {size: [100, 200, 300]}]");
    fs::permissions(scratch_.write("bin/sbatch", sbatch), fs::perms::owner_all);
    fs::permissions(
        scratch_.write(
            "bin/squeue",
            "#!/bin/sh\necho \"$@\" >asked\necho 'CLUSTER: x'\n[ ! -e queue ] || cat queue\n"),
        fs::perms::owner_all);
    env_["PATH"] = scratch_ / "bin" + ":/usr/bin:/bin";
  }

  [[nodiscard]] Ran submit(std::vector<std::string> flags,
                           const std::string& campaign = "toy.yaml") const {
    fs::remove(scratch_ / "submitted");
    flags.insert(flags.begin(), {"submit", campaign, "--shards", "3"});
    return decodebench(flags);
  }
  [[nodiscard]] std::string submitted() const {
    return fs::exists(scratch_ / "submitted") ? read_file(scratch_ / "submitted") : "";
  }
};

TEST_F(Submit, PathsAndNamesStayText) {
  const std::string odd = "it's \"100%a\" $(touch pwned) `touch pwned`; *\n#SBATCH x";
  fs::create_directory(scratch_ / odd);
  fs::copy_file(scratch_ / "toy.yaml", scratch_ / (odd + "/toy.yaml"));
  const std::string label = "it's \"%j\" $(touch pwned) \\";
  const Ran ran = submit({"--db", odd + "/all.db", "--label", label, "--set", "name=" + label},
                         odd + "/toy.yaml");
  ASSERT_EQ(ran.code, 0) << ran.err;
  const nlohmann::json summary =
      decodebench({"report", "--format=json", "--db", odd + "/all.db"}).json();
  EXPECT_EQ(summary["run"]["state"], "complete");
  EXPECT_EQ(summary["run"]["label"], label);
  EXPECT_EQ(summary["run"]["name"], label);
  EXPECT_EQ(summary["results"].size(), 6);
  for (const auto& file : fs::recursive_directory_iterator(scratch_.path()))
    EXPECT_NE(file.path().filename(), "pwned");
}

TEST_F(Submit, OptionsPassThroughAndTheMergeWaitsWithoutAGpu) {
  ASSERT_EQ(submit({"--partition", "gpu", "--gpus", "h100:1", "--time", "2:00:00", "--exclusive",
                    "--sbatch=--account=a lab"})
                .code,
            0);
  const std::string array = submitted().substr(0, submitted().find("shards.sh"));
  const std::string merge = submitted().substr(array.size());
  EXPECT_THAT(
      array,
      HasSubstr("--partition=gpu\n--gpus=h100:1\n--time=2:00:00\n--exclusive\n--account=a lab\n"));
  EXPECT_THAT(array, HasSubstr("--array=1-3\n"));
  EXPECT_THAT(merge, HasSubstr("--partition=gpu\n--time=2:00:00\n--account=a lab\n"));
  EXPECT_THAT(merge, HasSubstr("--dependency=afterany:41\n"));
  EXPECT_THAT(merge, Not(HasSubstr("--gpus")));
}

TEST_F(Submit, BothJobsAndTheWaitKeepToTheUsersCluster) {
  ASSERT_EQ(
      submit({"--sbatch=--clusters=other,cluster", "--sbatch=--constraint=zen", "--wait"}).code, 0);
  EXPECT_THAT(submitted().substr(submitted().find("shards.sh")),
              HasSubstr("--constraint=zen\n--clusters=cluster\n"));
  EXPECT_THAT(read_file(scratch_ / "asked"), HasSubstr("--clusters=other,cluster"));
}

TEST_F(Submit, TheShardsThatRunAtOnceCanBeLimited) {
  for (const char* flag : {"--at-once=2", "--sbatch=--array=1-3%2", "--sbatch=-a%2"}) {
    const std::string scripts = submit({flag, "--dry-run"}).out;
    EXPECT_THAT(scripts, HasSubstr("--array=1-3%2"));
    EXPECT_EQ(scripts.find("%2"), scripts.rfind("%2"));
  }
}

TEST_F(Submit, OnANetworkFileSystemStoresHaveARollbackJournal) {
  const auto has_log = [&] { return read_file(scratch_ / "decodebench.db").at(18) == 2; };
  run();
  EXPECT_TRUE(has_log());
  env_["LD_PRELOAD"] = build_file("tests/libnetwork.so");
  EXPECT_EQ(submit({"--wait"}).code, 0);
  EXPECT_FALSE(has_log());
  EXPECT_EQ(decodebench({"runs", "--format=json"}).json()["runs"].size(), 2);
}

TEST_F(Submit, SubmittingAgainRunsOnlyWhatIsMissing) {
  scratch_.write("lost", "2\n");
  const Ran first = submit({"--wait"});
  EXPECT_EQ(first.code, 4);
  EXPECT_THAT(first.err, HasSubstr("Not done: 2."));
  EXPECT_THAT(first.out, HasSubstr("Shard 2 of 3 is missing"));
  fs::remove(scratch_ / "lost");
  const Ran second = submit({"--wait", "--format=json"});
  EXPECT_EQ(second.code, 0) << second.err;
  EXPECT_THAT(submitted(), HasSubstr("--array=2\n"));
  EXPECT_EQ(second.json()["run"]["id"], 1);
  EXPECT_EQ(second.json()["cases"].size(), 3);
  EXPECT_THAT(submit({}).err, HasSubstr("Every shard is done"));
  EXPECT_EQ(submitted(), "");
}

TEST_F(Submit, WaitingEndsWithTheExitCodeOfALocalRun) {
  const Ran ran = submit({"--wait", "--set", "odd.fault=crash"});
  EXPECT_EQ(ran.code, 3) << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("crashed"));
}

TEST_F(Submit, WhatIsInTheQueueIsNotSubmittedTwice) {
  scratch_.write("queue", "RUNNING\nPENDING\n");
  EXPECT_THAT(submit({}).err, HasSubstr("in the queue already"));
  EXPECT_FALSE(fs::exists(scratch_ / "decodebench.db"));  // The merge job may be using the store.
  EXPECT_EQ(submitted(), "");
}

TEST_F(Submit, ADryRunPrintsTheScriptsAndLeavesNothing) {
  const Ran ran = submit({"--dry-run", "--gpus=1"});
  EXPECT_EQ(ran.code, 0);
  EXPECT_THAT(ran.out, testing::StartsWith("#!/bin/sh\n# sbatch "));
  EXPECT_THAT(ran.out, HasSubstr(R"(--resume --shard "$SLURM_ARRAY_TASK_ID/3")"));
  EXPECT_THAT(ran.out, HasSubstr(" merge shard-*.db"));
  EXPECT_EQ(submitted(), "");
  EXPECT_FALSE(fs::exists(scratch_ / "decodebench.shards"));
  EXPECT_FALSE(fs::exists(scratch_ / "decodebench.db"));
}

TEST_F(Submit, RefusalsGiveTheirReasons) {
  EXPECT_THAT(submit({"--sbatch=--bad"}).err, HasSubstr("no such option"));
  EXPECT_THAT(submit({"--fail-on=regression"}).err, HasSubstr("takes --wait"));
  EXPECT_THAT(decodebench({"submit", "toy.yaml"}).err, HasSubstr("give --shards N"));
  launcher_ = {"env", "PATH=/nowhere"};
  const Ran ran = submit({});
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.err, HasSubstr("there is no Slurm here"));
  EXPECT_THAT(ran.err, HasSubstr("--shard I/N"));
}

}  // namespace
}  // namespace decodebench::test
