// What git adds to a history, and the site.
#include <regex>

#include "core/store/store.hpp"
#include "tests/revisions/repository.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// Eight commits that were measured as a bisection would take them. The fifth is slower.
class CommitHistory : public InRepository {
 protected:
  void SetUp() override {
    InRepository::SetUp();
    if (IsSkipped()) return;
    // Each commit's clock is behind its parent's.
    hashes_ = split(in_repository(R"(for n in 1 2 3 4 5 6 7 8; do
      export GIT_COMMITTER_DATE="2026-01-$((20 - n))T00:00:00Z"; commit "<b>step $n"; git rev-parse HEAD; done)"),
                    '\n');
    int day = 0;
    for (const std::size_t commit : {0, 7, 3, 5, 1, 6, 2, 4}) {
      RunRecord run =
          run_with(++day, {case_with("small", 1, {steady("old", commit < 4 ? 1 : 1.2)})});
      run.revision = hashes_[commit];
      store::Store::create_or_open(scratch_ / "store.db").add_run(run);
    }
  }
  [[nodiscard]] json ask(std::vector<std::string> words) const {
    words.emplace_back("--format=json");
    return with(words).json();
  }

  std::vector<std::string> hashes_;
};

TEST_F(CommitHistory, FollowsTheCommitsAndStillDoesAwayFromTheRepository) {
  const auto repository = std::exchange(launcher_, {});
  EXPECT_EQ(ask({"history"})["series"][0]["change_points"].size(), 0);
  for (const std::vector<std::string>& place : {repository, {}}) {
    launcher_ = place;
    const json series = ask({"history"})["series"][0];
    EXPECT_EQ(series["order"], "commit");
    for (std::size_t i = 0; i < 8; ++i) EXPECT_EQ(series["points"][i]["revision"], hashes_[i]);
    ASSERT_EQ(series["change_points"].size(), 1);
    EXPECT_THAT(with({"history"}).out, HasSubstr("<b>step 5"));
  }
}

TEST_F(CommitHistory, TheViewHasTheChangeUntilItsRunsAreDeleted) {
  with({"history"});
  const json change =
      row(ask({"query", "SELECT * FROM change_points"})["rows"], {{"revision", hashes_[4]},
                                                                  {"previous_revision", hashes_[3]},
                                                                  {"subject", "<b>step 5"},
                                                                  {"run_id", 8}});
  EXPECT_NEAR(change["improvement_percent"], -20, 1e-6);
  const auto changed_at = [&] {
    return store::Database(scratch_ / "store.db", store::Database::Mode::existing)
        .number("SELECT sum(run_id) AS value FROM change_points");
  };
  with({"delete", "8"});
  EXPECT_EQ(changed_at(), 4);
  with({"delete", "4", "6"});
  EXPECT_EQ(changed_at(), 0);
}

TEST_F(CommitHistory, ARevisionNamesARun) {
  in_repository("git tag v1 HEAD~7");
  const auto id_of = [&](const std::string& name) { return ask({"report", name})["run"]["id"]; };
  EXPECT_EQ(id_of("main"), 2);
  EXPECT_EQ(id_of("HEAD~2"), 4);
  EXPECT_EQ(id_of(hashes_[3].substr(0, 7)), 3);
  EXPECT_EQ(with({"compare", "v1", "HEAD", "--fail-on=regression"}).code, 1);
  EXPECT_EQ(ask({"runs", "--revision=v1"})["runs"].size(), 1);
  with({"label", "v1", "main"});
  EXPECT_EQ(id_of("main"), 1);
  in_repository("commit unmeasured");
  EXPECT_THAT(with({"report", "HEAD"}).err, HasSubstr("has no run 'HEAD'"));
}

TEST_F(CommitHistory, TheSitesLinksAllLeadSomewhereAndReachEveryPage) {
  ASSERT_EQ(with({"history", "-o", "../site/"}).code, 0);
  std::set<std::string> reached{"index.html"};
  const std::regex link("<a href=\"([^#\"]+)\"");
  for (std::vector<std::string> open{"index.html"}; !open.empty();) {
    const std::string page = read_file(scratch_ / ("site/" + open.back()));
    open.pop_back();
    EXPECT_THAT(page, testing::Not(HasSubstr("<b>step")));
    for (std::sregex_iterator found(page.begin(), page.end(), link), end; found != end; ++found) {
      if (reached.insert((*found)[1]).second) open.push_back((*found)[1]);
    }
  }
  EXPECT_EQ(reached.size(), 10);
  EXPECT_THAT(read_file(scratch_ / "site/index.html"),
              testing::AllOf(HasSubstr("What regressed"), HasSubstr("&lt;b&gt;step 5")));
  EXPECT_THAT(read_file(scratch_ / ("site/" + *reached.rbegin())),
              HasSubstr("class=\"line error\""));
  EXPECT_EQ(with({"history", "-o", "../site"}).code, 0);

  scratch_.write("own/index.html", "mine");
  EXPECT_EQ(with({"history", "-o", "../own"}).code, 2);
  EXPECT_EQ(read_file(scratch_ / "own/index.html"), "mine");
}

}  // namespace
}  // namespace decodebench::test
