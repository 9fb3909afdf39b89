// `decodebench reveal` prints a campaign's value that the store holds only as a hash.
#include <fmt/core.h>

#include <iostream>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/campaign/commands.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::cli {
namespace {

ExitCode reveal(const Invocation& invocation) {
  const std::string& file = invocation.operands[0];
  const std::string& mark = invocation.operands[1];
  const std::string text = read_text(file, campaign::max_file_bytes);
  // This is parsed only to report syntax errors with their line numbers.
  campaign::parse_yaml(text, {file, {}});
  const std::optional<std::string> value = campaign::find_hidden(text, mark);
  if (!value)
    throw InputError(
        fmt::format("{} has no value that is {}; has it been edited since the run?", file, mark));
  Values placeholders;
  for (const std::string& assignment : std::span(invocation.operands).subspan(2))
    placeholders[assignment.substr(0, assignment.find('='))] =
        assignment.substr(assignment.find('=') + 1);
  std::cout << campaign::fill_placeholders(*value, placeholders) << '\n';
  return ExitCode::done;
}

}  // namespace

Command reveal_command() {
  return {.name = "reveal",
          .operands = "FILE MARK [N=V]...",
          .summary = "Print the value in a campaign's file that a report shows as hidden",
          .long_help = R"(
The store keeps a value that could be a secret only as a mark. The command that repeats a failure
uses this to read such a value from the campaign. Each N=V fills in the placeholder {N}.

Examples:
  decodebench reveal bench.yaml hidden:1a2b3c4d
)",
          .flags = Flags(),
          .run = reveal};
}

}  // namespace decodebench::cli
