// The pages, opened in headless Chromium.
#include <cmath>

#include "core/pictures/thumbnails.hpp"
#include "reports/render.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::reports {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr const char* hostile =
    R"(</title></svg></pre>"'><script>attacked=1</script><img src=x onerror="attacked=1">)";

/// The nth case has times of 10^-n s, so that their texts and their values sort differently.
RunRecord run_of(int cases) {
  const Problem problem{.outputs = {{.shape = {1, 3, 8, 8}}}, .work = {.output_high = 1}};
  const std::string black(problem.outputs[0].bytes(), '\0');
  std::vector<CaseRecord> all;
  for (int i = 0; i < cases; ++i) {
    const double time = std::pow(0.1, i % 8);
    CaseRecord& item = all.emplace_back(test::case_with(
        fmt::format("case-{}", i), i, {test::steady("old", time), test::steady("new", time / 2)}));
    item.weight = 2;
    item.flop = 1e9;
    for (ResultRecord& result : item.results) {
      result.peak_bytes = 1 << 20;
      result.accuracy->psnr_db = 40;
      result.spans = {{"conv", time / 2}, {"broken", NAN}};
      result.cold = {{0, "load", Seconds(1)}, {0, "first_call", Seconds(2)}};
      result.thumbnails = pictures::make_thumbnails(problem, black, black);
    }
  }
  RunRecord run = test::run_with(1, std::move(all));
  run.target = Target{25};
  return run;
}

class Browser : public test::ProgramTest {
 protected:
  void SetUp() override {
    program_ = "chromium";
    if (std::getenv("CI") == nullptr && !std::filesystem::exists("/usr/bin/chromium"))
      GTEST_SKIP() << "chromium is not installed";
    env_["HOME"] = scratch_.path();
  }

  [[nodiscard]] json open(const std::string& page,
                          std::vector<std::string> flags = {"--window-size=1200,900"}) const {
    const std::string file = scratch_.write(
        "page.html",
        page + "<script>" + read_file(test::source_file("tests/reports/probe.js")) + "</script>");
    // As root it will not start with its sandbox. It is given no name to resolve.
    flags.insert(flags.end(),
                 {"--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                  "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + scratch_ / "profile", "--dump-dom", "file://" + file});
    const test::Ran ran = wait(*start(flags));
    const std::size_t end = ran.out.find("!SEEN");
    if (end == std::string::npos || ran.out.find("<body") != std::string::npos)
      throw std::runtime_error("the probe did not finish: " + ran.err);
    std::string text;
    for (std::size_t i = ran.out.find("SEEN") + 4; i < end; i += ran.out[i] == '%' ? 3 : 1) {
      text += ran.out[i] == '%'
                  ? static_cast<char>(std::stoi(ran.out.substr(i + 1, 2), nullptr, 16))
                  : ran.out[i];
    }
    json seen = json::parse(text);
    EXPECT_EQ(seen["scripts"], 2);
    EXPECT_EQ(seen["attacked"], false);
    EXPECT_EQ(seen["requests"], 0);
    EXPECT_EQ(seen["overflow"], 0);
    EXPECT_EQ(seen["bad_numbers"], false);
    return seen;
  }
};

TEST_F(Browser, ThePageOpensWithTheAnswerAndItsTablesSortAndFilter) {
  const json seen = open(render(analysis::summarise(run_of(5)), Format::html));
  EXPECT_THAT(seen["answer"], testing::AllOf(HasSubstr("2.00x"), HasSubstr("[2.00, 2.00]"),
                                             HasSubstr("less time: met")));
  EXPECT_EQ(seen["sections"], json({"speedups", "pictures", "sweeps", "samples", "trade-offs",
                                    "cold-and-warm", "stages", "layer-kinds", "figures",
                                    "throughput", "weighted-latency", "layers", "method"}));
  EXPECT_LE(seen["verdict_edge"].get<double>(), 390);
  EXPECT_EQ(seen["pictures"], json(std::vector(25, 8)));
  EXPECT_EQ(seen["rising"], json({"case-4", "case-3", "case-2", "case-1", "case-0"}));
  EXPECT_EQ(seen["falling"], seen["rows"]);
  EXPECT_EQ(seen["filtered"], json({"case-3"}));
  EXPECT_EQ(seen["ground"], "rgb(251, 252, 253)");
}

TEST_F(Browser, AClickShowsAPictureAtItsOwnSize) {
  const Problem problem{.outputs = {{.shape = {1, 3, 200, 400}}}, .work = {.output_high = 1}};
  const std::string black(problem.outputs[0].bytes(), '\0');
  RunRecord run = run_of(1);
  for (ResultRecord& result : run.cases[0].results)
    result.thumbnails = pictures::make_thumbnails(problem, black, black, true);
  const std::string page = render(analysis::summarise(run), Format::html);
  EXPECT_THAT(page, HasSubstr("case-0: old 40.0 dB, new 40.0 dB"));
  const json seen = open(page);
  EXPECT_EQ(seen["pictures"][0], 134);
  // How a PNG file of 400x200 starts.
  EXPECT_THAT(seen["enlarged"], HasSubstr("base64,iVBORw0KGgoAAAANSUhEUgAAAZAAAADI"));
}

TEST_F(Browser, TwoHundredCasesWithFailuresAndHostileNamesFitADarkNarrowScreen) {
  RunRecord run = run_of(200);
  run.name = run.label = run.command = run.mutable_measured().campaign_text = run.revision =
      hostile;
  run.cases[0].name = hostile + std::string(300, 'w');
  run.cases[0].machine.host = hostile;
  run.cases[0].results[0].spans[hostile] = 1;
  for (int i = 1; i < 9; ++i) {
    ResultRecord& result = run.cases[i].results[1];
    result.status = Status::crashed;
    result.message = result.log = run.cases[0].name;
  }
  const json seen = open(render(analysis::summarise(run), Format::html),
                         {"--window-size=500,900", "--blink-settings=preferredColorScheme=0"});
  EXPECT_EQ(seen["title"], hostile);
  EXPECT_THAT(seen["answer"], HasSubstr("crashed on 8 of 200 cases"));
  EXPECT_EQ(seen["rows"].size(), 200);
  EXPECT_EQ(seen["rows"][0], run.cases[0].name);
  EXPECT_EQ(seen["ground"], "rgb(17, 21, 28)");
}

TEST_F(Browser, TheHistoryHasItsOwnPage) {
  store::Series series{
      .identity = "abc", .campaign = hostile, .case_name = hostile, .variant = hostile};
  for (int run = 1; run <= 10; ++run) {
    series.points.push_back({.run = run,
                             .started_at = "2026-01-01T00:00:00Z",
                             .label = hostile,
                             .revision = hostile,
                             .median = Seconds(run > 5 ? 2 : 1)});
  }
  const json seen = open(render(analysis::build_history({series}), Format::html));
  EXPECT_THAT(seen["answer"], HasSubstr("got slower: 2.00 times as slow, first seen in run 6"));
  EXPECT_EQ(seen["sections"], json({"change-points", "series", "charts"}));
  EXPECT_EQ(seen["rows"], json({hostile}));
}

}  // namespace
}  // namespace decodebench::reports
