// Runs that are interrupted or killed, and then resumed.
#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "core/store/store.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Resume : public ToyCampaign {
 protected:
  /// Starts a run that would never end, and returns once its variant has been in three workers.
  std::unique_ptr<system::Process> start_long_run(const std::string& variants = "good") {
    write("[" + variants + ", {name: odd, options: {fault: child, diary: diary}}]",
          "defaults: {replicates: 99999}");
    auto process = start({"run", "toy.yaml"});
    EXPECT_TRUE(eventually([&] { return processes_in_diary() >= 6; }));
    return process;
  }

  /// The variant's workers, and the children that they left behind.
  [[nodiscard]] std::size_t processes_in_diary() const {
    std::set<std::string> ids;
    std::ifstream diary(scratch_ / "diary");
    for (std::string id, rest; diary >> id >> rest;) ids.insert(id);
    return ids.size();
  }

  /// Every stored sample, as text that no other sample shares. The store must be sound.
  [[nodiscard]] std::set<std::string> samples(const std::string& condition = "1") const {
    std::set<std::string> all;
    if (!store::Store::exists(store_)) return all;
    const store::Database database(store_, store::Database::Mode::existing);
    EXPECT_EQ(database.number("SELECT integrity_check = 'ok' AS value FROM pragma_integrity_check"),
              1);
    if (database.number("SELECT user_version AS value FROM pragma_user_version") == 0) return all;
    for (auto rows =
             database.query("SELECT printf('%d %d %d %.9f %.12f', result_id, replicate, "
                            "round, started_s, wall_s) AS sample "
                            "FROM raw_samples JOIN raw_results ON raw_results.id = result_id JOIN "
                            "raw_cases AS cases ON cases.id = case_id WHERE " +
                            condition);
         rows.step();) {
      all.insert(rows.text("sample"));
    }
    return all;
  }

  /// Resumes, and expects the whole run with all of the work that was finished before.
  void finish_and_check(std::size_t results, int iterations) {
    const std::set<std::string> kept = samples("replicate < replicates");
    const Ran ran = run({"--resume"});
    ASSERT_EQ(ran.code, 0) << ran.err;
    const json summary = ran.json();
    EXPECT_EQ(summary["run"]["id"], 1);
    EXPECT_EQ(summary["run"]["state"], "complete");
    EXPECT_EQ(summary["results"].size(), results);
    for (const json& result : summary["results"]) {
      EXPECT_EQ(result["status"], "ok");
      EXPECT_EQ(result["samples"], iterations);
    }
    EXPECT_TRUE(std::ranges::includes(samples(), kept));
  }

  /// Each kill falls anywhere in a run or its resumption, from the first instruction to the last.
  void kill_at_random(int kills) {
    write("[good, {name: odd, options: {fault: child}}]",
          "defaults: {iterations: 20, warmup: 1}\ncases: [size: 100, size: 200, size: 300]");
    const Seconds began = steady_now();
    ASSERT_EQ(run().code, 0);
    std::uniform_real_distribution<double> moment(0, (steady_now() - began).count());
    std::mt19937_64 random(kills);
    while (kills > 0 && !HasFailure()) {
      for (const char* ending : {"", "-wal", "-shm"}) std::filesystem::remove(store_ + ending);
      for (int again = 0; again < 2; ++again) {
        const std::set<std::string> kept = samples("replicate < replicates");
        const auto process = start({"run", "toy.yaml", "--resume"});
        std::this_thread::sleep_for(Seconds(moment(random) / (1 + again)));
        process->signal(SIGKILL);
        const Ran ran = wait(*process);
        ASSERT_THAT(ran.code, testing::AnyOf(0, 1000 + SIGKILL)) << ran.err;
        kills -= ran.code == 0 ? 0 : 1;
        EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
        EXPECT_TRUE(std::ranges::includes(samples(), kept));
      }
      finish_and_check(6, 20);
    }
  }

  std::string store_ = scratch_ / "decodebench.db";
};

