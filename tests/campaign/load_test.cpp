#include "core/campaign/load.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "tests/campaign/fake_inspector.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::campaign {
namespace {

using test::held;
using testing::ElementsAre;
using testing::HasSubstr;

class Campaign : public testing::Test {
 protected:
  Plan load_whole(const std::string& text) {
    options_.search_path = {scratch_.write("libfake.so", "")};
    return load_campaign(scratch_.write("c.yaml", text), options_, inspector_);
  }
  /// Loads `text` after a `workload` line and a `variants` line, so `text` starts on line 3.
  Plan load(const std::string& text) {
    return load_whole("workload: w\nvariants: [a, b]\n" + text);
  }
  std::string refusal_whole(const std::string& text) {
    const std::string message = test::message_of<InputError>([&] { load_whole(text); });
    return message.starts_with(scratch_ / "") ? message.substr((scratch_ / "").size()) : message;
  }
  std::string refusal(const std::string& text) {
    return refusal_whole("workload: w\nvariants: [a, b]\n" + text);
  }

  test::Scratch scratch_;
  FakeInspector inspector_;
  LoadOptions options_;
};

TEST_F(Campaign, TheLeastCampaignHasOneCaseAndTheFirstVariantAsBaseline) {
  const Plan plan = load("");
  EXPECT_EQ(plan.name, "c");
  EXPECT_THAT(names_of(plan.cases), ElementsAre("w"));
  EXPECT_EQ(plan.baseline, 0);
  EXPECT_EQ(plan.comparisons(), 1);
}

TEST_F(Campaign, FlagsWinOverACaseAndACaseOverDefaults) {
  options_.assignments = {"iterations=7", "b.pool=no", "baseline=b", "measure.input_ring=2"};
  const Plan plan = load(R"(defaults: {height: 16, tile_size: 4, iterations: 3, timeout: 2min}
cases:
  - {name: one, height: 32, iterations: 5})");
  EXPECT_EQ(to_text(plan.cases[0].parameters.values), "height=32 tile_size=4");
  EXPECT_EQ(plan.cases[0].settings.iterations, 7);
  EXPECT_EQ(plan.cases[0].settings.timeout, Seconds(120));
  EXPECT_EQ(plan.cases[0].settings.input_ring, 2);
  EXPECT_EQ(to_text(plan.variants[1].changed_options), "pool=false");
  EXPECT_EQ(plan.baseline, 1);
}

TEST_F(Campaign, AMatrixMakesEveryCombinationAndNamesIt) {
  const Plan plan = load(R"(cases:
  - matrix: {height: [8, 1.6e1], tile_size: [4, auto]}
  - {name: big, matrix: {height: [64]}}
  - {height: 24, iterations: 2})");
  EXPECT_THAT(names_of(plan.cases), ElementsAre("height=8 tile_size=4", "height=8 tile_size=auto",
                                                "height=16 tile_size=4", "height=16 tile_size=auto",
                                                "big height=64", "height=24"));
  EXPECT_EQ(to_text(plan.cases[3].parameters.values), "height=16 tile_size=auto");
}

TEST_F(Campaign, AMatrixInDefaultsCrossesEveryCaseThatDoesNotFixItsKey) {
  const Plan plan =
      load("defaults: {matrix: {height: [8, 16]}}\ncases: [{name: x}, {name: y, height: 4}]");
  EXPECT_THAT(names_of(plan.cases), ElementsAre("x height=8", "x height=16", "y"));
}

TEST_F(Campaign, AnEmptyValueWithdrawsADefault) {
  const Plan plan = load("defaults: {iterations: 3}\ncases: [{name: x, iterations: null}]");
  EXPECT_EQ(plan.cases[0].settings.iterations, std::nullopt);
}

TEST_F(Campaign, FiltersKeepPositionsAndSkipsDoNotCountAsComparisons) {
  options_.filters = {"SMALL", "*e (?)"};
  const Plan plan =
      load("cases: [{name: mid}, {name: a small one}, {name: large (2), skip: slow}]");
  EXPECT_THAT(names_of(plan.cases), ElementsAre("a small one", "large (2)"));
  EXPECT_EQ(plan.cases[0].position, 1);
  EXPECT_EQ(plan.cases[1].settings.skip, "slow");
  EXPECT_EQ(plan.comparisons(), 1);
  options_.filters = {"huge"};
  EXPECT_THAT(refusal(""), HasSubstr("no case matches"));
}

TEST_F(Campaign, UntidyYamlMeansTheSameAsTidy) {
  const Plan tidy =
      load("cases: [{name: 画像, height: 1000, budget: 2000000000, time_budget: 120}]");
  const Plan untidy = load_whole(
      "\xef\xbb\xbf---\r\nworkload: 'w'\r\nx-shared: &shared {height: 4, budget: 2 GB}\r\n"
      "variants:\r\n- a\r\n- {name: b, options: {pool: Yes}}\r\n"
      "cases:\r\n  - <<: *shared\r\n    name: \"画像\"\r\n    height: \"1e3\"\r\n"
      "    time_budget: 2min # two\r\n");
  EXPECT_EQ(untidy.cases[0].name, tidy.cases[0].name);
  EXPECT_EQ(untidy.cases[0].parameters.values, tidy.cases[0].parameters.values);
  EXPECT_EQ(untidy.cases[0].settings.arguments.values, tidy.cases[0].settings.arguments.values);
  EXPECT_EQ(untidy.cases[0].identity, tidy.cases[0].identity);
  EXPECT_TRUE(untidy.variants[1].changed_options.empty());
}

TEST_F(Campaign, Utf16IsReadInEitherOrderButOnlyWithItsMark) {
  const auto saved = [](std::u16string_view text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
      for (const bool high : {big_endian, !big_endian})
        bytes += static_cast<char>(high ? unit >> 8U : unit);
    }
    return bytes;
  };
  const std::u16string text = u"\ufeffworkload: w\r\nvariants: [a]\r\ncases: [{name: 画像😀}]\r\n";
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(load_whole(saved(text, big_endian)).cases[0].name, "画像😀");
    EXPECT_THAT(
        test::message_of<InputError>([&] { load_whole(saved(text + u"name: 'open", big_endian)); }),
        HasSubstr("quote"));
    EXPECT_THAT(
        test::message_of<InputError>([&] { load_whole(saved(text.substr(1), big_endian)); }),
        HasSubstr("not UTF-8"));
  }
}

