// Tests the merging of stores that hold made-up runs.
#include "core/cluster/merge.hpp"

#include "core/base/error.hpp"
#include "core/operations/resume.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace decodebench::test {
namespace {

using store::Store;
using testing::HasSubstr;

CaseRecord case_on(const std::string& host, const std::string& cpu, std::int64_t position,
                   double speedup) {
  CaseRecord item = case_with("case " + std::to_string(position), position,
                              {steady("old", 1), steady("new", 1 / speedup)}, host);
  item.machine.cpu = cpu;
  item.position = position;
  return item;
}

RunRecord shard_with(int number, int count, std::vector<CaseRecord> cases) {
  RunRecord run = run_with(number, {});
  run.cases = std::move(cases);
  run.planned_comparisons = 3;
  run.mutable_measured().sharding = {"campaign", count, {{number, {run.uuid}}}};
  return run;
}

class Merge : public ProgramTest {
 protected:
  void keep(const std::string& name, const RunRecord& run) const {
    Store::create_or_open(scratch_ / name).replace_run(run);
  }
  // NOLINTNEXTLINE(modernize-use-nodiscard): some tests want only what it leaves behind
  cluster::MergeResult merge(const std::vector<std::string>& names) const {
    std::vector<std::filesystem::path> sources;
    sources.reserve(names.size());
    for (const std::string& name : names) sources.emplace_back(scratch_ / name);
    return cluster::merge_stores(sources, target_);
  }

