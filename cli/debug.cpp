// `decodebench debug` runs one variant in one process, for a debugger or a profiler.
#include <fmt/core.h>
#include <unistd.h>

#include <boost/program_options/parsers.hpp>
#include <iostream>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/operations/one_call.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

ExitCode debug(const Invocation& invocation) {
  const std::int64_t calls = integer_flag(invocation, "calls", 1).value_or(1);
  std::vector<std::string> args = boost::program_options::split_unix(invocation.text("under"));
  campaign::LoadOptions options = load_options(invocation);
  options.plugin = invocation.text("plugin");
  options.env = invocation.values("env");
  const campaign::Plan plan = operations::plan_call(
      {invocation.operands[0], invocation.operands[1], invocation.value("input"), options});
  if (invocation.has("check") && args.empty() && !invocation.has("print")) {
    catch_interrupts();
    const check::Findings findings = operations::check_call(plan, calls);
    std::cerr << reports::findings_text(findings);
    if (check::count(findings, check::CheckResult::failed) == 0) return ExitCode::done;
    print_status("To step through it, add --under 'gdb --args'.");
    return ExitCode::variant_failed;
  }
  if (!options.env.empty()) {
    args.insert(args.begin(), options.env.begin(), options.env.end());
    args.insert(args.begin(), "env");
  }
  std::ranges::copy(operations::standalone_worker_argv(plan, calls), std::back_inserter(args));
  if (invocation.has("print")) {
    std::ranges::transform(args, args.begin(), shell_quote);
    std::cout << join(args, " ") << '\n';
    return ExitCode::done;
  }
  std::vector<char*> argv(args.size() + 1);
  std::ranges::transform(args, argv.begin(), [](std::string& arg) { return arg.data(); });
  ::execvp(argv[0], argv.data());
  throw InputError(fmt::format("cannot run {}: {}", args[0], errno_message()));
}

}  // namespace

Command debug_command() {
  return {.name = "debug",
          .operands = "WORKLOAD VARIANT",
          .summary = "Run one variant in one process, under a debugger, sanitizer or profiler",
          .long_help = R"help(
The process has your terminal, is never stopped or timed out, and has each tensor in an allocation
of its own. Nothing is checked or stored. With --check, the variant runs as in a campaign instead:
its answers are checked, a crash gets a backtrace, and the exit code is 3 if it fails.

Examples:
  decodebench debug vae_decode mine --plugin-path build/ --set height=64 --under 'gdb --args'
  decodebench debug vae_decode optimized --set model=taesd --calls 20 --under 'perf record -g'
  LD_PRELOAD=$(c++ -print-file-name=libasan.so) decodebench debug calibration mine --plugin-path asan/
)help",
          .flags = Flags()
                       .repeated(
                           "set", "KEY=VALUE",
                           "A parameter, an option of the variant, device or seed; may be repeated")
                       .value("input", "FILE[:TENSOR]", "In place of seeded inputs")
                       .boolean("check", "Check its answers, unless --under or --print is given")
                       .value("plugin", "FILE", "Take the variant from this library or Python file")
                       .repeated("env", "NAME=VALUE", "For the variant's process; may be repeated")
                       .value("calls", "N", "How many (default: 1)")
                       .value("under", "COMMAND",
                              "A tool and its flags, to go before the process's own command")
                       .boolean("print", "Print that command, as for an IDE, and run nothing")
                       .plugin_path(),
          .run = debug};
}

}  // namespace decodebench::cli
