// Turns the commands and flags given to `decodebench race` into an equivalent campaign.
#pragma once

#include <optional>

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

struct CommandLine {
  /// One -L flag: a placeholder and the values that it takes.
  struct List {
    std::string name;
    std::string values;  ///< Commas separate them, and a backslash escapes a comma.
  };

  std::vector<std::string> commands;
  std::vector<std::string> names;
  std::vector<std::string> setups;    ///< Holds one for all commands, or one for each.
  std::vector<std::string> prepares;  ///< Holds one for all commands, or one for each.
  std::vector<List> lists;
  std::optional<std::string> shell;
  std::vector<std::string> outputs;
  bool compares = true;
  bool ignores_failure = false;
  std::optional<std::string> exit_codes;
  std::optional<std::string> input;
};

/// Builds the campaign. Each combination of the lists' values becomes a case, or a variant if
/// there is only one command and `lists_may_be_variants` is set.
Node campaign_from_flags(const CommandLine& line, bool lists_may_be_variants);

std::string to_yaml(const Node& root);

}  // namespace decodebench::campaign