TEST_F(Campaign, PathsStartFromTheCampaignsFolder) {
  scratch_.write("data/in:put.safetensors", "");
  const Plan plan = load("defaults: {weights: data/w.bin, input: 'data/in:put.safetensors:a:b'}");
  EXPECT_EQ(to_text(plan.cases[0].parameters.values.at("weights")), scratch_ / "data/w.bin");
  EXPECT_EQ(held(plan.cases[0].settings.input).path, scratch_ / "data/in:put.safetensors");
  EXPECT_EQ(held(plan.cases[0].settings.input).tensor, "a:b");
}

TEST_F(Campaign, IdentityFollowsTheWorkAndNotTheName) {
  const Plan plan = load(R"(cases:
  - {name: a, height: 16}
  - {name: b, height: 16, tile_size: 0, iterations: 9, weights: elsewhere}
  - {name: c, height: 32}
  - {name: d, height: 16, cache: cold}
  - {name: e, height: 16, stage: load}
  - {name: f, height: 16, inputs: repeat})");
  std::set<std::string> identities;
  for (const PlannedCase& item : plan.cases) identities.insert(item.identity);
  EXPECT_EQ(plan.cases[0].identity, plan.cases[1].identity);
  EXPECT_EQ(identities.size(), 5);
}

TEST_F(Campaign, AVariantMayHaveItsOwnLibraryEnvironmentAndDevice) {
  inspector_.has_gpu = true;
  const std::string old = scratch_.write("old/libfake.so", "");
  const Plan plan = load_whole(R"(workload: w
variants:
  - a
  - {name: before, use: a, plugin: old/libfake.so, env: {THREADS: 2}, device: cpu})");
  EXPECT_EQ(plan.variants[0].info.library, scratch_ / "libfake.so");
  EXPECT_EQ(plan.variants[0].device.label(), "gpu");
  EXPECT_EQ(plan.variants[1].info.library, old);
  EXPECT_EQ(plan.variants[1].device.label(), "cpu");
  EXPECT_EQ(plan.variants[1].env, (Texts{{"THREADS", "2"}}));
  EXPECT_EQ(plan.reference.device.label(), "gpu");
}

TEST_F(Campaign, AutoSaysWhyItFellBackToTheCpu) {
  EXPECT_THAT(load("").remarks, ElementsAre(HasSubstr("gpu is unavailable (no driver)")));
  EXPECT_THAT(refusal("device: gpu"),
              HasSubstr("c.yaml:3:9: device 'gpu' is unavailable: no driver"));
  inspector_.has_gpu = true;
  const Plan plan = load_whole("workload: w\nvariants: [a, c]");
  EXPECT_EQ(plan.variants[0].device.label(), "cpu");
  EXPECT_THAT(plan.remarks, ElementsAre(HasSubstr("c is not offered on gpu")));
}

