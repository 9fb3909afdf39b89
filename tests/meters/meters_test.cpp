// Tests the counters and sensors, on the kernel's own events and on made-up files.
#include <linux/perf_event.h>
#include <sys/mman.h>

#include <cstring>
#include <thread>

#include "core/meters/counters.hpp"
#include "core/meters/energy.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::meters {
namespace {

using test::held;
using testing::HasSubstr;

void touch_new_pages(std::size_t count) {
  const std::size_t bytes = count * static_cast<std::size_t>(::getpagesize());
  void* pages = ::mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ::madvise(pages, bytes, MADV_NOHUGEPAGE);
  std::memset(pages, 1, bytes);
  ::munmap(pages, bytes);
}

TEST(Meters, EventsAreCountedOnEveryThreadAndOnlySinceTheStart) {
  // Virtual machines lack the processor's events, but the kernel's are read in the same way.
  const std::array<Event, 2> events{{{"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
                                     {"nonsense", PERF_TYPE_SOFTWARE, 999}}};
  Counters counters(events);
  touch_new_pages(4000);
  counters.start();
  touch_new_pages(500);
  std::jthread(touch_new_pages, 1000).join();
  const Numbers counted = counters.stop();
  EXPECT_NEAR(counted.at("page_faults"), 1700, 200);
  EXPECT_TRUE(counters.unavailable_events().contains("nonsense"));
  EXPECT_FALSE(counted.contains("nonsense"));
  if (counters.unavailable_events().contains("faults"))
    GTEST_SKIP() << counters.unavailable_events().at("faults");
  EXPECT_NEAR(counted.at("faults"), 1700, 200);
}

TEST(Meters, EnergyIsOfEachPackageOnceAndSurvivesAWrap) {
  const test::Scratch root;
  EXPECT_THAT(Energy(root.path()).unavailable_reason(), HasSubstr("neither RAPL nor hwmon"));
  const auto set = [&](const std::string& zone, const char* name, const char* microjoules) {
    root.write("sys/class/powercap/" + zone + "/name", name);
    root.write("sys/class/powercap/" + zone + "/max_energy_range_uj", "9000000\n");
    root.write("sys/class/powercap/" + zone + "/energy_uj", microjoules);
  };
  const auto set_all = [&](const char* first, const char* second) {
    set("intel-rapl:0", "package-0\n", first);
    set("intel-rapl-mmio:0", "package-0\n", first);
    set("intel-rapl:0:0", "core\n", first);
    set("intel-rapl:1", "package-1\n", second);
  };
  set_all("1000000\n", "8500000\n");
  Energy energy(root.path());
  EXPECT_EQ(energy.unavailable_reason(), "");
  energy.start();
  set_all("3000000\n", "250000\n");
  EXPECT_DOUBLE_EQ(held(energy.stop()), 2.75);
}

TEST(Meters, HwmonStandsInForRaplThatCannotBeRead) {
  const test::Scratch root;
  root.write("sys/class/powercap/intel-rapl:0/name", "package-0\n");
  EXPECT_THAT(Energy(root.path()).unavailable_reason(), HasSubstr("only root may read"));
  EXPECT_FALSE(Energy(root.path()).stop());
  const std::string monitor = "sys/class/hwmon/hwmon2/energy";
  root.write(monitor + "1_label", "Ecore000\n");
  root.write(monitor + "1_input", "5\n");
  root.write(monitor + "17_label", "Esocket0\n");
  root.write(monitor + "17_input", "1000000\n");
  Energy energy(root.path());
  energy.start();
  root.write(monitor + "1_input", "99999\n");
  root.write(monitor + "17_input", "1500000\n");
  EXPECT_DOUBLE_EQ(held(energy.stop()), 0.5);
}

}  // namespace
}  // namespace decodebench::meters
