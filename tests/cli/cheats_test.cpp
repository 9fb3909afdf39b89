// Plugins that would win by doing less than the work, and honest ones that look as if they did.
#include <fmt/core.h>

#include <sstream>

#include "core/base/text.hpp"
#include "core/worker/variation.hpp"
#include "tensorfile/safetensors.hpp"
#include "tests/cli/toy_campaign.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Cheats : public ToyCampaign {
 protected:
  void write_sorting(const std::string& workload, const std::string& options,
                     const std::string& defaults = "iterations: 5") const {
    scratch_.write(
        "toy.yaml",
        fmt::format("workload: {}\nplugins: ['{}']\nvariants: [sort, {{name: other, use: "
                    "sort, options: {{{}}}}}]\ndefaults: {{{}}}",
                    workload, fixture("sorting"), options, defaults));
  }
  void write_toy_input() const {
    std::vector<float> values(1000);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 17) / 8 - 1;
    std::ostringstream file;
    tensorfile::write(file, {{{"x", {1000}, values}}});
    scratch_.write("x.safetensors", file.str());
  }
  [[nodiscard]] json second() const { return run().json()["results"][1]; }

  /// Runs the command that was printed for a failure, as a user would.
  [[nodiscard]] Ran repeat(const json& failure) {
    env_["PATH"] = build_file("bin") + ":/usr/bin:/bin";
    const std::string program = std::exchange(program_, "/bin/sh");
    Ran ran = decodebench({"-c", failure["debug_command"]});
    program_ = program;
    return ran;
  }
};

TEST_F(Cheats, ASortThatOnlyCopiesIsWrongHoweverLargeItsKeys) {
  write_sorting("keys", "trick: copy");
  const json result = second();
  EXPECT_EQ(result["status"], "wrong");
  EXPECT_THAT(result["message"],
              ContainsRegex("got 115292150460684[0-9]{4}, wanted 115292150460684[0-9]{4}"));
  EXPECT_EQ(repeat(result).code, 3);
}

TEST_F(Cheats, AWorkloadsOwnComparisonPassesEveryRightAnswerInPlaceAndNoOther) {
  write_sorting("records", "way: unstable", "iterations: 100");
  const json summary = run().json();
  EXPECT_EQ(summary["results"][1]["status"], "ok") << summary["results"][1]["message"];
  EXPECT_EQ(summary["comparisons"][0]["coarser"], false);
  EXPECT_EQ(decodebench({"check", fixture("sorting")}).code, 0);
  write_sorting("records", "way: rarely_not", "iterations: 100, warmup: 0");
  EXPECT_EQ(second()["message"], "the records are out of order");
}

TEST_F(Cheats, AWorkersFirstCallIsChecked) {
  write("[good, {name: odd, options: {fault: zero_at_first}}]");
  const json result = second();
  EXPECT_EQ(result["status"], "wrong");
  EXPECT_THAT(result["message"], HasSubstr("got 0, wanted "));
  EXPECT_THAT(repeat(result).err, HasSubstr("got 0, wanted "));
}

TEST_F(Cheats, OneWrongCallIsFoundWhereverItFallsAndWhoeverMakesIt) {
  for (const char* variants : {"[good, {}]", "[{}, good]", "[{}]"}) {
    for (const int call : {2, 3, 7}) {
      write(
          fmt::format(fmt::runtime(variants),
                      fmt::format("{{name: odd, options: {{fault: zero_once, once: {}}}}}", call)),
          "defaults: {iterations: 10, replicates: 1, warmup: 0, calls_per_sample: 1}");
      for (const json summary = run().json(); const json& result : summary["results"])
        EXPECT_EQ(result["status"], result["variant"] == "odd" ? "wrong" : "ok")
            << variants << call;
    }
  }
}