TEST_F(Campaign, EveryFaultIsShownWithItsLineAndRemedy) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"cases:\n  - tilesize: 4",
       "c.yaml:4:5: unknown parameter 'tilesize' for w; did you mean 'tile_size'?"},
      {"cases:\n  - name: x\n    height: 100", "c.yaml:5:5: use 96 or 104"},
      {"defaults: {height: 0}",
       "c.yaml:3:20: height must be a whole number from 1 to 9999, not '0'"},
      {"defaults: {height: [1, 2]}",
       "c.yaml:3:20: height must be a single value, not a list; to try"},
      {"defaults:\n  height:", "c.yaml:4:3: height has no value"},
      {"defaults:\n  precision_percent: 0,5", "write a decimal point"},
      {"defaults: {precision_percent: 0,5}", "write a decimal point"},
      {"defaults: {height:8}", "put a space after the colon"},
      {"defaults: {cache: hot}", "cache must be one of warm, cold, not 'hot'"},
      {"defaults: {iterations: 2, replicates: 3}", "c.yaml:3:27: replicates (3) cannot exceed"},
      {"defaults: {input: nowhere}", "c.yaml:3:19: there is no input file"},
      {"defaults: {measure: {ring: 1}}", "c.yaml:3:22: unknown parameter 'measure.ring'"},
      {"defaults:\n  height: 1\n  height: 2",
       "c.yaml:5:3: 'height' is repeated; it was first given on line 4"},
      {"defaults:\n\theight: 1", "c.yaml:4:1: a tab in the indentation"},
      {"name:\u00a0x", "c.yaml:3:6: a no-break space after the colon"},
      {"name: x\rseed: 1\r", "c.yaml:3:1: a line ends in CR alone"},
      {"cases:\n  - name: \"small\n  - name: large\n", "c.yaml:4:11: this quote is never closed"},
      {"name: 'open", "c.yaml:3:7: this quote is never closed"},
      {"case: []", "c.yaml:3:1: unknown key 'case' in the campaign; did you mean 'cases'?"},
      {"cases: []", "c.yaml:3:8: cases is empty"},
      {"cases: {height: 8}", "c.yaml:3:8: cases must be a list"},
      {"cases: [{matrix: {}}]", "c.yaml:3:18: the matrix is empty"},
      {"cases: [{matrix: {height: []}}]", "c.yaml:3:27: height is empty in the matrix"},
      {"cases: [{matrix: {height: [8, 8.0]}}]", "c.yaml:3:31: height lists 8.0 twice"},
      {"cases: [{height: 1, matrix: {height: [8]}}]", "both in the matrix and beside it"},
      {"cases:\n  - name: x\n  - name: x", "c.yaml:5:5: the case on line 4 is also called 'x'"},
      {"baseline: z", "c.yaml:3:11: the baseline 'z' is not among the variants"},
      {"device: tpu", "c.yaml:3:9: no plugin offers the device 'tpu'"},
      {"target: {improvement_percent: [35, 25]}",
       "c.yaml:3:36: improvement_percent is [low, high]"},
      {"plugins: [gone.so]", "c.yaml:3:11: cannot load"},
      {"cases: [", "not valid YAML"},
      {"---\nname: second", "c.yaml:4:1: a second YAML document"},
  };
  for (const auto& [text, message] : faults) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST_F(Campaign, BadVariantsAreRefused) {
  const auto variants = [&](const std::string& list) {
    return refusal_whole("workload: w\nvariants: " + list);
  };
  EXPECT_THAT(variants("[a, zebra]"),
              HasSubstr("c.yaml:2:15: unknown variant 'zebra' for w; choose from a, b, c"));
  EXPECT_THAT(variants("[a, a]"), HasSubstr("c.yaml:2:15: two variants are named 'a'"));
  EXPECT_THAT(variants("[{name: a, options: {pol: no}}]"), HasSubstr("did you mean 'pool'?"));
  EXPECT_THAT(variants("[]"), HasSubstr("variants is empty"));
  EXPECT_THAT(refusal_whole("variants: [a]"), HasSubstr("the campaign has no 'workload'"));
  EXPECT_THAT(refusal_whole(""), HasSubstr("c.yaml:1:1: this is no campaign"));
  options_.assignments = {"z.pool=no"};
  EXPECT_THAT(refusal(""), HasSubstr("--set z.pool=no: the campaign has no variant 'z'"));
}

TEST_F(Campaign, FilesThatWouldExhaustMemoryAreRefused) {
  std::string laughs = "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 10; ++i) {
    laughs += "x-" + std::to_string(i) + ": &a" + std::to_string(i) + " [";
    for (int j = 0; j < 10; ++j) laughs += "*a" + std::to_string(i - 1) + ",";
    laughs += "]\n";
  }
  EXPECT_THAT(refusal(laughs), HasSubstr("passes the limit"));
  EXPECT_THAT(refusal("x-a: &a [*a]"), HasSubstr("refers to what contains it"));
  EXPECT_THAT(refusal("x-a: " + std::string(100, '[') + std::string(100, ']')),
              HasSubstr("nested more than"));
  EXPECT_THAT(refusal(std::string(max_file_bytes, '#')), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal_whole(","), HasSubstr("not valid YAML"));
  std::string values;
  for (int i = 1; i <= 400; ++i) values += std::to_string(i) + ",";
  EXPECT_THAT(refusal("cases: [matrix: {height: [" + values + "], tile_size: [" + values + "]}]"),
              HasSubstr("more than 100000 cases"));
}

}  // namespace
}  // namespace decodebench::campaign
