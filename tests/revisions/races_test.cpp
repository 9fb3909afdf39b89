// `race --revisions`, `bisect` and the GitHub Action, on real repositories.
#include <csignal>

#include "tests/revisions/repository.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Revisions : public InRepository {
 protected:
  /// With their dates, and with git's own.
  std::string all_files() { return in_repository("find . -printf '%p %s %T@\\n' | sort"); }
  [[nodiscard]] bool trees_are_gone() const {
    return std::filesystem::is_empty(scratch_ / "cache/trees");
  }

  /// Twelve commits of a plugin whose time is told to a clock. The eighth is slower, and the listed
  /// ones do not build.
  void make_slow_commit(const std::string& broken) {
    in_repository("broken='" + broken + R"sh('
      cat >plugin.py <<'END'
import ctypes, decodebench, os
@decodebench.variant("toy", "mine", arrays="values")
class Mine:
    def run(self, inputs, outputs):
        for i, x in enumerate(inputs[0]): outputs[0][i] = 2 * x + 1
        ctypes.CDLL(os.environ["LD_PRELOAD"]).advance_clock(ctypes.c_int64(COST))
END
      for n in $(seq 0 12); do
        echo "COST = $((n < 8 ? 5000000 : 5400000))" >cost
        case " $broken " in *" $n "*) rm cost ;; esac
        commit "change $n"
        git tag "c$n"
      done)sh");
    scratch_.write("my repo/c.yaml",
                   "workload: toy\nplugins: ['" + fixture("toy") +
                       "']\ndefaults: {iterations: 3, warmup: 0, size: 4}\nvariants:\n- good\n"
                       "- {name: mine, python: built.py, env: {LD_PRELOAD: '" +
                       build_file("tests/libclock.so") + "'}}");
  }
  const std::string build_ =
      "--build=git describe --tags >>\"$SCRATCH/builds\"; cat cost plugin.py >built.py";
};

TEST_F(Revisions, BothEndsAreBuiltApartAndTheCheckoutIsLeftAlone) {
  in_repository(R"(mkdir sub; echo 'echo same' >sub/source; commit first
    git checkout --quiet -b topic; echo 'printf "same\n"' >sub/source; commit '<second>'
    echo 'echo uncommitted' >sub/source; echo x >untracked)");
  const std::string before = all_files();
  launcher_ = {"env", "--chdir", "my repo/sub",
               "GIT_INDEX_FILE=" + scratch_ / "my repo/.git/index"};
  const Ran ran = with({"race", "--revisions=main..HEAD", "--build=cp source program", "sh program",
                        "-r3", "--format=json"});
  launcher_ = {"env", "--chdir", "my repo"};
  ASSERT_EQ(ran.code, 0) << ran.err << ran.out;
  EXPECT_THAT(ran.err, HasSubstr("not committed"));
  row(ran.json()["comparisons"],
      {{"case", "sh program"}, {"baseline", "main"}, {"variant", "HEAD"}});
  EXPECT_EQ(ran.json()["run"]["revision"], in_repository("git rev-parse HEAD"));
  EXPECT_EQ(ran.json()["run"]["subject"], "<second>");
  EXPECT_EQ(all_files(), before);
  EXPECT_TRUE(trees_are_gone());
}

TEST_F(Revisions, AnotherOutputIsWrongAndTheMarkdownHasNoLocalPath) {
  in_repository(
      "echo 'echo old' >run; commit first; echo 'echo $PWD/new' >run; commit second; echo "
      "'realpath run >&2; false' >run; commit third");
  const Ran ran =
      with({"race", "--revisions=HEAD~2..HEAD~1", "sh run", "-r3", "-o", scratch_ / "summary.md"});
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(read_file(scratch_ / "summary.md"),
              testing::AllOf(HasSubstr("HEAD\\~1 gave a wrong answer on sh run"),
                             Not(HasSubstr(scratch_.path().string()))));
  EXPECT_EQ(with({"race", "--revisions=HEAD~2..", "sh run", "-r3", "--format=json"})
                .json()["results"][1]["log"],
            "run");
}