  std::string target_ = scratch_ / "decodebench.db";
};

TEST_F(Merge, HistoriesAreUnitedAndEachResultKeepsItsMachine) {
  const RunRecord shared = run_with(1, {case_on("laptop", "Small", 0, 2)});
  keep("laptop.db", shared);
  keep("laptop.db", run_with(3, {case_on("laptop", "Small", 0, 2)}));
  keep("server.db", shared);
  keep("server.db", run_with(2, {case_on("server", "Large", 0, 3)}));
  const std::string before = read_file(scratch_ / "server.db");
  EXPECT_EQ(merge({"laptop.db", "server.db"}).copied, 3);
  EXPECT_EQ(merge({"server.db", "laptop.db", "decodebench.db"}).copied, 0);
  EXPECT_EQ(read_file(scratch_ / "server.db"), before);
  EXPECT_EQ(decodebench({"query",
                         "SELECT host FROM cases JOIN runs ON runs.id = run_id ORDER BY started_at",
                         "--format=csv"})
                .out,
            "host\nlaptop\nserver\nlaptop\n");
}

TEST_F(Merge, ARunThatWasFinishedSinceReplacesItsBeginningAndNeverTheReverse) {
  RunRecord run = run_with(1, {case_on("a", "CPU", 0, 2)});
  run.state = RunState::interrupted;
  keep("begun.db", run);
  run.state = RunState::complete;
  run.cases.push_back(case_on("a", "CPU", 1, 2));
  keep("finished.db", run);
  for (const char* name : {"begun.db", "finished.db", "begun.db"}) merge({name});
  const Store store = Store::open(target_);
  ASSERT_EQ(store.all_runs().size(), 1);
  EXPECT_EQ(store.load_run(1).cases.size(), 2);
}

TEST_F(Merge, UnlikeMachinesAreNamedAndGrouped) {
  keep("1.db", shard_with(1, 3, {case_on("n1", "Old CPU", 0, 2)}));
  keep("2.db", shard_with(2, 3, {case_on("n2", "New CPU", 1, 4)}));
  keep("3.db", shard_with(3, 3, {case_on("n3", "Old CPU", 2, 2)}));
  merge({"1.db", "2.db", "3.db"});
  const nlohmann::json machines = decodebench({"report", "--format=json"}).json()["machines"];
  ASSERT_EQ(machines.size(), 2);
  EXPECT_EQ(machines[0]["hosts"], nlohmann::json({"n1", "n3"}));
  EXPECT_EQ(machines[0]["cases"], nlohmann::json({"case 0", "case 2"}));
  EXPECT_NEAR(machines[0]["overall"][0]["speedup"].get<double>(), 2, 1e-6);
  EXPECT_NEAR(machines[1]["overall"][0]["speedup"].get<double>(), 4, 1e-6);
  for (const char* format : {"text", "markdown", "html"}) {
    const std::string page = decodebench({"report", "--format", format}).out;
    EXPECT_THAT(page, HasSubstr("2 unlike kinds of machine")) << format;
    EXPECT_THAT(page, HasSubstr("On New CPU, 4 cores")) << format;
  }
}

TEST_F(Merge, AShardThatWasRunTwiceCountsOnceAndAWholeOneIsPreferred) {
  keep("1.db", shard_with(1, 1, {case_on("a", "CPU", 0, 2)}));
  RunRecord later = shard_with(1, 1, {case_on("b", "CPU", 0, 2)});
  later.uuid = "again";
  later.mutable_measured().sharding = {"campaign", 1, {{1, {later.uuid}}}};
  later.started_at = "2026-02-01T00:00:00Z";
  later.state = RunState::interrupted;
  keep("again.db", later);
  EXPECT_THAT(merge({"again.db", "1.db"}).remarks,
              testing::ElementsAre(HasSubstr("Shard 1 was run more than once")));
  const RunRecord run = Store::open(target_).load_run(1);
  ASSERT_EQ(run.cases.size(), 1);
  EXPECT_EQ(run.cases[0].machine.host, "a");
}

TEST_F(Merge, AShardResumedOnAnotherMachineMeasuresOnlyItsUnfinishedCasesAfresh) {
  RunRecord begun = shard_with(1, 2, {case_on("a", "CPU", 0, 2), case_on("a", "CPU", 2, 2)});
  begun.state = RunState::interrupted;
  begun.cases[1].stopped_by = Stop::not_yet;
  keep("1.db", begun);
  RunRecord planned = shard_with(1, 2, {case_on("b", "CPU", 0, 2), case_on("b", "CPU", 2, 2)});
  for (CaseRecord& item : planned.cases) {
    for (ResultRecord& result : item.results) result.samples.clear();
  }
  Store store = Store::create_or_open(scratch_ / "1.db");
  operations::reopen(store, 1, planned);
  const RunRecord run = store.load_run(1);
  EXPECT_EQ(run.cases[0].machine.host, "a");
  EXPECT_EQ(run.cases[0].results[0].samples.size(), 5);
  EXPECT_EQ(run.cases[1].machine.host, "b");
  EXPECT_EQ(run.cases[1].results[0].samples.size(), 0);
}

TEST_F(Merge, MergesIntoOneStoreAtOnceLoseNoShard) {
  constexpr int count = 8;
  for (int number = 1; number <= count; ++number)
    keep(std::to_string(number) + ".db",
         shard_with(number, count, {case_on("a", "CPU", number, 2)}));
  std::vector<std::unique_ptr<system::Process>> merges;
  for (int number = 1; number <= count; ++number) {
    merges.push_back(std::make_unique<system::Process>(
        std::vector<std::string>{build_file("bin/decodebench"), "merge",
                                 scratch_ / (std::to_string(number) + ".db"), "--db", target_},
        Texts{{"DECODEBENCH_LOCKS", scratch_.path()}}, std::vector{-1, -1, -1}));
  }
  for (const auto& merge : merges)
    ASSERT_TRUE(eventually([&] { return merge->exit_status().has_value(); }));
  const Store merged = Store::open(target_);
  ASSERT_EQ(merged.all_runs().size(), 1);
  EXPECT_EQ(merged.load_run(merged.all_runs().front()).cases.size(), count);
}

TEST_F(Merge, ASourceThatIsNoStoreIsRefusedBeforeAnythingIsWritten) {
  keep("good.db", run_with(1, {case_on("a", "CPU", 0, 2)}));
  scratch_.write("notes.db", "These are only notes, and long enough to pass for a header.");
  for (const char* name : {"notes.db", "absent.db"}) {
    EXPECT_THAT(message_of<InputError>([&] { merge({"good.db", name}); }), HasSubstr(name));
  }
  EXPECT_FALSE(std::filesystem::exists(target_));
}

}  // namespace
}  // namespace decodebench::test
