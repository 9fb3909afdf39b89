// `decodebench new-plugin` writes a working plugin project to start from.
#include <fmt/core.h>

#include <iostream>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/campaign/schema.hpp"
#include "core/workers/worker_inspector.hpp"
#include "kit/project.hpp"

namespace decodebench::cli {
namespace {

namespace fs = std::filesystem;

void require_unused_name(const std::string& name, const std::string& workload,
                         const campaign::Catalog& catalog) {
  const std::vector<std::string> taken =
      workload == "new" ? names_of(catalog.workloads()) : names_of(catalog.variants(workload));
  if (name == "reference" || std::ranges::count(taken, name) > 0) {
    throw InputError(fmt::format("there is a {} called '{}' already; choose another name",
                                 workload == "new" && name != "reference" ? "workload" : "variant",
                                 name));
  }
}

ExitCode new_plugin(const Invocation& invocation) {
  fs::path folder = fs::path(invocation.operands[0]).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  const kit::Request request{folder.filename(), invocation.value("language").value_or("cpp"),
                             invocation.value("workload").value_or("calibration")};
  kit::Project project = kit::make_project(request);
  std::error_code error;
  if (fs::exists(fs::symlink_status(folder, error)) &&
      !(fs::is_directory(folder, error) && fs::is_empty(folder, error))) {
    throw InputError(
        fmt::format("{} exists already; choose another name, or remove it", folder.c_str()));
  }
  workers::WorkerInspector inspector;
  campaign::Catalog catalog(inspector);
  catalog.search(bundled_plugin_folder());
  require_unused_name(request.name, request.workload, catalog);
  project.files["campaign.schema.json"] = campaign::json_schema(catalog);

  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make {}: {}", folder.c_str(), error.message()));
  for (const auto& [name, contents] : project.files) write_file(folder / name, contents);
  std::cout << printable_lines(fmt::format("Wrote {}. Next:\n\n  cd {}\n",
                                           (folder / project.source).c_str(),
                                           shell_quote(folder.string())));
  for (std::string step : project.steps) {
    if (step == "cmake -B build")
      step += " " + shell_quote("-DCMAKE_PREFIX_PATH=" + installed_prefix().string());
    std::cout << "  " << printable(step) << '\n';
  }
  return ExitCode::done;
}

}  // namespace

Command new_plugin_command() {
  return {.name = "new-plugin",
          .operands = "NAME",
          .summary = "Write a small plugin that works, with a campaign that races it",
          .long_help = R"(
NAME is the new folder, and the name of the variant or the workload in it. --workload is one of:
  calibration  a variant of that small stencil: the shape of any variant
  vae_decode   a decoder with one convolution of its own (c, cpp), or a PyTorch one (python)
  new          a workload of your own, with its reference and a variant

Examples:
  decodebench new-plugin mine --language c
  decodebench new-plugin my_conv --language cpp --workload vae_decode
  decodebench new-plugin my_shader --language glsl
  decodebench new-plugin softmax --language hip --workload new
)",
          .flags = Flags()
                       .value("language", "LANGUAGE", "c, cpp, glsl, hip or python (default: cpp)")
                       .value("workload", "NAME",
                              "calibration, vae_decode or new (default: calibration)"),
          .run = new_plugin};
}

}  // namespace decodebench::cli
