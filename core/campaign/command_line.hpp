// The campaign that the flags of `race` stand for.
#pragma once

#include <optional>

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

struct CommandLine {
  struct List {
    std::string name;
    std::string values;  ///< separated by commas
  };

  std::vector<std::string> commands;
  std::vector<std::string> names;
  std::vector<std::string> setups;  ///< this and the next: one for all commands, or one for each
  std::vector<std::string> prepares;
  std::vector<List> lists;
  std::optional<std::string> shell;
  std::vector<std::string> outputs;
  bool compares = true;
  bool ignores_failure = false;
  std::optional<std::string> exit_codes;
  std::optional<std::string> input;
};

/// Each combination of the lists' values is a case. But if `lists_may_race`, those of a lone
/// command are its variants.
Node campaign_from_flags(const CommandLine& line, bool lists_may_race);

std::string to_yaml(const Node& root);

}  // namespace decodebench::campaign
