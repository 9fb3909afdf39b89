// Each revision runs its own code, or the race is refused. The older one prints "old", and the
// newer "new".
#include "tests/revisions/repository.hpp"

namespace decodebench::test {
namespace {

using testing::HasSubstr;

class OwnCode : public InRepository {
 protected:
  /// Makes two commits by the same lines of shell, in which $WORD differs.
  void commit_twice(const std::string& lines) {
    in_repository("for WORD in old new; do\n" + lines + "\ncommit $WORD; done");
  }
  void commit_package(const std::string& folder) {
    commit_twice("mkdir -p bench " + folder + "; echo \"word = '$WORD'\" >" + folder +
                 "/__init__.py; echo 'from ns.pkg import word; print(word)' >bench/run.py");
    in_repository("/usr/bin/python3 -m venv --without-pip ../env");
    env_["PATH"] = scratch_ / "env/bin:" + std::getenv("PATH");
    env_["SITE"] = in_repository("echo \"$SCRATCH\"/env/lib/*/site-packages");
  }
  void commit_c_program() {
    commit_twice(
        R"(echo "int puts(const char*); int main(void) { puts(\"$WORD\"); }" >tool.c; echo /built >.gitignore)");
  }
  Ran race(std::vector<std::string> words) {
    words.insert(words.begin(), {"race", "--revisions=HEAD^..", "-r3"});
    return with(words);
  }
  void expect_own_code(const std::vector<std::string>& words) {
    const Ran ran = race(words);
    EXPECT_THAT(ran.out, HasSubstr("has 'new', where HEAD^ gave 'old'")) << ran.err;
  }
  void expect_refusal(const std::vector<std::string>& words, const std::string& cause) {
    const Ran ran = race(words);
    EXPECT_EQ(ran.code, 2) << ran.out;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
};

TEST_F(OwnCode, AnEditableInstallLeadsToEachTree) {
  commit_package("src/ns/pkg");
  // The checkout's bytecode is there already, so Python does not open its sources.
  in_repository("echo \"$PWD/src\" >\"$SITE/editable.pth\"; python bench/run.py");
  expect_own_code({"python bench/run.py"});
  expect_own_code({"--build=python bench/run.py >built", "cat built"});
  expect_refusal({"python -E bench/run.py"},
                 "HEAD^ uses " + scratch_ / "my repo/src/ns/pkg/__init__.py");
}

TEST_F(OwnCode, AnInstalledCopyGivesWayToEachTree) {
  commit_package("ns/pkg");
  in_repository("cp -r ns \"$SITE\"");
  expect_own_code({"python bench/run.py"});
}

TEST_F(OwnCode, APackagesGeneratedFilesAreBorrowedButNotAStaleBinary) {
  commit_twice(
      R"sh(mkdir -p src/pkg; echo "from . import _version; print('$WORD')" >src/pkg/__init__.py; echo $WORD >native.c)sh");
  in_repository("touch src/pkg/_version.py");
  env_["PYTHONPATH"] = scratch_ / "my repo/src";
  expect_own_code({"/usr/bin/python3 -c 'import pkg'"});
  in_repository(
      R"sh(cp /bin/true src/pkg/native.so; echo 'open(__file__[:-11] + "native.so")' >src/pkg/_version.py)sh");
  expect_refusal({"/usr/bin/python3 -c 'import pkg'"},
                 "native.so, which was compiled from neither, though native.c differs");
}

TEST_F(OwnCode, APythonVariantsImportsComeFromItsTree) {
  commit_twice(R"sh(mkdir -p src; echo "offset = 1 if '$WORD' == 'old' else 2" >src/helper.py
    cat >plugin.py <<'END'
import decodebench
@decodebench.variant("toy", "mine", arrays="values")
class Mine:
    def run(self, inputs, outputs):
        import helper
        for i, x in enumerate(inputs[0]): outputs[0][i] = 2 * x + helper.offset
END
)sh");
  scratch_.write("my repo/c.yaml", "workload: toy\nplugins: ['" + fixture("toy") +
                                       "']\nvariants: [{name: mine, python: plugin.py}]");
  env_["PYTHONPATH"] = scratch_ / "my repo/src";
  const nlohmann::json results = race({"c.yaml", "--format=json"}).json()["results"];
  EXPECT_EQ(results[0]["status"], "ok");
  EXPECT_EQ(results[1]["status"], "wrong");
}

TEST_F(OwnCode, ASearchPathIntoTheCheckoutLeadsToEachTree) {
  commit_c_program();
  const std::string build = "mkdir -p built; cc -static tool.c -o built/tool";
  in_repository(build);
  env_["PATH"] = scratch_ / "my repo/built:" + std::getenv("PATH");
  expect_own_code({"--build", build, "tool"});
  expect_refusal({"tool"}, "built/tool, which was compiled from neither");
}

TEST_F(OwnCode, BuildsThatInstallIntoOnePlaceTakeTurns) {
  commit_c_program();
  expect_own_code({"--build=cc tool.c -o \"$SCRATCH/tool\"", "\"$SCRATCH/tool\""});
  in_repository("rm ../tool");
  expect_refusal({"--build=cc tool.c -o tool; strip tool; cp -n tool \"$SCRATCH\" || true",
                  "\"$SCRATCH/tool\""},
                 "HEAD uses " + scratch_ / "tool, and not its own tool");
}

TEST_F(OwnCode, BuildsThatGoByDatesTakeTurnsToo) {
  commit_c_program();
  expect_own_code({R"(--build=test "$SCRATCH/tool" -nt tool.c || cc tool.c -o "$SCRATCH/tool")",
                   "\"$SCRATCH/tool\""});
  in_repository("rm ../tool");
  expect_refusal(
      {R"(test "$SCRATCH/tool" -nt tool.c || cc tool.c -o "$SCRATCH/tool"; "$SCRATCH/tool")"},
      "takes it for up to date for HEAD, though tool.c differs");
}

TEST_F(OwnCode, ABuildThatLeavesItsRivalsFileInPlaceIsRefused) {
  commit_twice("echo $WORD >word");
  expect_refusal(
      {R"(--build=if grep -q new word; then cp word "$SCRATCH/copy"; else test -e "$SCRATCH/copy" || cp word "$SCRATCH/copy"; fi)",
       "cat \"$SCRATCH/copy\""},
      "then leaves it as it is");
}

TEST_F(OwnCode, EachTreeHasItsOwnFolderForCargo) {
  commit_c_program();
  env_["CARGO_TARGET_DIR"] = scratch_ / "target";
  expect_own_code({R"(--build=mkdir "$CARGO_TARGET_DIR"; cc tool.c -o "$CARGO_TARGET_DIR/tool")",
                   "\"$CARGO_TARGET_DIR/tool\""});
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "target"));
}

TEST_F(OwnCode, AnEditableInstallByTheBuildNamesTheCheckoutAfterwards) {
  commit_package("src/ns/pkg");
  expect_own_code({R"(--build=echo "$PWD/src" >"$SITE/editable.pth")", "python bench/run.py"});
  EXPECT_EQ(in_repository("python bench/run.py"), "new");
}

TEST_F(OwnCode, AnInstalledPackagesStaleBinaryIsRefused) {
  commit_package("ns/pkg");
  commit_twice(
      R"sh(echo 'word = len(open(__file__[:-11] + "native.so", "rb").read())' >ns/pkg/__init__.py; echo $WORD >native.c)sh");
  in_repository(R"(cp -r ns "$SITE"; cp /bin/true "$SITE/ns/pkg/native.so")");
  expect_refusal({"python bench/run.py"}, "native.so, which was compiled from neither");
}

TEST_F(OwnCode, ACopyUnderAnotherNameOrVersionIsRefused) {
  commit_package("lib");
  in_repository(R"(mkdir "$SITE/ns"; cp -r lib "$SITE/ns/pkg")");
  expect_refusal({"python bench/run.py"}, "and not its own lib/__init__.py");
  commit_c_program();
  in_repository("cp /bin/true ../libtool.so.1.0");
  expect_refusal(
      {"--build=cc tool.c -o libtool.so.1.1; cp /bin/cat .", "./cat \"$SCRATCH/libtool.so.1.0\""},
      "and not its own libtool.so.1.1");
}

TEST_F(OwnCode, ADependencyThatABuildInstallsCausesNoTurns) {
  commit_twice("echo $WORD >word");
  const Ran ran = race({"--build=test -e \"$SCRATCH/shared\" || echo x >\"$SCRATCH/shared\"",
                        "wc -l word \"$SCRATCH/shared\""});
  EXPECT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(ran.out, testing::Not(HasSubstr("Both builds write")));
}

TEST_F(OwnCode, ABuildOfTheCheckoutsSourcesIsRefused) {
  commit_c_program();
  expect_refusal({"--build=cc \"$SCRATCH/my repo/tool.c\" -o tool", "./tool"},
                 "the build of HEAD^ uses " + scratch_ / "my repo/tool.c");
}

TEST_F(OwnCode, ACommandThatUsesNothingOfEitherTreeIsRefused) {
  commit_c_program();
  expect_refusal({"uname"}, "uses no file of either revision");
  EXPECT_EQ(race({"--no-watch", "uname"}).code, 0);
  EXPECT_THAT(race({"cat .gitignore"}).out, HasSubstr("No file that the runs use differs"));
}

TEST_F(OwnCode, OnlyOneRevisionsServerLivesAtATime) {
  commit_twice("echo $WORD >word");
  // The lock stands for an address that only one server can hold.
  expect_own_code(
      {R"(--setup=exec 9>"$SCRATCH/lock"; if flock -n 9; then cp word "$SCRATCH/served"; sleep 999 & fi)",
       "cat \"$SCRATCH/served\""});
}

TEST_F(OwnCode, TheRunThatIsWatchedIsCheckedToo) {
  commit_twice("echo \"test -e warm || { touch warm; echo $WORD; }\" >run");
  EXPECT_EQ(race({"sh run"}).code, 3);
}

}  // namespace
}  // namespace decodebench::test
