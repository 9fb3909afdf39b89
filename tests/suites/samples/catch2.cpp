// A Catch2 suite. The build with NEW defined differs from the other.
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <chrono>
#include <thread>

#ifdef NEW
constexpr bool is_new = true;
#else
constexpr bool is_new = false;
#endif

TEST_CASE("a unit test that fails") { REQUIRE(is_new); }

TEST_CASE("sleep, [twice]", "[!benchmark]") {
  BENCHMARK("long") { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  SECTION("inner") {
    BENCHMARK("short") { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
  }
}

TEST_CASE("breaks") {
  REQUIRE(!is_new);
  BENCHMARK("after the check") { return std::chrono::steady_clock::now(); };
}