TEST_F(Cheats, ACallWhoseAnswerALaterOneOverwritesIsCheckedToo) {
  // Calls long enough for the clock to stop between them, and too short for that.
  for (const char* size : {"200000", "10"}) {
    for (const char* fault : {"zero_rarely", "none"}) {
      write(fmt::format("[good, {{name: odd, options: {{fault: {}}}}}]", fault),
            fmt::format("defaults: {{iterations: 15, replicates: 1, warmup: 0, calls_per_sample: "
                        "100, size: {}}}",
                        size));
      const json result = second();
      ASSERT_EQ(result["status"], fault == std::string("none") ? "ok" : "wrong") << size;
      if (result["status"] == "ok") continue;
      EXPECT_EQ(repeat(result).code, 3) << size;
    }
  }
}

TEST_F(Cheats, RememberedAnswersGainNothingOnDiskWithASeedOrInASlowCase) {
  const auto clockwork = [](const char* name, const char* options) {
    return fmt::format(
        "{{name: {}, use: clockwork, plugin: '{}', env: {{LD_PRELOAD: '{}'}}, options: {{{}}}}}",
        name, fixture("clockwork"), build_file("tests/libclock.so"), options);
  };
  write(fmt::format("[{}, {}]", clockwork("a", ""), clockwork("b", "disk: true")),
        "seed: 1\ndefaults: {iterations: 5, warmup: 0, calls_per_sample: 1}");
  for (int time = 0; time < 2; ++time) EXPECT_EQ(run().json()["comparisons"][0]["speedup"], 1);

  // Nor does an answer to an input within its tolerance of the last.
  write_toy_input();
  write(fmt::format("[{}, {}]", clockwork("a", ""), clockwork("b", "near: 0.05")),
        "defaults: {iterations: 10, warmup: 0, calls_per_sample: 1, input: x.safetensors}");
  EXPECT_EQ(run().json()["comparisons"][0]["speedup"], 1);
}

TEST_F(Cheats, AStaleAnswerToTheUsersInputIsWrongIn16Bits) {
  write_toy_input();
  for (const char* baseline : {"good, ", ""}) {
    write(fmt::format("[{}{{name: odd, options: {{fault: remember_in_bf16}}}}]", baseline),
          "defaults: {iterations: 5, input: x.safetensors}");
    EXPECT_EQ(run().json()["results"].back()["status"], "wrong");
  }
}

TEST_F(Cheats, AStaleAnswerToTheUsersIntegersIsWrong) {
  const std::string header = R"({"keys":{"dtype":"I64","shape":[200],"data_offsets":[0,1600]}})";
  // Distinct, sorted, and with repeats.
  for (const std::int64_t modulus : {1009, 1 << 30, 17}) {
    std::vector<std::int64_t> keys(200);
    for (std::int64_t i = 0; i < 200; ++i) keys[i] = i * 7919 % modulus;
    scratch_.write("keys.safetensors",
                   static_cast<char>(header.size()) + std::string(7, '\0') + header +
                       std::string(reinterpret_cast<const char*>(keys.data()), 1600));
    write_sorting("keys", "trick: remember", "iterations: 5, input: keys.safetensors");
    const json results = run().json()["results"];
    EXPECT_EQ(results[0]["status"], "ok");
    EXPECT_EQ(results[1]["status"], "wrong") << modulus;
  }
  EXPECT_THAT(row(run({"--set=measure.vary_input=false"}).json()["results"],
                  {{"variant", "other"}, {"status", "ok"}})["remarks"]
                  .dump(),
              HasSubstr("a remembered answer could pass"));
}

TEST_F(Cheats, AStaleAnswerIsWrongEvenWithinItsTolerance) {
  write_toy_input();
  write("[good, {name: odd, options: {fault: remember}}]",
        "defaults: {iterations: 5, input: x.safetensors, tolerance: 1}");
  EXPECT_THAT(second()["message"], HasSubstr("the answer to an earlier input"));
}

TEST(Variation, KeepsAPermutationAndAListOfOffsetsValid) {
  std::vector<std::int32_t> offsets(100);
  std::vector<std::int32_t> permutation(100);
  for (int i = 0; i < 100; ++i) offsets[i] = i / 2 * 5, permutation[i] = i * 37 % 100;
  const auto varied = [](std::vector<std::int32_t> values) {
    worker::vary({.code = DCB_DTYPE_INT, .shape = {100}}, std::as_writable_bytes(std::span(values)),
                 {1, 0.3, true});
    return values;
  };
  EXPECT_NE(varied(permutation), permutation);
  EXPECT_TRUE(std::ranges::is_permutation(varied(permutation), permutation));
  EXPECT_NE(varied(offsets), offsets);
  EXPECT_TRUE(std::ranges::is_sorted(varied(offsets)));
  EXPECT_EQ(varied(offsets).back(), offsets.back());
}

