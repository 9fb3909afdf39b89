// The promise that a released store opens whole, and reports the same values.
#include <cmath>

#include "core/store/sqlite.hpp"
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// `now` may have more fields. Logarithms may differ in their last digits between C libraries.
void expect_within(const json& released, const json& now, const std::string& where) {
  if (released.is_object()) {
    for (const auto& [key, value] : released.items()) {
      ASSERT_TRUE(now.contains(key)) << where << '/' << key;
      expect_within(value, now[key], (where + '/').append(key));
    }
  } else if (released.is_array() && where.ends_with("/columns")) {
    EXPECT_EQ(released, json(now.begin(), now.begin() + std::ssize(released))) << where;
  } else if (released.is_array()) {
    ASSERT_EQ(released.size(), now.size()) << where;
    for (std::size_t i = 0; i < released.size(); ++i)
      expect_within(released[i], now[i], where + '/' + std::to_string(i));
  } else if (released.is_number_float() && now.is_number_float()) {
    EXPECT_NEAR(now, released, 1e-11 * std::abs(released.get<double>())) << where;
  } else {
    EXPECT_EQ(now.dump(), released.dump()) << where;
  }
}

std::vector<std::string> command_of(const std::string& name) {
  const std::string subject = name.substr(name.find('-') + 1);
  if (name.starts_with("report-")) return {"report", subject};
  if (name.starts_with("view-")) return {"query", "SELECT * FROM " + subject};
  if (name == "compare") return {"compare", "2", "3"};
  return {name};
}

class ReleasedStore : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { scratch_.write("old.db", read_file(folder_ / "store.sqlite")); }

  void expect_released_values(const std::string& store) {
    int count = 0;
    for (const fs::path& file : fs::directory_iterator(folder_)) {
      if (file.extension() != ".json") continue;
      std::vector<std::string> args = command_of(file.stem());
      args.insert(args.end(), {"--db", store, "--format=json"});
      expect_within(json::parse(read_file(file)), decodebench(args).json(), file.stem());
      ++count;
    }
    EXPECT_GE(count, 22);
  }

  fs::path folder_ = source_file("tests/released/" + GetParam());
};

TEST_P(ReleasedStore, ReportsTheSameValues) { expect_released_values("old.db"); }

TEST_P(ReleasedStore, ReportsThemWhenItIsWriteProtectedAndStaysAsItIs) {
  fs::permissions(scratch_ / "old.db", fs::perms::owner_read);
  expect_released_values("old.db");
  EXPECT_EQ(read_file(scratch_ / "old.db"), read_file(folder_ / "store.sqlite"));
}

TEST_P(ReleasedStore, KeepsItsRunsWhenItIsWrittenTo) {
  for (const char* run : {"1", "6"})
    ASSERT_EQ(decodebench({"label", run, "x", "--db=old.db"}).code, 0);
  ASSERT_EQ(decodebench({"label", "1", "nightly", "--db=old.db"}).code, 0);
  ASSERT_EQ(decodebench({"label", "6", "", "--db=old.db"}).code, 0);
  expect_released_values("old.db");
}

TEST_P(ReleasedStore, IsCopiedBeforeItIsUpgraded) {
  const auto version_and_runs = [&](const fs::path& file) {
    return store::Database(file, store::Database::Mode::existing)
        .number(
            "SELECT 1000 * user_version + (SELECT count(*) FROM runs) AS value FROM "
            "pragma_user_version");
  };
  const std::int64_t before = version_and_runs(scratch_ / "old.db");
  ASSERT_EQ(decodebench({"delete", "1", "--db=old.db"}).code, 0);
  const std::string copy = "old.db.v" + std::to_string(before / 1000) + ".bak";
  EXPECT_EQ(version_and_runs(scratch_ / copy), before);
  expect_released_values(copy);
}

TEST_P(ReleasedStore, MergesIntoANewOneWithNothingLost) {
  const Ran merged = decodebench({"merge", "old.db", "--db=new.db"});
  ASSERT_EQ(merged.code, 0) << merged.err;
  expect_released_values("new.db");
  EXPECT_EQ(read_file(scratch_ / "old.db"), read_file(folder_ / "store.sqlite"));
}

TEST_P(ReleasedStore, StillSaysWhatItsTuningFound) {
  const std::string page = decodebench({"report", "6", "--db=old.db", "--format=html"}).out;
  EXPECT_THAT(page, testing::HasSubstr("<p>Settings are stored for 1 of 1 case;"));
  EXPECT_THAT(decodebench({"report", "6", "--db=old.db"}).out,
              testing::ContainsRegex("faster +trick=none unroll=4\n"));
}

TEST_P(ReleasedStore, StillHasItsPictures) {
  EXPECT_THAT(decodebench({"report", "2", "--db=old.db", "--format=html"}).out,
              testing::HasSubstr("data:image/png;base64,iVBOR"));
}

INSTANTIATE_TEST_SUITE_P(Released, ReleasedStore, testing::Values("76b03aa", "a10c3f2"),
                         [](const auto& commit) { return commit.param; });

}  // namespace
}  // namespace decodebench::test
