// From a campaign to a Plan. Every fault is an InputError with its file, line and remedy.
#pragma once

#include <filesystem>

#include "core/campaign/catalog.hpp"
#include "core/campaign/command_line.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

struct LoadOptions {
  std::vector<std::filesystem::path> search_path;  ///< after the campaign's own `plugins`
  std::vector<std::string> assignments;            ///< from --set
  std::vector<std::string>
      filters;  ///< keep the cases whose names hold, or glob-match, any of these
  /// For the variant of a single call, as a campaign's `plugin` and `env`.
  std::string plugin;
  std::vector<std::string> env;  ///< each as NAME=VALUE
  /// Takes the libraries, Python files and commands that lie in the checkout from a work tree.
  std::optional<Relocation> tree;
};

Plan load_campaign(const std::filesystem::path& file, const LoadOptions& options,
                   Inspector& inspector);

/// The same, as if `file` held `text`.
Plan read_campaign(std::string text, const std::filesystem::path& file, const LoadOptions& options,
                   Inspector& inspector);

/// Of commands in the current folder.
Plan plan_commands(const CommandLine& line, const LoadOptions& options, Inspector& inspector);

/// A campaign of one variant and one case, as `exec` describes it. An assignment may name an option
/// of the variant as it is.
Plan plan_one_call(const std::string& workload, const std::string& variant,
                   const std::optional<std::string>& input, const LoadOptions& options,
                   Inspector& inspector);

}  // namespace decodebench::campaign
