// Tests matrices over devices and options, their exclusions, and axes from files.
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/load.hpp"
#include "tests/campaign/fake_inspector.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::campaign {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Matrix : public testing::Test {
 protected:
  Plan load(const std::string& text, const std::string& variants = "[a, b]") {
    return read_campaign("workload: w\ndevice: cpu\nvariants: " + variants + "\n" + text,
                         scratch_ / "c.yaml", {{scratch_.write("fake.so", "")}}, inspector_);
  }
  std::string refusal(const std::string& text, const std::string& variants = "[a, b]") try {
    load(text, variants);
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }

  test::Scratch scratch_;
  FakeInspector inspector_;
};

TEST_F(Matrix, ExclusionsDropCasesOrSkipThemOrOneVariant) {
  const Plan plan = load(R"(cases:
- matrix:
    stage: [load, run]
    height: [8, 16, 24]
    exclude:
      - {stage: load, height: [16, 24.0], cache: warm}
      - {height: 24, skip: too slow}
      - {stage: load, variant: b, skip: it loads nothing}
)");
  EXPECT_THAT(names_of(plan.cases), ElementsAre("stage=load height=8", "stage=run height=8",
                                                "stage=run height=16", "stage=run height=24"));
  EXPECT_EQ(plan.variants_of(plan.cases[0])[1].planning_failure->message, "it loads nothing");
  EXPECT_FALSE(plan.variants_of(plan.cases[1])[1].planning_failure);
  EXPECT_EQ(plan.cases[3].settings.skip, "too slow");
}

TEST_F(Matrix, RangesStandForTheirValues) {
  const auto names = [&](const std::string& axis) {
    return join(names_of(load("cases: [{matrix: {" + axis + "}}]").cases), " ");
  };
  EXPECT_EQ(names("height: {from: 8, to: 25, step: 8}"), "height=8 height=16 height=24");
  EXPECT_EQ(names("height: {from: 8, to: 8000, factor: 10}"),
            "height=8 height=80 height=800 height=8000");
  EXPECT_EQ(names("height: {powers_of_two: [16, 64]}"), "height=16 height=32 height=64");
  EXPECT_EQ(names("budget: {powers_of_two: [1KiB, 2KiB]}"), "budget=1024 budget=2048");
  EXPECT_EQ(names("tolerance: {from: 0.1, to: 0.3, step: 0.1}"),
            "tolerance=0.1 tolerance=0.2 tolerance=0.3");
  for (const auto& [range, reason] : Texts{{"{from: 1, to: 9, step: 0}", "step must be above 0"},
                                           {"{from: 9, to: 1}", "must not be below"},
                                           {"{from: 0, to: 9, factor: 2}", "from must be above 0"},
                                           {"{from: 1, to: 1e9}", "over 10000 values"},
                                           {"{from: 1}", "write a range as"},
                                           {"{powers_of_two: [4, 10]}", "10 is no power of two"}})
    EXPECT_THAT(refusal("cases: [{matrix: {height: " + range + "}}]"), HasSubstr(reason));
}

TEST_F(Matrix, ACaseMayNameItsDeviceAndIsSkippedWithoutIt) {
  const std::string text = "cases: [{matrix: {device: [cpu, gpu]}}]";
  EXPECT_THAT(*load(text).cases[1].settings.skip, HasSubstr("no driver"));
  inspector_.has_gpu = true;
  const Plan plan = load(text);
  EXPECT_EQ(plan.variants_of(plan.cases[1])[0].device.label(), "gpu");
  EXPECT_EQ(plan.reference_of(plan.cases[1]).device.label(), "gpu");
  EXPECT_EQ(plan.devices().size(), 2);
  EXPECT_NE(plan.cases[0].identity, plan.cases[1].identity);
}

TEST_F(Matrix, OptionsVaryByCaseOrMakeVariants) {
  const Plan plan = load("cases: [{matrix: {b.pool: [yes, no]}}, {options.pool: no}]");
  const auto pooled = [&](std::size_t item, std::size_t variant) {
    return std::get<bool>(plan.variants_of(plan.cases[item])[variant].options.values.at("pool"));
  };
  EXPECT_TRUE(pooled(0, 1) && pooled(1, 0));
  EXPECT_FALSE(pooled(1, 1) || pooled(2, 0) || pooled(2, 1));
  inspector_.has_gpu = true;
  const Plan many = load("",
                         "[{name: a, matrix: {pool: [yes, no], device: [cpu, gpu], exclude: {pool: "
                         "no, device: gpu}}}]");
  EXPECT_THAT(names_of(many.variants), ElementsAre("a pool=yes device=cpu", "a pool=yes device=gpu",
                                                   "a pool=no device=cpu"));
  EXPECT_EQ(many.variants[2].options.values.at("pool"), Value(false));
}

TEST_F(Matrix, AnAxisMayBeTheLinesOfAFile) {
  const std::string text = "cases: [{matrix: {height: {file: sizes.txt}}}]";
  EXPECT_THAT(refusal(text), HasSubstr("c.yaml:4:"));
  scratch_.write("sizes.txt", "\xef\xbb\xbf# sizes\r\n8\r\n\r\n 16 \r\n8\r\n");
  EXPECT_THAT(names_of(load(text).cases), ElementsAre("sizes.txt:2", "sizes.txt:4"));
  scratch_.write("sizes.txt", std::string("\xff\xfe"
                                          "8\0\r\0\n\0",
                                          8));
  EXPECT_EQ(load(text).cases.at(0).parameters.values.at("height"), Value(std::int64_t{8}));
  scratch_.write("sizes.txt", "8\n100\n");
  EXPECT_THAT(refusal(text), HasSubstr("sizes.txt:2:1: use 96 or 104"));
}

TEST_F(Matrix, MistakesAreRefusedWithTheRemedy) {
  EXPECT_THAT(refusal("cases: [{matrix: {height: 8, exclude: {hieght: 8}}}]"),
              HasSubstr("did you mean 'height'"));
  EXPECT_THAT(refusal("cases: [{matrix: {height: 8, exclude: {variant: z}}}]"),
              HasSubstr("no variant 'z'"));
  EXPECT_THAT(refusal("cases: [{matrix: {height: 8, exclude: {height: 8}}}]"),
              HasSubstr("leaves no case"));
  EXPECT_THAT(refusal("cases: [{a.pol: no}]"), HasSubstr("did you mean 'pool'"));
  EXPECT_THAT(refusal("cases: [{options.size: 1}]"), HasSubstr("no variant has the option 'size'"));
  EXPECT_THAT(refusal("", "[{name: a, matrix: {pool: no, exclude: {size: 1}}}]"),
              HasSubstr("no axis"));
}

}  // namespace
}  // namespace decodebench::campaign