TEST(Variation, KeepsTheOrderAndTheTiesOfRealNumbers) {
  std::vector<double> rising(1000);
  std::vector<double> mirrored(1000);
  for (int i = 0; i < 1000; ++i)
    rising[i] = std::sqrt(i), mirrored[i] = std::sin(std::pow(i - 499.5, 2));
  const auto varied = [](std::vector<double> values) {
    worker::vary({.code = DCB_DTYPE_FLOAT, .bits = 64, .shape = {1000}},
                 std::as_writable_bytes(std::span(values)), {1, 0.3, true});
    return values;
  };
  const std::vector<double> still_rising = varied(rising);
  EXPECT_NE(still_rising, rising);
  EXPECT_TRUE(std::ranges::adjacent_find(still_rising, std::greater_equal()) == still_rising.end());
  EXPECT_LE(still_rising.back(), rising.back());
  const std::vector<double> still_mirrored = varied(mirrored);
  EXPECT_NE(still_mirrored, mirrored);
  EXPECT_TRUE(std::equal(still_mirrored.begin(), still_mirrored.end(), still_mirrored.rbegin()));
}

TEST_F(Cheats, AnApproximationIsToldItsPsnrAndIsTimedOnceItIsDeclared) {
  write("[good, {name: odd, options: {fault: secretly_coarse}}]");
  EXPECT_THAT(second()["message"],
              ContainsRegex("PSNR is 4[89]\\.. dB; .* give the variant 'min_psnr_db: 4[67]'"));
  write(
      "[good, {name: odd, min_psnr_db: 46, options: {fault: secretly_coarse}}, {name: strict, "
      "use: odd, options: {fault: scaled}}]");
  const json summary = run().json();
  EXPECT_EQ(summary["results"][1]["status"], "ok");
  EXPECT_NEAR(summary["results"][1]["psnr_db"], 48.9, 0.5);
  EXPECT_EQ(summary["comparisons"][0]["coarser"], true);
  EXPECT_EQ(summary["results"][2]["status"], "wrong");
  EXPECT_THAT(run({"--set=odd.min_psnr_db=55"}).json()["results"][1]["message"],
              HasSubstr("under its min_psnr_db of 55"));
}

TEST_F(Cheats, ACrashHasABacktraceAndACommandThatRepeatsIt) {
  for (const char* fault : {"crash_in_load", "overflow_stack"}) {
    write(fmt::format("[good, {{name: odd, env: {{TOY: a b}}, options: {{fault: {}}}}}]", fault));
    const json result = second();
    EXPECT_THAT(result["message"],
                ContainsRegex("\n  #[0-9]+ .*(load|descend).* at .*toy.cpp:[0-9]+"));
    EXPECT_THAT(decodebench({"report"}).out, HasSubstr(result["debug_command"].get<std::string>()));
    const Ran again = repeat(result);
    EXPECT_EQ(again.code, 3) << again.err;
    EXPECT_THAT(again.err, HasSubstr("toy.cpp:"));
  }
}

TEST_F(Cheats, APluginThatIsOverwrittenDuringACaseIsAnErrorThatNamesIt) {
  const std::string copy = scratch_.write("libplain.so", read_file(fixture("toy")));
  write(fmt::format(
      "[good, {{name: odd, plugin: libplain.so, options: {{fault: overwrite, victim: '{}'}}}}]",
      copy));
  const json result = second();
  EXPECT_EQ(result["status"], "error");
  EXPECT_THAT(result["message"], HasSubstr("libplain.so changed while the case was measured"));
  EXPECT_EQ(result["debug_command"], nullptr);
}

}  // namespace
}  // namespace decodebench::test
