// What a summary says to a person: its headline, its advice and its notes.
#include "core/base/text.hpp"
#include "reports/render.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::reports {
namespace {

using test::case_with;
using test::result_of;
using test::steady;
using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

CaseRecord pair(const std::string& name, double new_time) {
  return case_with(name, 1, {steady("old", 1), steady("new", new_time)});
}

CaseRecord failing(const std::string& name, std::size_t side, Status status) {
  CaseRecord item = pair(name, 0.5);
  item.results[side].status = status;
  item.results[side].message = "it went badly";
  item.results[side].debug_command = "decodebench debug " + name;
  return item;
}

/// A case whose race has used up a budget of 10 s.
CaseRecord timed(const std::vector<double>& new_times) {
  CaseRecord item = case_with(
      "a", 1, {result_of("old", std::vector(new_times.size(), 1.0)), result_of("new", new_times)});
  item.settings = {{"time_budget", 10.0}};
  item.stopped_by = Stop::time_budget;
  return item;
}

analysis::Summary summary_with(std::vector<CaseRecord> cases,
                               const std::string& command = "decodebench run n.yaml") {
  RunRecord run = test::run_with(1, std::move(cases));
  run.command = command;
  return analysis::summarise(run);
}

/// Returns the text on one line, since a terminal's is wrapped.
std::string words_of(const analysis::Summary& summary, bool details = false) {
  return join(split(replaced(render(summary, Format::text, {details}), "\n", " "), ' '), " ");
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
}

TEST(Headline, ALargeChangeIsAFactorAndASmallOneAPercentage) {
  const std::map<double, std::string> expected{
      {0.25, "new is 4.00 times as fast as old."},
      {0.9, "new is faster than old: it takes 10.0% less time."},
      {1, "new is as fast as old, to within 1%."},
      {1.08, "new is slower than old: it takes 8.0% more time."},
      {3.6, "new is 3.60 times as slow as old."}};
  for (const auto& [time, sentence] : expected)
    EXPECT_THAT(words_of(summary_with({pair("a", time)})), StartsWith(sentence));
}

TEST(Headline, ItNamesTheCaseThatChangedAndASlowdownComesFirst) {
  const analysis::Summary summary = summary_with({pair("a", 0.1), pair("b", 1), pair("c", 1.2)});
  EXPECT_THAT(words_of(summary),
              StartsWith("new is slower than old on 1 of 3 cases: c (20.0% more time). It is "
                         "faster on 1: a (10.0 times as fast)."));
  EXPECT_THAT(render(summary, Format::html), HasSubstr(R"(<div class="answer slower">)"));
}

TEST(Headline, ItSaysHowAVariantFailedAndWhere) {
  const std::string text = words_of(summary_with({failing("a", 1, Status::wrong)}));
  EXPECT_THAT(text, AllOf(StartsWith("new gave a wrong answer on a."), HasSubstr("it went badly"),
                          HasSubstr("To repeat it: decodebench debug a")));
  EXPECT_THAT(words_of(summary_with({pair("a", 0.5), failing("b", 1, Status::crashed)})),
              StartsWith("new crashed on b. It is 2.00 times as fast as old on a."));
}

TEST(Headline, AFailedBaselineTakesTheBlame) {
  EXPECT_THAT(
      words_of(summary_with({failing("a", 0, Status::timeout)})),
      StartsWith("The baseline, old, timed out on a. Nothing could be compared with it. a time"));
}

TEST(Headline, AVariantIsNotBlamedForTheBaselinesError) {
  CaseRecord item = pair("a", 0.5);
  for (ResultRecord& result : item.results) {
    result.status = Status::error;
    result.message = "old gives another output each time";
  }
  const std::string text = words_of(summary_with({item}));
  EXPECT_THAT(text,
              AllOf(StartsWith("The baseline, old, failed on a."), Not(HasSubstr("new failed"))));
  EXPECT_EQ(occurrences(text, "another output"), 1);
}

TEST(Headline, AFolderWithOneWrongKernelIsNotCalledAFailure) {
  std::vector cases{pair("a", 0.5), pair("b", 1), failing("c", 1, Status::wrong)};
  for (CaseRecord& item : cases) item.workload = modules_workload;
  EXPECT_THAT(render(summary_with(cases), Format::html),
              AllOf(HasSubstr("<b>2 of 3 right</b>"), HasSubstr("gave a wrong answer on c"),
                    Not(HasSubstr("Failed"))));
}

TEST(Headline, ABisectionDoesNotDenyASlowdownThatItCouldNotProve) {
  operations::Bisection bisection{.case_name = "a", .whole_slowdown_percent = 100};
  const analysis::Summary summary = summary_with({timed({2, 2})});
  bisection.attempts = {{.speedup = summary.cases[0].results[1].speedup}};
  EXPECT_THAT(render(document_of(bisection), Format::text),
              StartsWith("No slowdown could be confirmed"));
}

TEST(Advice, ALargeChangeWithoutAVerdictIsStatedWithItsDoubt) {
  CaseRecord item = timed({3.6, 3.6});
  item.settings["iterations"] = std::int64_t{2};
  EXPECT_THAT(
      words_of(summary_with({item}, "decodebench race a b --runs 2")),
      AllOf(StartsWith("new looks 3.60 times as slow as old, but there are too few samples"),
            HasSubstr("use --runs 10.")));
}

TEST(Advice, ItIsSpeltForTheWayInWhichTheRunWasStarted) {
  CaseRecord item = timed({0.9, 1.0, 0.95, 0.88, 1.02});
  EXPECT_THAT(
      words_of(summary_with({item}, "decodebench race a b")),
      AllOf(ContainsRegex("should settle it: use --time [0-9]+s\\."), Not(HasSubstr("replicate"))));
  EXPECT_THAT(words_of(summary_with({item})), ContainsRegex("use --set time_budget=[0-9]+s\\."));
  item.workload = "functions";
  EXPECT_THAT(words_of(summary_with({item})), ContainsRegex("use time_budget=\"[0-9]+s\"\\."));
}

TEST(Advice, AFixedNumberOfSamplesIsNotMendedByMoreTimeAlone) {
  CaseRecord item = timed({0.9, 1.0, 0.95, 0.88, 1.02});
  item.settings["iterations"] = std::int64_t{5};
  EXPECT_THAT(words_of(summary_with({item}, "decodebench race a b --runs 5")),
              HasSubstr("in place of --runs"));
  EXPECT_THAT(words_of(summary_with({item})),
              ContainsRegex("--set iterations=[0-9]+ --set replicates=[0-9]+"));
}

TEST(Advice, OnlyANarrowIntervalIsTooNearTheThreshold) {
  const auto around_the_threshold = [](double spread) {
    return words_of(summary_with({timed({1.01 * spread, 1.01 / spread, 1.01, 1.01, 1.01})}));
  };
  EXPECT_THAT(around_the_threshold(1.002),
              AllOf(HasSubstr("too near the 1% threshold"), HasSubstr("threshold_percent=2.")));
  EXPECT_THAT(around_the_threshold(1.2),
              AllOf(StartsWith("new shows no clear change from old: it takes between"),
                    HasSubstr("time_budget=40s"), Not(HasSubstr("threshold"))));
}

TEST(Notes, ARemarkOrAFailureOfManyResultsIsGivenOnce) {
  std::vector cases{pair("a", 0.5), pair("b", 0.5), failing("c", 1, Status::crashed),
                    failing("d", 1, Status::crashed)};
  for (CaseRecord& item : cases) {
    for (ResultRecord& result : item.results) result.remarks = {"it prints nothing"};
  }
  cases[1].results[1].remarks.emplace_back("it left a daemon");
  const analysis::Summary summary = summary_with(cases);
  EXPECT_THAT(words_of(summary), AllOf(HasSubstr("Both variants: it prints nothing."),
                                       HasSubstr("new on b: it left a daemon."),
                                       HasSubstr("new on c and d (crashed)")));
  for (const Format format : {Format::text, Format::markdown, Format::html}) {
    // A tooltip in each row of the page shows only on request.
    const std::string shown =
        replaced(render(summary, format), R"(title="crashed; it went badly")", "");
    EXPECT_EQ(occurrences(shown, "it prints nothing"), 1) << name_of(format);
    EXPECT_EQ(occurrences(shown, "it went badly"), 1) << name_of(format);
  }
}

TEST(Notes, TheMethodWaitsForDetailsButAWarningDoesNot) {
  RunRecord run = test::run_with(1, {pair("a", 0.5), pair("b", 0.5)});
  run.remarks = {"libmine.so was built without optimisation, so times may mislead."};
  const analysis::Summary summary = analysis::summarise(run);
  const std::string brief = words_of(summary);
  EXPECT_THAT(brief, AllOf(HasSubstr("times may mislead"), EndsWith("Add --details to see more."),
                           Not(HasSubstr("hold together")), Not(HasSubstr("p95"))));
  EXPECT_EQ(occurrences(brief, "95% interval"), 1);
  EXPECT_THAT(words_of(summary, true),
              AllOf(HasSubstr("times may mislead"), HasSubstr("p95"), HasSubstr("hold together"),
                    Not(HasSubstr("--details"))));
  EXPECT_THAT(render(summary, Format::html), AllOf(HasSubstr("hold together"), HasSubstr("p95")));
}

TEST(Notes, NoDetailsAreOfferedIfThereAreNone) {
  EXPECT_EQ(render(Document{.blocks = {{Paragraph{"All of it."}}}}, Format::text), "All of it.\n");
}

using ShortSummary = test::ProgramTest;

TEST_F(ShortSummary, AnOutputThatWasNotComparedIsNeverCalledOk) {
  EXPECT_THAT(decodebench({"race", "echo a", "echo b", "-r1", "--no-compare"}).out,
              AllOf(HasSubstr("its output was not compared"), Not(HasSubstr(" ok"))));
  EXPECT_THAT(decodebench({"race", "true", ":", "-r1"}).out,
              AllOf(HasSubstr("unchecked"), Not(HasSubstr(" ok"))));
}

TEST_F(ShortSummary, TheSummaryEndsWithACommandThatShowsTheDetails) {
  const std::string brief = decodebench({"race", "echo a", "echo  a", "-r1", "--db=my own.db"}).out;
  const std::size_t start = brief.rfind("decodebench ");
  ASSERT_NE(start, std::string::npos) << brief;
  const auto argv = shell_split(brief.substr(start + std::string_view("decodebench ").size()));
  EXPECT_THAT(brief, Not(HasSubstr("Measured on")));
  EXPECT_THAT(decodebench(test::held(argv)).out, HasSubstr("Measured on"));
}

}  // namespace
}  // namespace decodebench::reports
