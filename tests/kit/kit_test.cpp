// A new author's first five minutes, with an installed copy.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "tests/support/lavapipe.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Installed : public ShellTest {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell(fmt::format("{} --install {} --prefix first && mv first prefix",
                                DECODEBENCH_CMAKE, shell_quote(DECODEBENCH_BUILD)))
                  .code,
              0);
    program_ = scratch_ / "prefix/bin/decodebench";
    env_["PATH"] = scratch_ / "prefix/bin:" + std::getenv("PATH");
    env_["PKG_CONFIG_PATH"] = scratch_ / "prefix/lib/pkgconfig";
    env_["CFLAGS"] = env_["CXXFLAGS"] = "-Wall -Wextra -Werror -Wno-missing-field-initializers";
  }

  /// The commands of the nth block of the new project's README.
  [[nodiscard]] std::vector<std::string> steps(int block) const {
    std::string text = read_file(scratch_ / "my-own/README.md");
    for (int i = 0; i <= block; ++i) text.erase(0, text.find("```sh\n") + 6);
    return split(text.substr(0, text.find("```")), '\n');
  }

  void follow(const std::vector<std::string>& commands) {
    for (const std::string& command : commands) {
      const Ran ran = shell("cd my-own; " + command +
                            (command.starts_with("decodebench run") ? " --set iterations=3" : ""));
      ASSERT_EQ(ran.code, 0) << command << "\n" << ran.out << ran.err;
    }
  }

  void expect_a_race() const {
    const json summary =
        decodebench({"report", "--db", "my-own/decodebench.db", "--format", "json"}).json();
    EXPECT_EQ(summary["comparisons"].size(), summary["cases"].size()) << summary["results"];
  }
};

using Start = std::tuple<std::string, std::string>;

class NewPlugin : public Installed, public testing::WithParamInterface<Start> {
 protected:
  void generate() const {
    const Ran ran = decodebench({"new-plugin", "my-own", "--language", std::get<0>(GetParam()),
                                 "--workload", std::get<1>(GetParam())});
    ASSERT_EQ(ran.code, 0) << ran.err;
  }
};

TEST_P(NewPlugin, BuildsPassesTheCheckAndRaces) {
  const auto& [language, workload] = GetParam();
  if (workload == "vae_decode" &&
      !std::filesystem::exists(scratch_ / "prefix/lib/decodebench/plugins/libvae.so"))
    GTEST_SKIP() << "built without the decoders";
  if (language == "python" &&
      (workload == "vae_decode" ? !use_torch() : lacks(std::string(system_python) + " -V")))
    GTEST_SKIP() << "no Python, or no PyTorch";
  generate();
  follow(steps(0));
  expect_a_race();
}

class OneLine : public NewPlugin {};

TEST_P(OneLine, BuildsThroughPkgConfig) {
  generate();
  follow(steps(1));
  follow({"decodebench run campaign.yaml"});
  expect_a_race();
}

class NewHipPlugin : public NewPlugin {};

TEST_P(NewHipPlugin, BuildsWithEachToolchainAndRacesOnTheEmulator) {
  if (!std::filesystem::exists(build_file("tests/hip/gfx11")))
    GTEST_SKIP() << "built without the decoders";
  generate();
  for (const std::string& platform : split(DECODEBENCH_GPU_PLATFORMS, ' ')) {
    // The device libraries that `./dev setup-amd` fetches are in no usual place.
    follow(
        {fmt::format("rm -rf build; cmake -B build -DDECODEBENCH_GPU={} {}", platform,
                     platform == "amd"
                         ? shell_quote("-DDECODEBENCH_HIP_DEVICE_LIBS=" DECODEBENCH_HIP_DEVICE_LIBS)
                         : ""),
         "cmake --build build"});
    if (platform == DECODEBENCH_GPU_PLATFORM) follow({steps(0).at(2)});
    EXPECT_THAT(shell("decodebench plugins --plugin-path my-own/build").out,
                testing::ContainsRegex("variant (my-own|quick) on hip"));
  }
  env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/gfx11/libhip.so");
  follow(
      {fmt::format("mkdir -p build; c++ -std=c++20 -O1 -shared -I{0} -include "
                   "tests/hip/emulator/hip_runtime.hpp $(pkg-config --cflags "
                   "decodebench) -x c++ plugin.hip -x none {1}/libhip_emulator.so -Wl,-rpath,{1} "
                   "-o build/libmy-own.so",
                   shell_quote(source_file("")), shell_quote(build_file("tests/hip"))),
       "decodebench check build/libmy-own.so >checked || { cat checked; false; }",
       "! grep skipped checked", "decodebench run campaign.yaml"});
  expect_a_race();
}