TEST_F(Revisions, ACampaignsOwnPluginsComeFromEachRevision) {
  make_slow_commit("");
  const Ran ran = with({"race", "--revisions=c7..c8", build_, "c.yaml", "--fail-on=regression",
                        "--format=markdown"});
  EXPECT_EQ(ran.code, 1) << ran.err;
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("c8 is slower than c7"), HasSubstr("change 8"),
                                      Not(HasSubstr("good")), Not(HasSubstr("auto chose")),
                                      Not(HasSubstr(scratch_.path().string())),
                                      Not(HasSubstr(build_file("")))));
  EXPECT_EQ(with({"race", "--revisions=c8..c12", build_, "c.yaml", "--fail-on=regression"}).code,
            0);
  EXPECT_EQ(row(with({"history", "--format=json"}).json()["series"],
                {{"variant", "each commit"}})["points"]
                .size(),
            2);
}

TEST_F(Revisions, APartialCloneFetchesIntoTheTreeAndATreesOwnPathIsNoDifference) {
  in_repository(
      R"(echo 'pwd; seq 200000; pwd # old' >run; commit first; echo 'pwd; seq 200000; pwd # new' >run; commit second
    git config uploadpack.allowFilter true; git clone --quiet --filter=blob:none "file://$PWD" ../partial)");
  launcher_ = {"env", "--chdir", "partial"};
  const std::string before = all_files();
  const Ran ran = with({"race", "--revisions=HEAD^..HEAD", "sh run", "-r1"});
  EXPECT_EQ(ran.code, 0) << ran.err << ran.out;
  EXPECT_EQ(all_files(), before);
}

TEST_F(Revisions, BisectFindsTheCommitOnABranchThatHasMergedMain) {
  make_slow_commit("");
  in_repository(
      R"(git checkout --quiet -b trunk c6; echo x >other; git add other; git commit --quiet -m other
    git checkout --quiet main; git merge --quiet --no-edit trunk)");
  const Ran ran = with({"bisect", "--revisions=trunk..main", build_, "c.yaml"});
  EXPECT_THAT(ran.out, StartsWith(in_repository("git rev-parse --short=12 c8") + " is the commit"))
      << ran.err;
  EXPECT_THAT(ran.out, HasSubstr("came in with the merge " +
                                 in_repository("git rev-parse --short=12 main")));
  const std::string builds = read_file(scratch_ / "builds");
  EXPECT_EQ(with({"bisect", "--revisions=trunk..main", build_, "c.yaml", "--resume"}).out, ran.out);
  EXPECT_EQ(read_file(scratch_ / "builds"), builds);
}

TEST_F(Revisions, ASubmoduleIsTakenAtEachRevisionsOwnCommit) {
  in_repository(
      R"(git init --quiet inner; cd inner; echo 1 >data; commit one; cd ..; commit first 2>/dev/null
    cd inner; echo 2 >data; commit two; cd ..; commit second)");
  EXPECT_THAT(with({"race", "--revisions=HEAD^..HEAD", "cat inner/data", "-r1"}).out,
              HasSubstr("has '2', where HEAD^ gave '1'"));
}

