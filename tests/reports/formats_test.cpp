// Names stay text in every format.
#include <cmath>

#include "core/pictures/thumbnails.hpp"
#include "reports/plot/axis.hpp"
#include "reports/render.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::reports {
namespace {

using analysis::summarise;
using test::steady;
using testing::HasSubstr;
using testing::Not;

std::string rendered(const std::string& name, Format format) {
  RunRecord run =
      test::run_with(1, {test::case_with(name, 1, {steady("old", 1), steady("new", 2)})});
  run.name = run.command = name;
  return render(summarise(run), format);
}

TEST(Formats, CsvHasNoFormulasAndKeepsNegativeNumbers) {
  for (const std::string name : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"}) {
    EXPECT_THAT(rendered(name, Format::csv), HasSubstr("\n0,'" + name + ",new,old,"));
  }
  EXPECT_THAT(rendered("\t=1", Format::csv), HasSubstr("\n0,\\x09=1,"));
  EXPECT_THAT(rendered("a,\"b\"\nc", Format::csv), HasSubstr("\n0,\"a,\"\"b\"\"\nc\",new,"));
  EXPECT_THAT(rendered("a", Format::csv), testing::ContainsRegex(",-(99|100)[.0-9]*,slower,"));
}

TEST(Formats, MarkdownMakesNoTagsLinksMentionsOrCells) {
  const Texts escaped{{"a|b", "a\\|b"},
                      {"<img src=x>", "&lt;img src=x&gt;"},
                      {"![a](b)", "![a]\\(b)"},
                      {"*a* _b_ c_d", "\\*a\\* \\_b\\_ c_d"},
                      {"@team #12", "`@team` `#12`"},
                      {"see https://example.org", "see `https://example.org`"},
                      {"a\nb", "a\\\\x0ab"},
                      {"@a`|<b>", "`@a`&#96;\\|&lt;`b`&gt;"}};
  for (const auto& [name, text] : escaped) {
    EXPECT_THAT(rendered(name, Format::markdown),
                HasSubstr("\n| " + text + " | 1.00 s | 2.00 s | 0.50x |"));
  }
  EXPECT_THAT(rendered("```", Format::markdown), HasSubstr("\n````\n``` --set seed=0\n````\n"));
}

TEST(Formats, MarkdownForTwoHundredCasesFitsAComment) {
  std::vector<CaseRecord> cases;
  cases.reserve(200);
  for (int i = 0; i < 200; ++i) {
    cases.push_back(test::case_with(fmt::format("height={0} width={0} tile_size=512", i), i,
                                    {steady("old", 1), steady("new", i == 7 ? 2 : 0.5)}));
  }
  const std::string text = render(summarise(test::run_with(1, cases)), Format::markdown);
  EXPECT_LT(text.size(), 65536);
  EXPECT_THAT(text.substr(0, text.find("<details>")),
              testing::AllOf(HasSubstr("height=7 "), Not(HasSubstr("height=8 "))));
}

TEST(Formats, SvgHoldsOnlyWhatXmlAllows) {
  const std::string svg =
      rendered("</text><script>&\x01\xed\xa0\x80\xef\xbf\xbf\xe2\x80\xae", Format::svg);
  EXPECT_THAT(
      svg,
      HasSubstr(R"(&lt;/text&gt;&lt;script&gt;&amp;\x01\xed\xa0\x80\xef\xbf\xbf\xe2\x80\xae)"));
  EXPECT_THAT(svg, Not(HasSubstr("<script")));
}

TEST(Formats, NinodesJsonHasMeansAndOurOwnRuleForTheTarget) {
  RunRecord run = test::run_with(
      1, {test::case_with("a", 1, {steady("old", 2), test::result_of("new", {1, 1, 1, 1, 3})})});
  run.target = Target{25};
  const auto written = nlohmann::json::parse(render(summarise(run), Format::ninodes_json));
  EXPECT_NEAR(written["improvements"][0]["improvement_percent"], 30, 1e-9);
  EXPECT_NEAR(written["v2_results"]["test_cases"][0]["std_dev"], std::sqrt(0.8), 1e-9);
  EXPECT_EQ(written["summary"]["target_achieved"], false);
}

TEST(Plots, EveryRangeHasAFewDistinctTicks) {
  for (const auto quantity :
       {Quantity::time, Quantity::speedup, Quantity::bytes, Quantity::linear_time}) {
    for (const double factor : {1.0, 1.001, 1.3, 4.0, 6.0, 30.0, 1e3, 1e12}) {
      const plot::Axis axis(quantity, {0.37, 0.37 * factor, NAN, HUGE_VAL});
      std::set<std::string> labels;
      for (const plot::Axis::Tick& tick : axis.ticks) labels.insert(tick.label);
      EXPECT_EQ(labels.size(), axis.ticks.size());
      EXPECT_THAT(labels.size(), testing::AllOf(testing::Ge(2), testing::Le(7))) << factor;
    }
  }
}

TEST(Thumbnails, OneBadPixelSurvivesShrinking) {
  const Problem problem{.outputs = {{.shape = {2, 3, 100, 800}}},
                        .work = {.output_low = -1, .output_high = 1}};
  const std::vector<float> want(problem.outputs[0].size(), 0.25F);
  std::vector<float> got = want;
  got[12345] = 0.25F + 0.002F;
  const auto bytes = [](const std::vector<float>& values) {
    return std::string_view(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(float));
  };
  const Thumbnails same = pictures::make_thumbnails(problem, bytes(want), bytes(want));
  const Thumbnails off = pictures::make_thumbnails(problem, bytes(got), bytes(want));
  EXPECT_EQ(off.output, off.expected);
  EXPECT_NE(off.difference, same.difference);
  EXPECT_NEAR(off.largest_difference, 0.001, 1e-6);
  EXPECT_EQ(off.output.substr(16, 8), std::string("\0\0\0\xa0\0\0\0\x14", 8));  // 160 by 20
}

}  // namespace
}  // namespace decodebench::reports
