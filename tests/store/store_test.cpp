#include "core/store/store.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/store/migrate.hpp"
#include "core/store/schema.hpp"
#include "reports/render.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::store {
namespace {

using test::message_of;
using testing::HasSubstr;

constexpr const char* hostile = "x'); DROP TABLE runs; -- \"画像\"";

RunRecord full_run(const std::string& uuid) {
  ResultRecord result = test::result_of(hostile, {0.1, 1.0 / 3, 0.3});
  result.series = "series";
  result.use = "use";
  result.plugin_hash = "hash";
  result.options = {{"pool", false}, {"ratio", 2.0}, {"count", std::int64_t{2}}, {"name", hostile}};
  result.env = {{"A", "b"}};
  result.device = "hip:1";
  result.device_identity = {{"name", "card"}};
  result.message = result.log = result.precision = hostile;
  result.used = {{"tile_size", std::int64_t{0}}};
  result.remarks = {hostile};
  result.input_ring = 4;
  result.peak_bytes = std::int64_t{1} << 40U;
  result.working_bytes = 5;
  result.accuracy = {1e-6, 2e-6, 1e-4, 0.1, 31.5};
  result.counters = {{"hits", 3}, {"nan", NAN}};
  result.spans = {{"conv", 0.25}};
  result.cold = {{0, "load", Seconds(2)}};
  result.samples[1] = {1,
                       0,
                       1,
                       7,
                       Seconds(4),
                       {Seconds(1.0 / 3),
                        Seconds(0.3),
                        {{"clock_hz", {1e9, "Hz"}}, {"throttled", {1}}, {hostile, {2.5, "J"}}}}};
  const CaseRecord item{3,
                        hostile,
                        "identity",
                        "w",
                        {{"height", std::int64_t{8}}},
                        {{"cache", "cold"}},
                        {{"weights", "abc"}},
                        {"a remark"},
                        {"host", "cpu", 2, 1024, "system"},
                        1e9,
                        1e6,
                        {{"images", 4}},
                        2,
                        5,
                        1e-4,
                        Stop::precision,
                        {test::result_of("old", {1, 1, 1}), result}};
  return {0,
          uuid,
          hostile,
          "label",
          RunState::complete,
          "2026-01-01T00:00:00Z",
          "2026-01-01T00:01:00Z",
          "command",
          "revision",
          "0.1",
          1,
          9,
          Target{25, 35, true},
          {"run remark"},
          {item},
          MeasuredRun{"path", "text", -5, {{"name", "1", "/lib.so", "hash"}}}};
}

class Stored : public testing::Test {
 protected:
  test::Scratch scratch_;
  std::string path_ = scratch_ / "store.db";
};

TEST_F(Stored, ARunComesBackWhole) {
  RunRecord run = full_run("u1");
  run.id = Store::create_or_open(path_).add_run(run);
  const RunRecord back = Store::open(path_).load_run(run.id);
  EXPECT_EQ(reports::json_of(analysis::summarise(back)),
            reports::json_of(analysis::summarise(run)));
  EXPECT_EQ(back.measured().campaign_text, "text");
  const ResultRecord& result = back.cases.at(0).results.at(1);
  EXPECT_EQ(result.options, run.cases[0].results[1].options);
  const Sample& sample = result.samples.at(1);
  EXPECT_EQ(std::tuple(sample.position, sample.calls, sample.started, sample.timing.wall),
            std::tuple(1, 7, Seconds(4), Seconds(1.0 / 3)));
  EXPECT_EQ(sample.timing.metrics, run.cases[0].results[1].samples[1].timing.metrics);
  EXPECT_TRUE(result.samples.at(2).timing.metrics.empty());
}

TEST_F(Stored, SavingACaseAgainAddsOnlyItsNewSamples) {
  RunRecord run = full_run("u1");
  Store store = Store::create_or_open(path_);
  const std::int64_t id = store.add_run(run);
  ResultRecord& result = run.cases[0].results[1];
  result.samples.push_back({.replicate = 2, .round = 1});
  result.samples.push_back({.replicate = 3});
  result.status = Status::timeout;
  store.save_case(id, run.cases[0]);
  store.save_case(id, run.cases[0]);
  const RunRecord back = store.load_run(id);
  ASSERT_EQ(back.cases.size(), 1);
  EXPECT_EQ(back.cases[0].results.at(1).samples.size(), 5);
  EXPECT_EQ(store.list_runs({}, 1).at(0).failures, 1);
  EXPECT_FALSE(store.latest_case("series"));
}

TEST_F(Stored, RunsAreFoundByIdAgeLabelAndUuid) {
  Store store = Store::create_or_open(path_);
  for (const char* uuid : {"aaaaaaaa-1", "bbbbbbbb-1", "bbbbbbbb-2"}) store.add_run(full_run(uuid));
  EXPECT_EQ(store.find_run("2"), 2);
  EXPECT_EQ(store.find_run("latest"), 3);
  EXPECT_EQ(store.find_run("latest~2"), 1);
  EXPECT_EQ(store.find_run("label"), 3);
  EXPECT_EQ(store.find_run("aaaaaaaa"), 1);
  for (const char* unknown : {"9", "latest~3", "bbbbbbbb", "", hostile}) {
    EXPECT_THROW((void)store.find_run(unknown), InputError) << unknown;
  }
}

TEST_F(Stored, MigrationsKeepEverySample) {
  Store::create_or_open(path_).add_run(full_run("u1"));
  std::vector steps(migrations().begin(), migrations().end());
  steps.emplace_back("ALTER TABLE raw_samples ADD COLUMN joules REAL");
  const Database database(path_, Database::Mode::existing);
  migrate(database, steps);
  migrate(database, steps);
  EXPECT_EQ(schema_version(database, steps.size()), steps.size());
  EXPECT_EQ(database.number("SELECT count(*) AS value FROM raw_samples WHERE joules IS NULL"), 6);
}

TEST_F(Stored, AMigrationThatFailsChangesNothing) {
  Store::create_or_open(path_).add_run(full_run("u1"));
  std::vector steps(migrations().begin(), migrations().end());
  steps.insert(steps.end(), {"DELETE FROM raw_samples", "NONSENSE"});
  EXPECT_ANY_THROW(migrate(Database(path_, Database::Mode::existing), steps));
  EXPECT_EQ(Store::open(path_).load_run(1).cases.at(0).results.at(0).samples.size(), 3);
}

TEST_F(Stored, FilesThatAreNotOursAreRefusedAndLeftUntouched) {
  const auto refusal = [&](const std::string& path) {
    const std::string before = read_file(path);
    std::string message = message_of<InputError>([&] { Store::create_or_open(path); });
    EXPECT_EQ(read_file(path), before);
    return message;
  };
  EXPECT_THAT(refusal(scratch_.write("notes.txt", "these are somebody's notes")),
              HasSubstr("not a decodebench store"));
  Database(scratch_ / "other.db", Database::Mode::create).script("CREATE TABLE theirs (a)");
  EXPECT_THAT(refusal(scratch_ / "other.db"), HasSubstr("another program's database"));
  Store::create_or_open(path_);
  Database(path_, Database::Mode::existing).script("PRAGMA user_version = 99");
  EXPECT_THAT(refusal(path_), HasSubstr("version 99 store"));
}

TEST_F(Stored, ReadingAMissingStoreDoesNotCreateIt) {
  EXPECT_THAT(message_of<InputError>([&] { Store::open(path_); }), HasSubstr("there is no store"));
  EXPECT_FALSE(std::filesystem::exists(path_));
}

}  // namespace
}  // namespace decodebench::store