TEST_F(Resume, AnInterruptKeepsWhatWasMeasured) {
  const auto process = start_long_run();
  process->signal(SIGINT);
  const Ran ran = wait(*process);
  EXPECT_EQ(ran.code, 130);
  EXPECT_THAT(ran.out, HasSubstr("interrupted"));
  const json summary = decodebench({"report", "--format=json"}).json();
  EXPECT_EQ(summary["run"]["state"], "interrupted");
  EXPECT_GE(summary["results"][1]["replicates"], 2);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

TEST_F(Resume, AnInterruptDoesNotWaitForACallThatNeverEnds) {
  write("[{name: odd, options: {fault: hang, diary: diary}}]", "defaults: {timeout: 10h}");
  const auto process = start({"run", "toy.yaml"});
  ASSERT_TRUE(eventually([&] { return processes_in_diary() == 1; }));
  process->signal(SIGINT);
  EXPECT_EQ(wait(*process).code, 130);
}

TEST_F(Resume, NoWorkerOutlivesAKilledRunner) {
  const auto process = start_long_run();
  EXPECT_GE(descendants(), 3);
  process->signal(SIGKILL);
  EXPECT_EQ(wait(*process).code, 1000 + SIGKILL);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
  EXPECT_GE(decodebench({"report", "--format=json"}).json()["results"][1]["replicates"], 2);
}

TEST_F(Resume, AWorkersDaemonIsStoppedInOtherVariantsTurnsAndEndsWithTheRun) {
  write("[{name: odd, options: {fault: daemon, diary: diary}}, good]",
        "defaults: {iterations: 99999, replicates: 1, size: 1000000}");
  const auto process = start({"run", "toy.yaml"});
  EXPECT_TRUE(eventually([&] {
    std::ifstream diary(scratch_ / "diary");
    for (std::string id, rest, status; diary >> id >> rest;) {
      if (rest == "daemon" && std::getline(std::ifstream("/proc/" + id + "/stat"), status) &&
          status.find(") T ") != std::string::npos)
        return true;
    }
    return false;
  }));
  process->signal(SIGKILL);
  (void)wait(*process);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
}

TEST_F(Resume, AnInterruptedRunIsFinishedAndACompleteOneIsLeftAlone) {
  write("[good, {name: odd, options: {fault: slow, diary: diary}}]",
        "defaults: {iterations: 25, warmup: 0}\ncases: [size: 100, size: 200]");
  const auto process = start({"run", "toy.yaml"});
  ASSERT_TRUE(eventually([&] { return processes_in_diary() >= 7; }));
  process->signal(SIGINT);
  (void)wait(*process);
  EXPECT_GE(samples("replicate < replicates").size(), 2 * (25 + 5));
  finish_and_check(4, 25);
  // Only the replicate that was cut short ran twice.
  const std::size_t workers = processes_in_diary();
  EXPECT_THAT(workers, testing::AnyOf(10, 11));
  EXPECT_THAT(run({"--resume"}).err, HasSubstr("Run 1 is complete already"));
  EXPECT_EQ(processes_in_diary(), workers);
}

TEST_F(Resume, ItIsRefusedIfTheCampaignOrAPluginHasChanged) {
  std::filesystem::copy(fixture("plain"), scratch_ / "libplain.so");
  const auto process = start_long_run("{name: plain, plugin: libplain.so}");
  process->signal(SIGINT);
  (void)wait(*process);
  const std::string before = read_file(store_);
  const auto refusal = [&](std::vector<std::string> flags = {}) {
    flags.emplace_back("--resume");
    const Ran ran = run(flags);
    EXPECT_EQ(ran.code, 2);
    EXPECT_TRUE(read_file(store_) == before);
    return ran.err;
  };
  EXPECT_THAT(refusal({"--set", "warmup=50"}), HasSubstr("had other parameters or settings"));
  EXPECT_THAT(refusal({"--set", "odd.fault=none"}), HasSubstr("other options"));
  EXPECT_THAT(refusal({"--set", "seed=-3"}), HasSubstr("its seed was"));
  EXPECT_THAT(refusal({"--set", "name=other"}), HasSubstr("its name was 'toy'"));
  std::ofstream(scratch_ / "libplain.so", std::ios::app) << "rebuilt";
  EXPECT_THAT(refusal(), HasSubstr("libplain.so has changed"));
  std::ofstream(scratch_ / "toy.yaml", std::ios::app) << "\nname: Other";
  EXPECT_THAT(refusal(), HasSubstr("the campaign has changed"));
}

TEST_F(Resume, AFullDiskKeepsWhatWasSaved) {
  write("[good, odd]", "defaults: {iterations: 60, replicates: 30, warmup: 0}");
  launcher_ = {"prlimit", "--fsize=300000"};
  const Ran ran = run();
  EXPECT_EQ(ran.code, 4);
  EXPECT_THAT(ran.err, HasSubstr("no room to write decodebench.db"));
  EXPECT_FALSE(samples().empty());
  launcher_.clear();
  // A later, complete run does not hide it.
  EXPECT_EQ(run().code, 0);
  finish_and_check(2, 60);
}

TEST_F(Resume, AFewRandomKillsLoseNothing) { kill_at_random(6); }

using FullResume = Resume;

TEST_F(FullResume, AHundredRandomKillsLoseNothing) { kill_at_random(100); }

}  // namespace
}  // namespace decodebench::test
