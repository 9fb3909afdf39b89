#include "kit/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "kit/templates.hpp"

namespace decodebench::kit {
namespace {

void validate_name(const std::string& name) {
  const auto is_allowed = [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '-';
  };
  if (name.empty() || name.size() > 64 || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    throw InputError(fmt::format(
        "'{}' will not do as a name; use up to 64 letters, digits, _ and -, starting with a letter",
        name));
  }
  // These are CMake's built-in targets, and YAML's null.
  for (const char* reserved : {"all", "clean", "help", "install", "package", "test", "null"}) {
    if (lower_case(name) == reserved)
      throw InputError(fmt::format("CMake or YAML reserves the name '{}'; choose another", name));
  }
}

std::string plugin_source(const Request& request) {
  using namespace templates;
  const std::vector<std::string> languages{"c", "cpp", "glsl", "hip", "python"};
  const std::map<std::string, std::array<std::string_view, 5>> templates_by_workload{
      {"calibration", {variant_c, variant_cpp, variant_vulkan_cpp, variant_hip, variant_py}},
      {"vae_decode", {decoder_c, decoder_cpp, "", "", decoder_py}},
      {"new", {workload_c, workload_cpp, workload_vulkan_cpp, workload_hip, workload_py}}};
  const auto language = std::ranges::find(languages, request.language);
  if (language == languages.end())
    throw InputError(
        fmt::format("--language {}: choose c, cpp, glsl, hip or python", request.language));
  if (!templates_by_workload.contains(request.workload)) {
    throw InputError(fmt::format(
        "--workload {}: choose calibration, vae_decode or new. For a variant of any other, "
        "start from calibration's and change the name",
        request.workload));
  }
  std::string source(templates_by_workload.at(request.workload).at(language - languages.begin()));
  if (source.empty()) {
    throw InputError(
        "single layers can be replaced on the CPU, or on a GPU with --language python. For a whole "
        "decoder in GLSL or HIP, start from --workload calibration and change the name");
  }
  return replaced(std::move(source), "NEW_NAME", request.name);
}

std::string campaign_yaml(const Request& request) {
  const bool python = request.language == "python";
  const bool new_workload = request.workload == "new";
  const bool decoder = request.workload == "vae_decode";
  const std::string plugin_entry =
      python ? "python: plugin.py" : fmt::format("plugin: build/lib{}.so", request.name);
  const std::string baseline = new_workload ? "{name: reference, " + plugin_entry + "}"
                               : !decoder   ? "stencil"
                               : python     ? "pytorch"
                                            : "original";
  const char* device = request.language == "hip"    ? ", device: hip"
                       : request.language == "glsl" ? ", device: vulkan"
                                                    : "";
  const char* cases =
      decoder ? "defaults: {model: taesd, time_budget: 5s}\ncases:\n  - {height: 128, width: 128}\n"
      : new_workload ? "defaults: {time_budget: 2s}\ncases:\n  - matrix: {size: [1000, 100000]}\n"
                     : "defaults: {sweep: vector, time_budget: 2s}\n"
                       "cases:\n  - matrix: {size: [1000, 100000]}\n";
  return fmt::format(
      "# yaml-language-server: $schema=campaign.schema.json\n"
      "name: {}\nworkload: {}\n{}variants:\n  - {}\n  - {{name: {}, {}{}}}\n{}",
      request.name, new_workload ? request.name : request.workload,
      decoder && python ? "" : "device: cpu\n", baseline, new_workload ? "quick" : request.name,
      plugin_entry, device, cases);
}

std::string cmake_lists(const Request& request, const std::string& source) {
  return fmt::format(R"(cmake_minimum_required(VERSION 3.25)
project({0} LANGUAGES {1})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(decodebench REQUIRED)
decodebench_add_plugin({0} {2})
# Gives a crash's backtrace its lines, and costs no speed.
target_compile_options({0} PRIVATE -g)
)",
                     request.name, request.language == "c" ? "C" : "CXX", source);
}

std::string readme(const Request& request, const Project& project) {
  std::string text =
      fmt::format("# {}\n\nA decodebench plugin. Edit `{}`, and then:\n\n```sh\n{}\n```\n",
                  request.name, project.source, join(project.steps, "\n"));
  if (request.language == "python") {
    return text + "\nBoth use `python3`, unless you add `--interpreter .venv/bin/python`.\n";
  }
  text +=
      "\nCMake finds decodebench if its program is on the path, or by "
      "`-DCMAKE_PREFIX_PATH=PREFIX`.\n";
  if (request.language == "glsl") {
    return text +
           "The build needs `glslc`. `plugin.cpp` gives the shader its arguments. To have "
           "Vulkan's validation layer check it, set `DECODEBENCH_VULKAN_VALIDATE=1`.\n";
  }
  if (request.language == "hip") return text;
  return text +
         fmt::format(
             "Without CMake, with `PREFIX/lib/pkgconfig` on `PKG_CONFIG_PATH`:\n\n```sh\n"
             "mkdir -p build && {} -O3 -g -shared {} $(pkg-config --cflags --libs decodebench) "
             "-o build/lib{}.so\n```\n",
             request.language == "c" ? "cc" : "c++ -std=c++20", project.source, request.name);
}

}  // namespace

Project make_project(const Request& request) {
  validate_name(request.name);
  const bool python = request.language == "python";
  const bool glsl = request.language == "glsl";
  const std::string plugin = "plugin." + (python ? "py" : glsl ? "cpp" : request.language);
  Project project{.source = glsl ? "shader.comp" : plugin};
  project.files = {{plugin, plugin_source(request)},
                   {"campaign.yaml", campaign_yaml(request)},
                   {".gitignore", "/build/\n/decodebench.db*\n"}};
  if (glsl) {
    project.files[project.source] =
        request.workload == "new" ? templates::workload_comp : templates::variant_comp;
  }
  if (!python) {
    project.files["CMakeLists.txt"] = cmake_lists(request, glsl ? plugin + " shader.comp" : plugin);
    project.steps = {"cmake -B build", "cmake --build build"};
  }
  project.steps.push_back("decodebench check " +
                          (python ? project.source : "build/lib" + request.name + ".so"));
  project.steps.emplace_back("decodebench run campaign.yaml");
  project.files["README.md"] = readme(request, project);
  return project;
}

}  // namespace decodebench::kit
