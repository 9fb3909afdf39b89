// Dependencies point one way. docs/architecture.md explains the layers.
#include <gmock/gmock.h>

#include <fstream>

#include "core/base/text.hpp"
#include "tests/support/program.hpp"

namespace decodebench::test {
namespace {

namespace fs = std::filesystem;

/// From the bottom up. A folder may include its own files, and those of the lines above its own.
const std::vector<std::string> shared{"core/include core/tensorfile core/diskcache"};
const std::vector<std::string> host_layers{
    "core/base",
    "core/records",
    "core/stats core/protocol core/launcher core/tracer core/meters",
    "core/campaign core/store core/worker core/pictures",
    "core/system core/importers",
    "core/method core/answers core/profile",
    "core/workers core/commands",
    "core/suites",
    "core/tuning core/cluster core/check core/revisions",
    "core/analysis",
    "core/operations",
    "reports/document reports/assets",
    "reports/views reports/plot",
    "reports/writers reports/data",
    "reports/listings",
    "reports kit",
    "cli"};
const std::vector<std::string> plugins{
    "plugins/devices plugins/kernels plugins/calibration",
    "plugins/devices/cpu plugins/devices/hip plugins/devices/vulkan",
    "plugins/kernels/cpu plugins/kernels/hip plugins/kernels/vulkan",
    "plugins/vae/graph plugins/conv2d plugins/resize_grad",
    "plugins/vae/families plugins/vae/schedule",
    "plugins/vae/workload",
    "plugins/vae/runtime plugins/vae/reference",
    "plugins/vae/cpu plugins/vae/hip plugins/vae/vulkan"};

/// Its line among the layers, with the shared ones first.
std::optional<std::size_t> height_of(const std::string& folder, std::vector<std::string> layers) {
  layers.insert(layers.begin(), shared.begin(), shared.end());
  for (std::size_t line = 0; line < layers.size(); ++line) {
    if (std::ranges::count(split(layers[line], ' '), folder) > 0) return line;
  }
  return std::nullopt;
}

std::string folder_of(const fs::path& file) {
  for (const char* whole : {"core/include", "core/tensorfile", "core/diskcache", "kit"}) {
    if (file.string().starts_with(whole)) return whole;
  }
  return file.parent_path();
}

bool may_include(const fs::path& file, const fs::path& header) {
  const std::string from = folder_of(file);
  const std::string to = folder_of(header);
  const std::vector<std::string>& layers = from.starts_with("plugins") ? plugins : host_layers;
  // The decoders are one workload among others.
  if (to.starts_with("plugins/vae") && !from.starts_with("plugins/vae")) return false;
  if (!height_of(from, layers) || !height_of(to, layers)) return false;
  return from == to || height_of(to, layers) < height_of(from, layers);
}

/// The project's own headers that the file names, from the project's root.
std::vector<fs::path> headers_of(const fs::path& file) {
  std::vector<fs::path> headers;
  std::ifstream lines(source_file(file));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#include ")) continue;
    const std::string name = line.substr(10, line.find_first_of("\">", 10) - 10);
    for (const fs::path& root : {fs::path(), fs::path("plugins"), fs::path("core/include"),
                                 fs::path("core/tensorfile/include"),
                                 fs::path("core/diskcache/include"), file.parent_path()}) {
      if (fs::is_regular_file(source_file(root / name)))
        headers.push_back((root / name).lexically_normal());
    }
  }
  return headers;
}

TEST(Layers, EveryIncludePointsDown) {
  std::size_t count = 0;
  for (const char* top : {"cli", "core", "kit", "plugins", "reports"}) {
    for (const auto& entry : fs::recursive_directory_iterator(source_file(top))) {
      const fs::path file = entry.path().lexically_relative(source_file(""));
      for (const fs::path& header : headers_of(file)) {
        EXPECT_TRUE(may_include(file, header)) << file << " includes " << header;
        ++count;
      }
    }
  }
  EXPECT_GT(count, 500);
}

TEST(Layers, UpwardSidewaysAndUnlistedIncludesAreCaught) {
  EXPECT_TRUE(may_include("reports/views/a.cpp", "core/analysis/b.hpp"));
  EXPECT_FALSE(may_include("core/analysis/a.cpp", "reports/views/b.hpp"));
  EXPECT_FALSE(may_include("plugins/vae/cpu/a.cpp", "plugins/vae/hip/b.hpp"));
  EXPECT_FALSE(may_include("plugins/conv2d/a.cpp", "plugins/vae/graph/b.hpp"));
  EXPECT_FALSE(may_include("plugins/vae/cpu/a.cpp", "core/base/b.hpp"));
  EXPECT_FALSE(may_include("cli/a.cpp", "plugins/kernels/b.hpp"));
  EXPECT_FALSE(may_include("core/new/a.cpp", "core/base/b.hpp"));
}

}  // namespace
}  // namespace decodebench::test
