// Picks the command, parses its flags, and is the one place that prints errors.
#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <csignal>
#include <iostream>
#include <span>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace decodebench::cli {
namespace {

namespace po = boost::program_options;

void print_overview(std::ostream& out, std::span<const Command> commands) {
  out << "decodebench: is my change faster, by how much, and is the output still right?\n\n"
         "Usage: decodebench COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) {
    out << fmt::format("  {:<24}{}\n", command.name + " " + command.operands, command.summary);
  }
  out << R"(
Examples:
  decodebench run demo
  decodebench race 'gzip -9 <a.txt | zcat' 'zstd <a.txt | zstdcat'
  decodebench race --revisions main..HEAD --build make ./bench
  decodebench report -o report.html
  decodebench compare latest~1 latest --fail-on regression
  decodebench exec vae_decode optimized --set weights=vae.safetensors --input a.latent -o a.png

'decodebench COMMAND --help' lists a command's options; --version shows the version.

Exit codes: 0 done; 1 a --fail-on gate failed; 2 bad usage or input; 3 a variant failed or was
wrong; 4 the machine failed (disk full, store locked); 130 interrupted.
)";
}

std::string usage(const Command& command) {
  return fmt::format("decodebench {} [OPTIONS]", trim(command.name + " " + command.operands));
}

Invocation parse(const Command& command, const std::vector<std::string>& args) {
  Invocation invocation;
  try {
    // Flags may not be abbreviated, since a new flag could change what an abbreviation means.
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(command.rewrite_args != nullptr ? command.rewrite_args(args) : args)
            .options(command.flags.description())
            .style(style)
            .run();
    po::store(parsed, invocation.flags);
    invocation.operands = po::collect_unrecognized(parsed.options, po::include_positional);
    invocation.measuring_command_line = "decodebench " + command.name;
    for (const po::option& option : parsed.options) {
      if (std::set<std::string>{"db", "details", "format", "output", "quiet", "resume"}.contains(
              option.string_key))
        continue;
      for (const std::string& arg : option.original_tokens)
        invocation.measuring_command_line += " " + shell_quote(arg);
    }
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : command.flags.description().options()) {
      known.push_back("--" + option->long_name());
    }
    const std::string name = error.get_option_name();
    throw InputError(fmt::format("{} has no option '{}'; {}", command.name, name,
                                 suggest(name.substr(0, name.find('=')), known)));
  } catch (const po::error& error) {
    throw InputError(fmt::format("{}; see 'decodebench {} --help'", error.what(), command.name));
  }
  invocation.command_line = "decodebench " + command.name;
  for (const std::string& arg : args) {
    // Leave out --resume, which would print the finished run instead of repeating it.
    if (arg != "--resume") invocation.command_line += " " + shell_quote(arg);
  }
  invocation.formats = command.flags.formats();
  return invocation;
}

void validate_operands(const Command& command, const std::vector<std::string>& given) {
  const std::vector<std::string> expected = split(command.operands, ' ');
  if (given.size() > expected.size() && !command.operands.ends_with("...")) {
    throw InputError(
        fmt::format("unexpected '{}'; usage: {}", given[expected.size()], usage(command)));
  }
  if (given.size() < expected.size() && !expected[given.size()].starts_with('[')) {
    throw InputError(
        fmt::format("{} is missing; usage: {}", expected[given.size()], usage(command)));
  }
}

ExitCode dispatch(std::vector<std::string> args) {
  const std::vector<Command> commands{
      run_command(),     race_command(),    bisect_command(),     report_command(), runs_command(),
      history_command(), compare_command(), query_command(),      import_command(), label_command(),
      delete_command(),  plugins_command(), new_plugin_command(), check_command(),  debug_command(),
      schema_command(),  exec_command(),    tune_command(),       submit_command(), merge_command(),
      doctor_command(),  reveal_command()};
  if (args.empty()) {
    print_overview(std::cerr, commands);
    return ExitCode::bad_input;
  }
  if (args.size() == 2 && args[0] == "help") args = {args[1], "--help"};
  if (args[0] == "--help" || args[0] == "-h" || args[0] == "help") {
    print_overview(std::cout, commands);
    return ExitCode::done;
  }
  if (args[0] == "--version") {
    std::cout << "decodebench " << version() << '\n';
    return ExitCode::done;
  }
  const Command* command = find_named(commands, args[0]);
  if (command == nullptr) {
    throw InputError(
        fmt::format("unknown command '{}'; {}", args[0], suggest(args[0], names_of(commands))));
  }
  const Invocation invocation = parse(*command, {args.begin() + 1, args.end()});
  if (invocation.has("help")) {
    std::cout << command->summary << ".\n\nUsage: " << usage(*command) << "\n\n"
              << command->flags.description() << command->long_help;
    return ExitCode::done;
  }
  validate_operands(*command, invocation.operands);
  return command->run(invocation);
}

ExitCode report_error(ExitCode code, const std::exception& error) {
  std::cerr << "decodebench: " << printable_lines(error.what()) << '\n';
  return interrupt_requested() ? ExitCode::interrupted : code;
}

ExitCode run_program(std::span<char*> args) {
  // Passing the file size limit then gives an error, as a full disk does, instead of killing us.
  std::signal(SIGXFSZ, SIG_IGN);
  interrupt_on_parent_death();
  try {
    return dispatch({args.begin(), args.end()});
  } catch (const Interrupted& error) {
    return report_error(ExitCode::interrupted, error);
  } catch (const InputError& error) {
    return report_error(ExitCode::bad_input, error);
  } catch (const VariantError& error) {
    return report_error(ExitCode::variant_failed, error);
  } catch (const std::exception& error) {
    return report_error(ExitCode::machine_failed, error);
  }
}

}  // namespace
}  // namespace decodebench::cli

int main(int argc, char** argv) {
  return static_cast<int>(decodebench::cli::run_program({argv + 1, argv + argc}));
}
