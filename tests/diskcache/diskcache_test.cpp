#include "diskcache/diskcache.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "core/base/files.hpp"
#include "tests/support/program.hpp"

namespace decodebench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class DiskCacheTest : public testing::Test {
 protected:
  void age_all_files(std::chrono::hours by) const {
    for (const auto& entry : fs::directory_iterator(scratch_.path()))
      fs::last_write_time(entry, entry.last_write_time() - by);
  }

  test::Scratch scratch_;
};

TEST_F(DiskCacheTest, AnotherInstanceFindsAValueUnderAnyKey) {
  const std::string value("a\0b", 3);
  DiskCache(scratch_ / "new").store("../a key", value);
  EXPECT_EQ(DiskCache(scratch_ / "new").find("../a key"), value);
  EXPECT_EQ(DiskCache(scratch_ / "new").find("another"), std::nullopt);
}

TEST_F(DiskCacheTest, ADamagedValueIsAMiss) {
  DiskCache cache(scratch_.path());
  cache.store("key", "abcd");
  const fs::path file = fs::directory_iterator(scratch_.path())->path();
  for (const std::string& damaged : {"x" + read_file(file).substr(1), std::string()}) {
    write_file(file, damaged);
    EXPECT_EQ(cache.find("key"), std::nullopt);
  }
}

TEST_F(DiskCacheTest, ReadingDoesNotRenewAValueThatExpires) {
  DiskCache cache(scratch_.path());
  cache.store("key", "abcd");
  age_all_files(2h);
  EXPECT_EQ(cache.find("key", 3h), "abcd");
  EXPECT_EQ(cache.find("key", 1h), std::nullopt);
}

TEST_F(DiskCacheTest, TheLeastRecentlyUsedEntriesMakeRoomAndTheUsersFilesStay) {
  const std::string large(10000, 'x');
  const std::vector users{scratch_.write("paper.pdf", large), scratch_.write("paper.hash", large),
                          scratch_.write(std::string(32, 'c'), large)};
  DiskCache cache(scratch_.path(), 35000);
  cache.store("used", large);
  cache.store("unused", large);
  const fs::path plain = cache.file("plain.bin", [&](std::ostream& out) { out << large; });
  age_all_files(1h);
  ASSERT_TRUE(cache.find("used"));
  cache.store("new", large + large);
  EXPECT_TRUE(cache.find("used") && cache.find("new"));
  EXPECT_FALSE(cache.find("unused"));
  EXPECT_FALSE(fs::exists(plain));
  for (const std::string& file : users) EXPECT_TRUE(fs::exists(file));
}

TEST_F(DiskCacheTest, APlainFileIsWrittenOnceAndAgainIfDamaged) {
  int writes = 0;
  const auto write = [&](std::ostream& out) { out << "data", ++writes; };
  DiskCache cache(scratch_.path());
  const fs::path file = cache.file("a.bin", write);
  cache.file("a.bin", write);
  EXPECT_EQ(writes, 1);
  write_file(file, "date");
  EXPECT_EQ(read_file(cache.file("a.bin", write)), "data");
}

TEST_F(DiskCacheTest, AFolderThatCannotBeWrittenFailsOnlyPlainFiles) {
  DiskCache cache(fs::path(scratch_.write("a file", "")) / "cache");
  cache.store("key", "abcd");
  EXPECT_EQ(cache.find("key"), std::nullopt);
  EXPECT_THAT([&] { cache.file("a.bin", [](std::ostream&) {}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("DECODEBENCH_CACHE")));
}

TEST_F(DiskCacheTest, TwoWritersNeverShowAReaderAMixedValue) {
  const std::string first(100000, 'a');
  const std::string second(100000, 'b');
  const auto work = [&](const std::string& own) {
    DiskCache cache(scratch_.path());
    for (int i = 0; i < 100; ++i) {
      cache.store("key", own);
      const std::optional<std::string> found = cache.find("key");
      EXPECT_TRUE(found == first || found == second);
    }
  };
  const std::jthread other(work, first);
  work(second);
}

}  // namespace
}  // namespace decodebench
