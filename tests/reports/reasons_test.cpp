// What a report says about why: metrics, layers, traces and sweeps.
#include "core/analysis/sweeps.hpp"
#include "reports/render.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::reports {
namespace {

using nlohmann::json;
using test::row;
using testing::HasSubstr;

/// "new" takes half the time, and has three times the page faults.
RunRecord run_over(const std::vector<std::int64_t>& sizes) {
  std::vector<CaseRecord> cases;
  for (const std::int64_t size : sizes) {
    const double time = 1e-3 * static_cast<double>(size);
    CaseRecord& item = cases.emplace_back(test::case_with(
        std::to_string(size), size, {test::steady("old", time), test::steady("new", time / 2)}));
    item.bytes = 1e9 * time;
    for (ResultRecord& result : item.results) {
      const double own = result.baseline ? time : time / 2;
      result.peak_bytes_per_s = 8e9;
      result.layers = {{"zeta", time / 4}, {"alpha", own - time / 4}};
      for (Sample& sample : result.samples)
        sample.timing.metrics["page_faults"] = {result.baseline ? 100.0 : 300.0, ""};
    }
  }
  return test::run_with(1, std::move(cases));
}

TEST(Reasons, MetricsAreComparedAndBytesAreHeldAgainstThePeak) {
  const analysis::Summary summary = analysis::summarise(run_over({8}));
  const json all = json::parse(render(summary, Format::json));
  EXPECT_NEAR(all["comparisons"][0]["metrics"]["page_faults"]["ratio"], 3, 1e-9);
  EXPECT_NEAR(all["results"][1]["bytes_per_s"], 2e9, 1);
  EXPECT_NEAR(all["results"][1]["share_of_peak"], 0.25, 1e-9);
  EXPECT_THAT(render(summary, Format::text, {.details = true}),
              HasSubstr("page faults 300 against 100"));
  const std::string page = render(summary, Format::html);
  EXPECT_THAT(
      page, testing::AllOf(HasSubstr("GB/s"), HasSubstr("25.0% of 8.00 GB/s"), HasSubstr(">3x<")));
  EXPECT_LT(page.find(">zeta<"), page.find(">alpha<"));
}

TEST(Reasons, ATraceHasAThreadForEachVariantWithItsLayersInOrder) {
  const json events =
      json::parse(render(analysis::summarise(run_over({8})), Format::trace))["traceEvents"];
  const json thread = row(events, {{"name", "new"}})["tid"];
  EXPECT_NE(row(events, {{"name", "old"}})["tid"], thread);
  EXPECT_EQ(row(events, {{"name", "zeta"}, {"tid", thread}})["ts"], 0);
  const json second = row(events, {{"name", "alpha"}, {"tid", thread}});
  EXPECT_NEAR(second["ts"], 2000, 0.01);
  EXPECT_NEAR(second["dur"], 2000, 0.01);
}

TEST(Reasons, ThreeCasesThatDifferInOneNumberAreASweep) {
  EXPECT_THAT(analysis::find_sweeps(analysis::summarise(run_over({8, 64}))), testing::IsEmpty());
  const analysis::Summary summary = analysis::summarise(run_over({64, 8, 512}));
  const std::vector<analysis::Sweep> sweeps = analysis::find_sweeps(summary);
  ASSERT_EQ(sweeps.size(), 1);
  EXPECT_EQ(sweeps[0].axis, "size");
  ASSERT_EQ(sweeps[0].curves.size(), 2);
  EXPECT_EQ(sweeps[0].curves[1].points.front().value, 8);
  EXPECT_THAT(render(summary, Format::html), HasSubstr("new on 512: 2 GB/s"));
}

}  // namespace
}  // namespace decodebench::reports
