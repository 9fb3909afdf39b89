// The files of AMD's kernel driver, made up by the layouts in its kgd_pp_interface.h.
#include "devices/telemetry.hpp"

#include "tests/support/scratch.hpp"

namespace gpu {
namespace {

class AmdSensors : public testing::Test {
 protected:
  /// Zeros, but for the version and one byte.
  void write_table(char format, char content, std::size_t place, char byte) const {
    std::string table(264, '\0');
    table[2] = format;
    table[3] = content;
    table[place] = byte;
    root_.write(card_ + "gpu_metrics", table);
  }
  [[nodiscard]] Sensors sensors() const { return find_sensors("0000:FF:1F.7", root_.path()); }

  decodebench::test::Scratch root_;
  std::string card_ = "sys/bus/pci/devices/0000:ff:1f.7/";
};

TEST_F(AmdSensors, ThrottlingIsReadFromEachVersionOfTheTable) {
  EXPECT_EQ(sensors().throttled(), std::nullopt);
  using Version = std::tuple<char, char, std::size_t>;
  for (const auto& [format, content, place] :
       {Version{1, 1, 68}, {1, 3, 112}, {1, 4, 40}, {1, 5, 104}, {2, 1, 108}, {2, 4, 120}}) {
    write_table(format, content, place, 1);
    EXPECT_EQ(sensors().throttled(), true);
    write_table(format, content, place - 1, 1);
    EXPECT_EQ(sensors().throttled(), false);
  }
  write_table(1, 3, 116, 0x10);  // the hotspot's bit
  EXPECT_EQ(sensors().throttled(), false);
  write_table(9, 9, 112, 1);
  EXPECT_EQ(sensors().throttled(), std::nullopt);
}

TEST_F(AmdSensors, AnApuIsThrottledWhileItsCountsRise) {
  write_table(3, 0, 232, 7);
  const Sensors found = sensors();
  EXPECT_EQ(found.throttled(), false);
  write_table(3, 0, 232, 8);
  EXPECT_EQ(found.throttled(), true);
  EXPECT_EQ(found.throttled(), false);
}

TEST_F(AmdSensors, WhatTheDriverLacksIsAbsent) {
  root_.write(card_ + "hwmon/hwmon3/freq1_input", "2400000000\n");
  root_.write(card_ + "hwmon/hwmon3/power1_input", "212000000\n");
  EXPECT_EQ(sensors().hertz(), 2.4e9);
  EXPECT_EQ(sensors().watts(), 212);
  EXPECT_EQ(sensors().joules(), std::nullopt);
}

}  // namespace
}  // namespace gpu
