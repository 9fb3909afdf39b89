// Tests Python files as plugins.
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Python : public ShellTest {
 protected:
  void SetUp() override {
    if (lacks(std::string(system_python) + " -c 'import numpy'"))
      GTEST_SKIP() << "no python3-numpy";
  }

  /// Writes sub/mine.py, which offers a class with this `body` as a variant of the toy workload.
  void write(const std::string& body, const std::string& flags = "arrays='numpy'") const {
    scratch_.write("sub/mine.py", "import decodebench\n@decodebench.variant('toy', 'own', " +
                                      flags + ")\nclass Own:\n" + body + "\n");
  }
  [[nodiscard]] Ran race(const std::string& variants = "{name: mine, python: mine.py}") const {
    scratch_.write(
        "sub/c.yaml",
        "workload: toy\ndevice: cpu\ndefaults: {iterations: 4, replicates: 2}\nvariants: [good, " +
            variants + "]");
    return decodebench({"run", "sub/c.yaml", "--plugin-path", fixture("toy"), "--format", "json"});
  }
  [[nodiscard]] json result() const { return race().json()["results"].at(1); }

  const std::string right_ =
      "  def run(self, inputs, outputs): outputs[0][...] = 2 * inputs[0] + 1";
};

TEST_F(Python, AVariantRacesNativeCodeThroughEveryStage) {
  write(R"(
  def __init__(self, job): self.log = [repr(job.options), str(job.parameters['size']), str(job.inputs[0].shape), job.device]
  def load(self): self.log.append('load')
  def plan(self): self.log.append('plan')
  def prepare(self): self.log.append(__import__('helper').WORD)
  def report(self, host): host.remark(' '.join(self.log)); host.counter('n', 7); host.precision('fp16'); host.parameter('step', 0)
  def close(self): open('closed', 'w').close()
)" + right_,
        "arrays='numpy', options=[decodebench.Parameter('fast', True), decodebench.Parameter('k', "
        "2, minimum=1)]");
  scratch_.write("sub/helper.py", "import os; WORD = os.environ['WORD']");
  const Ran ran = race("{name: mine, python: mine.py, options: {k: 5}, env: {WORD: ready}}");
  ASSERT_EQ(ran.code, 0) << ran.out;
  const json mine = row(ran.json()["results"], {{"variant", "mine"},
                                                {"status", "ok"},
                                                {"samples", 4},
                                                {"precision", "fp16"},
                                                {"counters", {{"n", 7}}},
                                                {"log", nullptr}});
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "closed"));
  EXPECT_THAT(mine["remarks"].get<std::vector<std::string>>(),
              testing::ElementsAre("{'fast': True, 'k': 5} 1000 (1000,) cpu load plan ready",
                                   testing::MatchesRegex("Python 3[0-9.]+, NumPy [0-9.]+.*")));
  EXPECT_EQ(ran.json()["comparisons"].size(), 1);
  EXPECT_THAT(race("{name: mine, python: mine.py, options: {k: 0}}").err,
              HasSubstr("k must be a whole number of at least 1"));
}

TEST_F(Python, TensorsArriveByDlpackWithoutACopy) {
  write(R"(
  def run(self, inputs, outputs):
    import numpy
    x, y = numpy.from_dlpack(inputs[0]), outputs[0].numpy()
    assert (x.ctypes.data, y.ctypes.data, x.dtype, x.shape) == (inputs[0].address, outputs[0].address, numpy.float32, (1000,))
    y[:] = 2 * x + 1)",
        "");
  EXPECT_EQ(result()["status"], "ok") << result()["message"];
}

TEST_F(Python, ADevicesTensorsSayWhereTheyAre) {
  write("  def run(self, inputs, outputs): raise ValueError(inputs[0].__dlpack_device__())",
        "devices=['mock']");
  EXPECT_THAT(race("{name: mine, python: mine.py, device: mock}").json()["results"][1]["message"],
              testing::StartsWith("ValueError: (10, 0)"));
}

TEST_F(Python, ATracebackBecomesTheMessage) {
  write("  def run(self, inputs, outputs): 1 / 0");
  const Ran ran = race();
  EXPECT_EQ(ran.code, 3);
  EXPECT_THAT(
      row(ran.json()["results"], {{"status", "error"}})["message"],
      testing::AllOf(testing::StartsWith("ZeroDivisionError"),
                     HasSubstr("mine.py\", line 4, in run"), testing::Not(HasSubstr("_bridge"))));
  write("  def run(self, inputs outputs): pass");
  EXPECT_THAT(result()["message"], testing::AllOf(HasSubstr("SyntaxError"), HasSubstr("line 4")));
}

TEST_F(Python, ItGetsTheSameChecksAsNativeCode) {
  const Texts statuses{{"outputs[0][:-1] = 2 * inputs[0][:-1] + 1", "wrong"},
                       {"inputs[0] *= 2; outputs[0][:] = inputs[0] + 1", "wrong"},
                       {"return 2 * inputs[0] + 1", "error"},
                       {"__import__('os').abort()", "crashed"},
                       {"raise SystemExit(0)", "error"},
                       {"bytearray(1 << 60)", "out_of_memory"},
                       {"import absent", "error"}};
  for (const auto& [line, status] : statuses) {
    write("  def run(self, inputs, outputs): " + line);
    EXPECT_EQ(result()["status"], status) << line;
  }
}

