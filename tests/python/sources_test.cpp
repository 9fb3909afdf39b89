// Tests that editing a Python plugin's modules or data files invalidates hashes and cached answers.
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

/// The reference is slow enough to be cached, and counts its calls. `faulty` has the sign wrong.
constexpr const char* script = R"py(
import ctypes, random, time
import decodebench

@decodebench.workload("negate", reference="reference", tolerances={"fp32": 1e-6}, arrays="values")
class Negate:
    def resolve(self, case):
        case.host.in_place("x", [4])

    def make_inputs(self, case, seed, inputs):
        draw = random.Random(seed)
        for i in range(4):
            inputs[0][i] = draw.uniform(1, 2)

    def compare(self, case, inputs, got, want, tolerance):
        return None if sorted(got[0]) == sorted(want[0]) else f"got {got[0][0]}, wanted {want[0][0]}"

@decodebench.variant("negate", "reference", arrays="values")
class Reference:
    def run(self, inputs, outputs):
        from parts import helper
        with open("factor.txt", "r+") as factor, open("calls.txt", "a") as calls:
            scale = helper.SIGN * float(factor.read())
            calls.write("x")
        time.sleep(0.15)
        for i in range(4):
            outputs[0][i] *= scale

@decodebench.variant("negate", "faulty", arrays="values")
class Faulty:
    def run(self, inputs, outputs):
        outputs[0][0], outputs[0][1] = outputs[0][1], outputs[0][0]

@decodebench.variant("negate", "crashing")
class Crashing:
    def run(self, inputs, outputs):
        ctypes.string_at(0)
)py";

class PythonSources : public ProgramTest {
 protected:
  PythonSources() {
    env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
    scratch_.write("parts/helper.py", "SIGN = +1\n");
    scratch_.write("factor.txt", "1");
    scratch_.write("negate.py", script);
    scratch_.write("c.yaml",
                   "workload: negate\nplugins: negate.py\nvariants: [faulty]\ndefaults: "
                   "{iterations: 1, warmup: 0}");
  }
  [[nodiscard]] json result() const {
    return decodebench({"run", "c.yaml", "--format=json"}).json()["results"][0];
  }
};

TEST_F(PythonSources, AMendedHelperOrDataFileEndsTheCachedAnswers) {
  const json first = result();
  ASSERT_EQ(first["status"], "ok") << first["message"];
  EXPECT_EQ(result()["status"], "ok");
  EXPECT_EQ(read_file(scratch_ / "calls.txt"), "xx");

  scratch_.write("factor.txt", "2");
  EXPECT_EQ(result()["status"], "wrong");
  scratch_.write("factor.txt", "1");
  EXPECT_EQ(result()["status"], "ok");

  // The edit keeps the file's size and date, which are all that Python's bytecode cache looks at.
  const auto date = std::filesystem::last_write_time(scratch_ / "parts/helper.py");
  std::filesystem::last_write_time(scratch_.write("parts/helper.py", "SIGN = -1\n"), date);
  EXPECT_THAT(decodebench({"run", "c.yaml", "--resume"}).err, HasSubstr("negate.py has changed"));
  const json mended = result();
  EXPECT_THAT(mended["message"], HasSubstr(", wanted -1."));
  EXPECT_NE(mended["plugin_hash"], first["plugin_hash"]);
}

TEST_F(PythonSources, AFileThatPythonNeverOpensEndsTheCachedAnswersToo) {
  scratch_.write("hidden.txt", "1");
  scratch_.write("parts/helper.py",
                 "import subprocess\nSIGN = int(subprocess.check_output(['cat', 'hidden.txt']))\n");
  ASSERT_EQ(result()["status"], "ok");
  EXPECT_EQ(result()["status"], "ok");
  EXPECT_EQ(read_file(scratch_ / "calls.txt"), "xx");
  scratch_.write("hidden.txt", "2");
  EXPECT_EQ(result()["status"], "wrong");
}

TEST_F(PythonSources, ACrashShowsItsPythonLines) {
  const Ran ran = decodebench({"debug", "negate", "crashing", "--plugin=negate.py", "--check"});
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(ran.err, testing::ContainsRegex("negate.py\", line [0-9]+ in run"));
}

TEST_F(PythonSources, TheEstimateCountsEveryWorkersStart) {
  scratch_.write("negate.py", std::string(script) + "time.sleep(0.5)\n");
  const json plan = decodebench({"run", "c.yaml", "--set=iterations=10", "--set=replicates=10",
                                 "--dry-run", "--format=json"})
                        .json();
  EXPECT_GE(plan["estimated_s"], 5);
}

/// Lists the plugins with an interpreter that has a stand-in for NumPy, and no PyTorch.
class ShippedScripts : public ProgramTest {
 protected:
  ShippedScripts() {
    env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
    env_["PYTHONPATH"] = std::string(scratch_ / "first") + ":" + std::string(scratch_ / "packages");
    env_["PYTHONDONTWRITEBYTECODE"] = "1";
    env_["DECODEBENCH_PYTHON"] = scratch_.write(
        "python", "#!/bin/sh\n[ $1 = -c ] || printf x >>starts\nexec python3 \"$@\"");
    std::filesystem::permissions(scratch_ / "python", std::filesystem::perms::owner_all);
    scratch_.write("packages/torch.py", "raise ModuleNotFoundError(name='torch')");
    scratch_.write("packages/numpy.py",
                   "import sys, unittest.mock\n"
                   "sys.modules['numpy'] = unittest.mock.MagicMock(__file__=__file__)");
  }
  /// Returns the number of Python workers that a listing starts.
  [[nodiscard]] std::size_t workers_for(const std::string& format) const {
    scratch_.write("starts", "");
    EXPECT_EQ(decodebench({"plugins", "--format", format}).code, 0);
    return std::filesystem::file_size(scratch_ / "starts");
  }
};

TEST_F(ShippedScripts, AreListedByOneWorker) { EXPECT_EQ(workers_for("text"), 1); }

TEST_F(ShippedScripts, AreAskedAgainOnlyOnceTheirPackagesChange) {
  const std::size_t first = workers_for("json");
  EXPECT_EQ(workers_for("json"), first - 1);
  EXPECT_THAT(decodebench({"plugins"}).out, HasSubstr("torch_modules: eager"));
  scratch_.write("first/numpy.py", "raise ValueError('another package hides it')");
  EXPECT_THAT(decodebench({"plugins"}).out, testing::Not(HasSubstr("torch_modules: eager")));
  std::filesystem::remove_all(scratch_ / "first");
  EXPECT_THAT(decodebench({"plugins"}).out, HasSubstr("torch_modules: eager"));
  scratch_.write("packages/numpy.py", "raise ValueError('it was edited')");
  EXPECT_THAT(decodebench({"plugins"}).out, testing::Not(HasSubstr("torch_modules: eager")));
}

}  // namespace
}  // namespace decodebench::test