TEST_F(Revisions, AMistakeIsNamed) {
  in_repository(
      "touch run; commit first; commit second; git update-ref refs/remotes/origin/trunk HEAD");
  scratch_.write("my repo/c.yaml", "workload: calibration\nvariants: [stencil]");
  const auto refusal = [&](const std::vector<std::string>& words, int code) {
    const Ran ran = with(words);
    EXPECT_EQ(ran.code, code) << ran.err;
    return ran.err;
  };
  EXPECT_THAT(refusal({"race", "--revisions=main", "true"}, 2), HasSubstr("as in main..HEAD"));
  EXPECT_THAT(refusal({"race", "--revisions=trunk..", "true"}, 2),
              HasSubstr("did you mean 'origin/trunk'"));
  EXPECT_THAT(refusal({"race", "--revisions=HEAD^..", "c.yaml"}, 2),
              HasSubstr("no variant of the campaign comes from this repository"));
  EXPECT_THAT(refusal({"race", "--revisions=HEAD^..", "--build=echo because; false", "true"}, 3),
              HasSubstr("HEAD^ does not build: it exited with 1\nbecause"));
  EXPECT_THAT(refusal({"bisect", "--revisions=HEAD..HEAD^", "true"}, 2),
              HasSubstr("give the older first"));
  EXPECT_THAT(
      refusal({"race", "--revisions=HEAD^..", "--build=sleep 999", "--build-timeout=10ms", "true"},
              3),
      HasSubstr("does not build: it was killed"));
  EXPECT_THAT(
      refusal({"race", "--revisions=HEAD^..", "sh " + shell_quote(scratch_ / "my repo/run")}, 2),
      HasSubstr("give a relative path"));
  EXPECT_THAT(refusal({"bisect", "--revisions=HEAD^..", "-r3", "true", "git rev-parse HEAD"}, 3),
              HasSubstr("on git rev-parse HEAD"));
  launcher_.clear();
  EXPECT_THAT(refusal({"race", "--revisions=a..b", "true"}, 2), HasSubstr("needs a git checkout"));
}

TEST_F(Revisions, BisectNamesTheCommitAndStepsOverThoseThatDoNotBuild) {
  make_slow_commit("5 6");
  const std::string before = all_files();
  const Ran ran = with({"bisect", "--revisions=c0..main", build_, "c.yaml"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out, StartsWith(in_repository("git rev-parse --short=12 c8") +
                                  " is the commit that slowed it: change 8\n"));
  EXPECT_THAT(ran.out, HasSubstr("8.0% more time than its parent"));
  EXPECT_THAT(ran.out, HasSubstr("stepped over " + in_repository("git rev-parse --short=12 c6")));
  EXPECT_EQ(all_files(), before);
  const json change =
      with({"query", "SELECT * FROM change_points", "--format=json"}).json()["rows"].at(0);
  EXPECT_EQ(change["revision"], in_repository("git rev-parse c8"));
  EXPECT_EQ(change["previous_revision"], in_repository("git rev-parse c7"));
  EXPECT_THAT(with({"history"}).out, HasSubstr("8.0% more time, proved by bisect"));
  EXPECT_THAT(with({"bisect", "--revisions=c8..main", build_, "c.yaml"}).out,
              StartsWith("No slowdown was found in c8..main."));
}

TEST_F(Revisions, BisectGivesARangeBesideABrokenCommitAndResumesAfterAnInterrupt) {
  make_slow_commit("7");
  const std::string before = all_files();
  const std::vector<std::string> words{"bisect", "--revisions=c0..main", "c.yaml", "--format=json",
                                       build_ +
                                           " && { test $(wc -l <\"$SCRATCH/builds\") != 4 || { "
                                           "touch \"$SCRATCH/stuck\"; sleep 999; }; }"};
  const auto process = start(with_store(words));
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "stuck"); }));
  process->signal(SIGINT);
  EXPECT_EQ(wait(*process).code, 130);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
  EXPECT_TRUE(trees_are_gone());
  EXPECT_EQ(all_files(), before);

  const json found = with(words).json();
  EXPECT_EQ(found["outcome"], "range");
  EXPECT_EQ(found["range"], in_repository("echo $(git rev-parse c6)..$(git rev-parse c8)"));
  EXPECT_EQ(found["races"][0]["run"], 1);
  EXPECT_EQ(in_repository("grep -c c12 \"$SCRATCH/builds\""), "1");
}

TEST_F(Revisions, BisectCountsACommitThatPassesTheTimeoutAsSlower) {
  in_repository(R"(echo true >run; for n in 0 1 2 3; do
    if [ $n = 2 ]; then echo 'sleep 999' >run; fi; commit $n; git tag c$n; done)");
  const Ran ran = with({"bisect", "--revisions=c0..c3", "--timeout=1s", "-r5", "sh run"});
  EXPECT_THAT(ran.out, StartsWith(in_repository("git rev-parse --short=12 c2") + " is the commit"))
      << ran.err;
}