TEST_F(Python, WithoutItsInterpreterOrPackageItIsSkippedWithTheReason) {
  write(right_);
  scratch_.write("sub/needy.py", "import absent_package");
  const Ran ran = race(
      "{name: a, python: mine.py, interpreter: venv/bin/python}, {name: b, python: needy.py, "
      "options: {any: 1}}");
  EXPECT_EQ(ran.code, 0) << ran.err;
  EXPECT_THAT(row(ran.json()["results"], {{"variant", "a"}, {"status", "skipped"}})["message"],
              HasSubstr("no Python interpreter"));
  EXPECT_THAT(row(ran.json()["results"], {{"variant", "b"}, {"status", "skipped"}})["message"],
              HasSubstr("no module 'absent_package'"));
  EXPECT_EQ(race("{name: a, python: missing.py}").code, 2);
  EXPECT_THAT(race("{name: odd, interpreter: python3}").err,
              HasSubstr("'interpreter' is for a Python variant"));
}

TEST_F(Python, OneFileRacesItselfUnderTwoVirtualEnvironments) {
  write("  def report(self, host): host.remark(__import__('sys').prefix)\n" + right_);
  ASSERT_EQ(shell("for name in old new; do $DECODEBENCH_PYTHON -m venv --without-pip "
                  "--system-site-packages sub/$name; done")
                .code,
            0);
  const json results = race(
                           "{name: a, python: mine.py, interpreter: old/bin/python}, {name: b, "
                           "python: mine.py, interpreter: new}")
                           .json()["results"];
  EXPECT_EQ(row(results, {{"variant", "a"}, {"status", "ok"}})["remarks"][0], scratch_ / "sub/old");
  EXPECT_EQ(row(results, {{"variant", "b"}, {"status", "ok"}})["remarks"][0], scratch_ / "sub/new");

  ASSERT_EQ(race().code, 0);
  const Ran flagged = decodebench({"run", "sub/c.yaml", "--plugin-path", fixture("toy"),
                                   "--interpreter", "sub/old", "--format=json"});
  EXPECT_EQ(row(flagged.json()["results"], {{"variant", "mine"}, {"status", "ok"}})["remarks"][0],
            scratch_ / "sub/old");
}

TEST_F(Python, ItsKnobsAreTunedWhereItAllows) {
  write("  @staticmethod\n  def allows(parameters, options): return options['k'] != 3\n" + right_,
        "arrays='numpy', options=[decodebench.Parameter('k', 1)], knobs={'k': [1, 2, 3, 4]}");
  scratch_.write("c.yaml",
                 "workload: toy\ndevice: cpu\ndefaults: {iterations: 2, replicates: 1}\n"
                 "variants: [{name: mine, python: sub/mine.py}]");
  const Ran ran =
      decodebench({"tune", "c.yaml", "--trial-time=5ms", "--plugin-path", fixture("toy")});
  ASSERT_EQ(ran.code, 0) << ran.err;
  const std::string tried =
      "SELECT json_extract(setting, '$.k') AS k FROM trials WHERE k > 1 ORDER BY k";
  EXPECT_EQ(decodebench({"query", tried, "--format=json"}).json()["rows"],
            json::parse(R"([{"k": 2}, {"k": 4}])"));
}

TEST_F(Python, ThePeersCampaignRunsWithNoPythonAtAll) {
  if (!std::filesystem::exists(build_file("lib/decodebench/plugins/libvae.so")))
    GTEST_SKIP() << "built without the decoders";
  const Ran ran =
      decodebench({"run", "peers", "--interpreter", "no-python", "--filter=taesd",
                   "--set=height=16", "--set=width=16", "--set=iterations=1", "--format=json"});
  ASSERT_EQ(ran.code, 0) << ran.err;
  row(ran.json()["results"], {{"variant", "optimized"}, {"status", "ok"}});
  for (const char* name : {"pytorch", "pytorch-compiled", "diffusers"})
    row(ran.json()["results"], {{"variant", name}, {"status", "skipped"}});

  // The warning comes before anything is measured.
  const auto warning = HasSubstr("diffusers will not run: there is no Python interpreter");
  EXPECT_THAT(ran.err, warning);
  EXPECT_THAT(decodebench({"run", "peers", "--interpreter", "no-python", "--dry-run"}).out,
              warning);
}

TEST_F(Python, CheckFindsFaultsInDescriptorsAndInputs) {
  const auto failure = [&](const std::string& parameter, const std::string& value) {
    scratch_.write("w.py",
                   "import decodebench as d, random\n@d.workload('w', reference='r', "
                   "tolerances={'fp32': 0}, arrays='numpy', parameters=[" +
                       parameter + R"(])
class W:
  def resolve(self, case): case.host.input('x', [9]); case.host.output('y', [9])
  def make_inputs(self, case, seed, inputs): inputs[0][:] = )" +
                       value + R"(
@d.variant('w', 'r', arrays='numpy')
class R:
  def run(self, inputs, outputs): outputs[0][:] = inputs[0])");
    return row(decodebench({"check", "w.py", "--format=json"}).json()["findings"],
               {{"outcome", "failed"}})["detail"]
        .get<std::string>();
  };
  EXPECT_THAT(failure("d.Parameter('n', 0, minimum=1)", "seed"), HasSubstr("declares '0' for n"));
  EXPECT_THAT(failure("d.Parameter('warmup', 1)", "seed"), HasSubstr("reserve"));
  EXPECT_THAT(failure("", "1"), HasSubstr("two seeds give the same"));
  EXPECT_THAT(failure("", "random.random()"), HasSubstr("other inputs the second time"));
}

}  // namespace
}  // namespace decodebench::test
