// Stores and devices that are shared, and stores that cannot be used.
#include <csignal>

#include "core/store/sqlite.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using Sharing = ToyCampaign;

TEST_F(Sharing, ARunWaitsForAnotherOnTheSameDeviceAndSaysSo) {
  write("[{name: odd, options: {fault: hang, diary: diary}}]");
  const auto first = start({"run", "toy.yaml"}, "first");
  ASSERT_TRUE(eventually([&] { return fs::exists(scratch_ / "diary"); }));

  write("[{name: queued, device: mock}]", "defaults: {iterations: 1, warmup: 0}");
  EXPECT_EQ(run().code, 0);

  write("[good]");
  const auto start_waiting = [&](const std::string& name) {
    auto process = start({"run", "toy.yaml", "--quiet", "--db", name + ".db"}, name);
    EXPECT_TRUE(eventually([&] {
      return read_file(scratch_ / (name + ".err"))
          .ends_with("is measuring on cpu; waiting for it to end.\n");
    }));
    return process;
  };
  const auto patient = start_waiting("patient");
  const auto impatient = start_waiting("impatient");
  impatient->signal(SIGINT);
  EXPECT_EQ(wait(*impatient, "impatient").code, 130);
  EXPECT_FALSE(patient->exit_status());
  first->signal(SIGKILL);
  EXPECT_EQ(wait(*patient, "patient").code, 0);
}

TEST_F(Sharing, TwoRunsAndAReaderUseOneNewStoreAtOnce) {
  write("[good, odd]", "defaults: {iterations: 60, replicates: 30, warmup: 0}");
  std::map<std::string, std::unique_ptr<system::Process>> runs;
  for (const std::string name : {"one", "two"}) {
    // As if each had a device of its own.
    fs::create_directory(scratch_ / name);
    env_["DECODEBENCH_LOCKS"] = scratch_ / name;
    runs[name] = start({"run", "toy.yaml", "--label", name}, name);
  }
  ASSERT_TRUE(eventually([&] { return decodebench({"report"}).code == 0; }));
  while (!runs["one"]->exit_status() || !runs["two"]->exit_status()) {
    // A reader sees whole replicates only.
    const json results = decodebench({"report", "--format=json"}).json()["results"];
    ASSERT_EQ(results[0]["samples"], results[1]["samples"]);
  }
  for (const auto& [name, process] : runs) {
    const Ran ran = wait(*process, name);
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_EQ(decodebench({"report", name, "--format=json"}).json()["results"][1]["samples"], 60);
  }
}

class BadStore : public ToyCampaign {
 protected:
  void SetUp() override {
    write("[good]");
    fs::create_directory(scratch_ / "store");
    ASSERT_EQ(run({"--db", path_}).code, 0);
  }

  void expect_refusal(int code, const std::string& message) {
    const std::string before = read_file(path_);
    const Ran ran = run({"--db", path_});
    EXPECT_EQ(ran.code, code);
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_TRUE(read_file(path_) == before);
    EXPECT_EQ(std::distance(fs::directory_iterator(scratch_ / "store"), {}), 1);
  }

  void change(const std::string& sql) const {
    store::Database(path_, store::Database::Mode::create).script(sql);
  }

  std::string path_ = scratch_ / "store/a?b#c%20.db";
};

TEST_F(BadStore, AReadOnlyOneCanStillBeRead) {
  fs::permissions(path_, fs::perms::owner_read);
  EXPECT_EQ(decodebench({"report", "--db", path_}).code, 0);
  expect_refusal(4, "is read-only");
}

TEST_F(BadStore, ANewerOneAsksForAnUpgrade) {
  change("PRAGMA user_version = 99");
  expect_refusal(2, "upgrade decodebench");
}

TEST_F(BadStore, AnotherProgramsIsNotTakenOver) {
  fs::remove(path_);
  change("CREATE TABLE theirs (a)");
  expect_refusal(2, "another program's database");
}

TEST_F(BadStore, ATruncatedOneIsDamaged) {
  fs::resize_file(path_, fs::file_size(path_) / 2);
  expect_refusal(2, "is damaged");
}

TEST_F(BadStore, OneOverwrittenPageIsFoundBeforeAnythingIsWritten) {
  std::string contents = read_file(path_);
  contents.replace(contents.size() - 4096, 4096, 4096, 'x');
  write_file(path_, contents);
  expect_refusal(2, "is damaged");
}

}  // namespace
}  // namespace decodebench::test
