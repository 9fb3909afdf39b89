#include "core/base/units.hpp"

#include <gtest/gtest.h>

namespace decodebench {
namespace {

TEST(Units, WholeNumbersMayBeWrittenAsPeopleWriteThem) {
  for (const char* text : {"1000", "+1000", " 1000 ", "1e3", "1000.0"}) {
    EXPECT_EQ(parse_integer(text), 1000) << text;
  }
  for (const char* text : {"", "1.5", "1,000", "12px", "1e30", "nan", "+-1"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Units, DurationsDefaultToSeconds) {
  for (const char* text : {"120", "120s", "2min", "2 min", "120000ms", "1.2e2"}) {
    EXPECT_EQ(parse_duration(text), Seconds(120)) << text;
  }
  for (const char* text : {"", "min", "2 fortnights", "1,5s", "1h30min"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Units, BinaryAndDecimalSizesDiffer) {
  EXPECT_EQ(parse_bytes("512MiB"), 512 << 20);
  EXPECT_EQ(parse_bytes("2 GB"), 2000000000);
  EXPECT_EQ(parse_bytes("1.5kib"), 1536);
  EXPECT_EQ(parse_bytes("2G"), std::nullopt);
}

TEST(Units, TruthHasSeveralSpellings) {
  EXPECT_EQ(parse_bool("True"), true);
  EXPECT_EQ(parse_bool("yes"), true);
  EXPECT_EQ(parse_bool("OFF"), false);
  EXPECT_EQ(parse_bool("maybe"), std::nullopt);
}

TEST(Units, FiguresAreShownToThreePlaces) {
  EXPECT_EQ(format_time(Seconds(4.951)), "4.95 s");
  EXPECT_EQ(format_time(Seconds(0.012)), "12.0 ms");
  EXPECT_EQ(format_time(Seconds(0.99999)), "1.00 s");
  EXPECT_EQ(format_bytes(410 << 20), "410 MiB");
  EXPECT_EQ(format_flop(6.22e11), "622 GFLOP");
  EXPECT_EQ(format_rough_time(Seconds(7790)), "2 h 10 min");
}

}  // namespace
}  // namespace decodebench
