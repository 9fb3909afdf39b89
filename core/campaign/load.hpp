// Reads a campaign and checks it against its plugins, which gives a Plan. Every mistake in it is
// thrown as an InputError that gives the file, the line and a fix.
#pragma once

#include <filesystem>

#include "core/campaign/catalog.hpp"
#include "core/campaign/command_line.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

struct LoadOptions {
  std::vector<std::filesystem::path> search_path;  ///< Searched after the campaign's `plugins`.
  std::vector<std::string> assignments;            ///< Holds the KEY=VALUE of each --set.
  /// If there are any, a case is kept only if its name contains or glob-matches one of them.
  std::vector<std::string> filters;
  std::string plugin;            ///< In plan_one_call, this acts as the variant's `plugin` key.
  std::vector<std::string> env;  ///< In plan_one_call, these NAME=VALUE act as its `env` key.
  /// If set, the checkout's libraries, Python files and commands are taken from this work tree.
  std::optional<Relocation> tree;
};

Plan load_campaign(const std::filesystem::path& file, const LoadOptions& options,
                   Inspector& inspector);

/// Loads a campaign as if `file` held `text`.
Plan read_campaign(std::string text, const std::filesystem::path& file, const LoadOptions& options,
                   Inspector& inspector);

/// Plans a campaign that was built from flags, as if it lay in the current folder.
Plan plan_from_flags(const Node& root, const LoadOptions& options, Inspector& inspector);

/// Plans a race of commands that run in the current folder.
Plan plan_commands(const CommandLine& line, const LoadOptions& options, Inspector& inspector);

/// Plans one variant on one case, as `exec` needs. An assignment may name an option of the variant
/// without the VARIANT. prefix.
Plan plan_one_call(const std::string& workload, const std::string& variant,
                   const std::optional<std::string>& input, const LoadOptions& options,
                   Inspector& inspector);

}  // namespace decodebench::campaign