TEST_F(Revisions, OnlyOurOwnFoldersAreRemovedFromTheCache) {
  in_repository("commit first; commit second");
  scratch_.write("cache/trees/feature/work", "not committed");
  const auto process = start(with_store(
      {"race", "--revisions=HEAD^..", "--build=touch \"$SCRATCH/stuck\"; sleep 999", "true"}));
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch_ / "stuck"); }));
  process->signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return descendants() == 0; }));
  EXPECT_EQ(with({"race", "--revisions=HEAD^..", "-r1", "true"}).code, 0);
  EXPECT_EQ(in_repository("cd ../cache/trees; find . -mindepth 1"), "./feature\n./feature/work");
}

TEST_F(Revisions, GitsCredentialsReachNeitherACommandLineNorATree) {
  in_repository(R"(echo 1 >data; commit first; echo 2 >data; commit second
    git config uploadpack.allowFilter true; git clone --quiet --filter=blob:none "file://$PWD" ../partial
    git -C ../partial config http.extraheader 'Authorization: Bearer SESAME'
    mkdir ../bin; printf '#!/bin/sh\necho "$@" >>"$SCRATCH/lines"; exec %s "$@"' $(command -v git) >../bin/git
    chmod +x ../bin/git)");
  launcher_ = {"env", "--chdir", "partial", "PATH=" + scratch_ / "bin:" + std::getenv("PATH")};
  const Ran ran =
      with({"race", "--revisions=HEAD^..", "--build=! grep -r SESAME .", "-r1", "wc data"});
  EXPECT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(read_file(scratch_ / "lines"),
              testing::AllOf(HasSubstr("checkout"), Not(HasSubstr("SESAME"))));
}

TEST_F(Revisions, FilesInGitLfsComeFromTheLocalObjects) {
  if (lacks("git lfs version")) GTEST_SKIP() << "there is no git-lfs";
  in_repository(
      "git lfs install --local; git lfs track data; echo 1 >data; commit first; echo 2 >data; "
      "commit second");
  const Ran ran = with({"race", "--revisions=HEAD^..", "-r1", "cat data"});
  EXPECT_THAT(ran.out, HasSubstr("has '2', where HEAD^ gave '1'")) << ran.err;
}

TEST_F(Revisions, ASubmoduleWhoseCommitIsMissingIsNamed) {
  in_repository(R"(git init --quiet inner; cd inner; commit one; cd ..; commit first 2>/dev/null
    git update-index --cacheinfo 160000,$(git rev-parse HEAD),inner; git commit --quiet -m second)");
  const Ran ran = with({"race", "--revisions=HEAD^..", "ls inner"});
  EXPECT_EQ(ran.code, 2);
  EXPECT_THAT(ran.err, HasSubstr("of the submodule inner, which your clone lacks"));
}

TEST_F(Revisions, TheActionRacesAShallowCloneAgainstItsParent) {
  in_repository(
      "echo 'echo same' >source; commit first; commit second; git clone --quiet --depth=1 "
      "\"file://$PWD\" ../clone");
  env_.insert({{"RUNNER_TEMP", scratch_.path()},
               {"GITHUB_STEP_SUMMARY", scratch_ / "step.md"},
               {"GITHUB_OUTPUT", scratch_ / "outputs"},
               {"RACE_RUN", "sh 'a program'"},
               {"RACE_BUILD", "cp source 'a program'"},
               {"RACE_FAIL_ON", "declined coarser"},
               {"RACE_ARGUMENTS", "--runs 3 --label 'a $(label)'"}});
  in_repository("cd ../clone; PATH=" + shell_quote(build_file("bin")) + ":$PATH " +
                shell_quote(source_file("scripts/action.sh")));
  EXPECT_THAT(read_file(scratch_ / "step.md"),
              testing::AllOf(HasSubstr("HEAD^"), HasSubstr("a \\$(label)"),
                             Not(HasSubstr(scratch_.path().string()))));
  EXPECT_THAT(in_repository(". ../outputs; cat \"$report\""), HasSubstr("<!DOCTYPE html>"));
}

}  // namespace
}  // namespace decodebench::test