class NewShader : public NewPlugin {};

TEST_P(NewShader, BuildsPassesTheCheckAndRacesOnLavapipe) {
  if (lacks_lavapipe() || lacks("glslc --version")) GTEST_SKIP() << "no lavapipe or glslc";
  generate();
  follow({steps(0).at(0), steps(0).at(1)});
  use_lavapipe(env_);
  follow({steps(0).at(2) + " >checked || { cat checked; false; }", "! grep skipped checked",
          steps(0).at(3)});
  expect_a_race();
}

std::string name_of(const testing::TestParamInfo<Start>& info) {
  return std::get<0>(info.param) + "_" + std::get<1>(info.param);
}

using testing::Combine;
using testing::Values;
INSTANTIATE_TEST_SUITE_P(Kit, NewPlugin,
                         Combine(Values("c", "cpp", "python"), Values("calibration", "new")),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Layer, NewPlugin, Combine(Values("cpp"), Values("vae_decode")), name_of);
INSTANTIATE_TEST_SUITE_P(Full, NewPlugin, Combine(Values("c", "python"), Values("vae_decode")),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Kit, OneLine, Combine(Values("c", "cpp"), Values("new")), name_of);
INSTANTIATE_TEST_SUITE_P(Kit, NewHipPlugin, Combine(Values("hip"), Values("calibration")), name_of);
INSTANTIATE_TEST_SUITE_P(Full, NewHipPlugin, Combine(Values("hip"), Values("new")), name_of);
INSTANTIATE_TEST_SUITE_P(Kit, NewShader, Combine(Values("glsl"), Values("calibration")), name_of);
INSTANTIATE_TEST_SUITE_P(Full, NewShader, Combine(Values("glsl"), Values("new")), name_of);

TEST_F(Installed, NewPluginOverwritesNothingAndRefusesANameThatWouldNotWork) {
  scratch_.write("taken/plugin.cpp", "mine");
  for (const char* name : {"taken", "a b", "9lives", "x\"y", "test", "stencil", "reference"}) {
    EXPECT_EQ(decodebench({"new-plugin", name}).code, 2) << name;
  }
  EXPECT_EQ(read_file(scratch_ / "taken/plugin.cpp"), "mine");
  EXPECT_THAT(decodebench({"new-plugin", "a", "--language", "rust"}).err,
              HasSubstr("choose c, cpp, glsl, hip or python"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "a"));
}

TEST_F(Installed, WhatAShippedPluginOffersIsAskedAgainOnceItChanges) {
  env_["DECODEBENCH_CACHE"] = scratch_ / "cache";
  const std::string listing = decodebench({"plugins"}).out;
  EXPECT_FALSE(std::filesystem::is_empty(scratch_ / "cache/descriptions"));
  EXPECT_EQ(decodebench({"plugins"}).out, listing);
  EXPECT_EQ(shell("truncate -s 99 cache/descriptions/*; decodebench plugins").out, listing);
  const Ran ran = shell("cp -p " + shell_quote(fixture("sorting")) +
                        " prefix/lib/decodebench/plugins/libcalibration.so; decodebench plugins");
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("sort"), testing::Not(HasSubstr("stencil"))));
}

TEST_F(Installed, TheSchemaAndTheParserAgree) {
  if (lacks(std::string(system_python) + " -c 'import jsonschema, yaml'"))
    GTEST_SKIP() << "no python3-jsonschema or python3-yaml";
  const std::string start = "workload: calibration\n";
  const std::string plain = start + "variants: [stencil]\n";
  const std::vector<std::string> campaigns{
      plain +
          "x-a: &a {size: '512'}\ndefaults: {<<: *a, timeout: 2 min, measure: {input_ring: "
          "2}}\ncases: [{size: null}, {matrix: {passes: [1, 2], cache: cold}}]",
      start +
          "variants: [stencil, {name: b, use: stencil, options: {extra_percent: 2.5}, env: {A: "
          "1}}]\ntarget: {improvement_percent: [1, 2], allow_coarser: yes}",
      "variants: [{command: ls, prepare: sync}, {command: 'ls {n}'}]\ncases: [{n: 1}]",
      start,
      "variants: [stencil]",
      start + "variants: [{name: stencil, prepare: sync}]",
      plain + "colour: red",
      plain + "cases: [{sise: 5}]",
      plain + "cases: [{size: 2}]",
      plain + "cases: [{size: big}]",
      plain + "defaults: {sweep: fast}",
      plain + "defaults: {iterations: 0}",
      plain + "defaults: {measure: {ring: 2}}",
      plain + "cases: [{matrix: {size: [4, 1]}}]",
      start + "variants: [{name: stencil, options: {extra: 1}}]",
      start + "variants: [{name: stencil, pyhton: a.py}]"};
  std::string parsed;
  for (const std::string& text : campaigns) {
    const std::string file = scratch_.write(fmt::format("c{:02}.yaml", parsed.size()), text);
    parsed += decodebench({"run", file, "--dry-run"}).code == 0 ? 'y' : 'n';
  }
  EXPECT_EQ(parsed, "yyy" + std::string(campaigns.size() - 3, 'n'));
  const auto valid = [&](const std::string& files) {
    return shell(std::string(system_python) + R"py( -c 'import json, jsonschema, sys, yaml
schema = json.load(open("prefix/share/decodebench/campaign.schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
for name in sys.argv[1:]: print("ny"[jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(open(name)))], end="")' )py" +
                 files)
        .out;
  };
  EXPECT_EQ(valid("c??.yaml"), parsed);
  EXPECT_THAT(valid("prefix/share/decodebench/configs/*.yaml"), testing::MatchesRegex("y{5,}"));
}

class Packages : public ShellTest {};

TEST_F(Packages, TheDebAndTheTarballRunTheDemoAndHoldTheKit) {
  if (lacks("dpkg-shlibdeps --version; file --version; patchelf --version"))
    GTEST_SKIP() << "no dpkg-dev, file or patchelf";
  const Ran packed = shell(fmt::format(
      "cpack --config {} -B . && mkdir deb 'tar ball' && dpkg-deb -x *.deb deb && "
      "tar -xf *.tar.gz -C 'tar ball' --strip-components=1 && dpkg-deb -f *.deb Depends",
      shell_quote(build_file("CPackConfig.cmake"))));
  ASSERT_EQ(packed.code, 0) << packed.out << packed.err;
  EXPECT_THAT(packed.out, HasSubstr("libsqlite3-0"));
  EXPECT_THAT(packed.out, testing::Not(HasSubstr("vulkan")));
  EXPECT_EQ(foreign_libraries("tar ball"), "");
  EXPECT_THAT(foreign_libraries("deb"), HasSubstr("libsqlite3"));
  for (const std::string prefix : {"deb/usr/", "tar ball/"}) {
    for (const char* file :
         {"include/decodebench/plugin.hpp", "lib/cmake/decodebench/decodebench-config.cmake",
          "lib/pkgconfig/decodebench.pc", "share/doc/decodebench/LICENSE",
          "share/decodebench/campaign.schema.json"}) {
      EXPECT_TRUE(std::filesystem::exists(scratch_ / (prefix + file))) << prefix << file;
    }
    program_ = scratch_ / (prefix + "bin/decodebench");
    const bool decoders = std::filesystem::exists(build_file("lib/decodebench/plugins/libvae.so"));
    const Ran ran =
        decodebench({"run", decoders ? "demo" : "calibration", "--filter",
                     decoders ? "128x128" : "*", "--set=iterations=1", "--format=json"});
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_THAT(ran.json()["run"]["campaign"], testing::StartsWith(scratch_ / prefix));
    if (lacks_lavapipe()) continue;
    const Texts without_vulkan = env_;
    use_lavapipe(env_);
    const Ran on_vulkan = decodebench({"exec", "resize_grad", "separable", "--set=device=vulkan"});
    EXPECT_EQ(on_vulkan.code, 0) << on_vulkan.err;
    env_ = without_vulkan;
  }
}

}  // namespace
}  // namespace decodebench::test
