#include "cli/racing.hpp"

#include <fmt/core.h>

#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::cli {
namespace {

bool is_campaign_path(const std::string& operand) {
  const std::string extension = lower_case(std::filesystem::path(operand).extension().string());
  std::error_code ignored;
  return (extension == ".yaml" || extension == ".yml") &&
         (operand.find(' ') == std::string::npos ||
          std::filesystem::is_regular_file(operand, ignored));
}

campaign::CommandLine command_options(const Invocation& invocation) {
  campaign::CommandLine line{
      .commands = invocation.operands,
      .names = invocation.values("command-name"),
      .setups = invocation.values("setup"),
      .prepares = invocation.values("prepare"),
      .shell = invocation.has("no-shell") ? "none" : invocation.value("shell"),
      .outputs = invocation.values("compare"),
      .compares = !invocation.has("no-compare"),
      .ignores_failure = invocation.has("ignore-failure"),
      .exit_codes = invocation.value("exit-codes"),
      .input = invocation.value("input")};
  if (invocation.has("no-shell") && invocation.has("shell"))
    throw InputError("give -N or --shell, not both");
  if (!line.compares && !line.outputs.empty())
    throw InputError("give --compare or --no-compare, not both");
  const std::vector<std::string> args = invocation.values("parameter-list");
  for (std::size_t i = 0; i + 1 < args.size(); i += 2) line.lists.push_back({args[i], args[i + 1]});
  return line;
}

void refuse_command_flags(const Invocation& invocation, const std::string& reason) {
  for (const char* flag :
       {"setup", "prepare", "parameter-list", "command-name", "shell", "no-shell", "ignore-failure",
        "exit-codes", "input", "compare", "no-compare"}) {
    if (invocation.has(flag))
      throw InputError(fmt::format("--{} is for commands, and {}", flag, reason));
  }
}

campaign::ModuleFiles module_options(const Invocation& invocation) {
  if (invocation.has("revisions")) throw InputError("give --modules or --revisions, not both");
  return {.problems = invocation.operands.front(),
          .candidates = {invocation.operands.begin() + 1, invocation.operands.end()},
          .device = invocation.text("device"),
          .with_compiled = invocation.has("compile")};
}

/// Returns the settings that flags such as --runs stand for, followed by those from --set.
std::vector<std::string> setting_assignments(const Invocation& invocation) {
  std::vector<std::string> assignments;
  if (integer_flag(invocation, "runs", 1))
    assignments.push_back("iterations=" + invocation.text("runs"));
  if (integer_flag(invocation, "warmup", 0))
    assignments.push_back("warmup=" + invocation.text("warmup"));
  if (duration_flag(invocation, "time"))
    assignments.push_back("time_budget=" + invocation.text("time"));
  if (duration_flag(invocation, "timeout"))
    assignments.push_back("timeout=" + invocation.text("timeout"));
  if (const auto metric = invocation.value("metric"))
    assignments.push_back("measure.metric=" + *metric);
  if (invocation.has("suite") && invocation.has("no-suite"))
    throw InputError("give --suite or --no-suite, not both");
  if (invocation.has("suite")) assignments.emplace_back("measure.suite=true");
  if (invocation.has("no-suite")) assignments.emplace_back("measure.suite=false");
  if (const auto kinds = invocation.value("hard-inputs"))
    assignments.push_back("measure.hard_inputs=" + *kinds);
  if (invocation.has("domains"))
    assignments.push_back("measure.domains=" + join(invocation.values("domains"), ", "));
  for (const std::string& assignment : invocation.values("set")) assignments.push_back(assignment);
  return assignments;
}

/// Translates one of hyperfine's flags, or returns nullopt if it needs no translation. Hyperfine's
/// --output says where a command's output goes, whereas here it names the report's file.
std::optional<std::vector<std::string>> translate_hyperfine_flag(const std::string& flag,
                                                                 const std::string& value) {
  if (flag == "--ignore-failure" && !value.empty())
    return value == "all-non-zero" ? std::vector{flag}
                                   : std::vector<std::string>{"--exit-codes", value};
  if (flag == "--output" && value == "pipe") return std::vector<std::string>{};
  if (flag == "--output" && (value == "null" || value == "inherit")) {
    throw InputError(
        fmt::format("hyperfine's --output={0} is not offered: a command's output always goes to a "
                    "pipe. For a report of that name, write -o ./{0}",
                    value));
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> translate_hyperfine_args(const std::vector<std::string>& args) {
  std::vector<std::string> result;
  for (auto arg = args.begin(); arg != args.end(); ++arg) {
    const std::size_t equals = arg->find('=');
    const bool takes_next = *arg == "--output" && arg + 1 != args.end();
    const std::string value = takes_next                    ? arg[1]
                              : equals == std::string::npos ? ""
                                                            : arg->substr(equals + 1);
    const auto translated = translate_hyperfine_flag(arg->substr(0, equals), value);
    std::ranges::copy(translated.value_or(std::vector{*arg}), std::back_inserter(result));
    if (translated && takes_next) ++arg;
  }
  return result;
}

Flags racing_flags() {
  return Flags()
      .value("revisions", "A..B",
             "Two revisions of the git repository here; A...B starts where they parted")
      .value("build", "COMMAND", "Builds a revision, in a work tree of its own")
      .value("build-timeout", "TIME", "A build that takes longer has failed (default: no limit)")
      .boolean("no-watch", "Do not watch which files each revision's build and run use")
      .value("runs,r", "N", "Time each exactly this often")
      .value("warmup,w", "N", "Untimed runs of each (default: until its time settles)")
      .value("time", "TIME",
             "Stop after this long on a case (default: 10s for commands, 1s on average for a "
             "benchmark)")
      .value("timeout", "TIME", "Kill a run that takes longer (default: 10min)")
      .repeated("setup,s", "COMMAND",
                "Runs before the first run; once for all, or once for each command")
      .repeated("prepare,p", "COMMAND",
                "Runs before every run; once for all, or once for each command")
      .pairs("parameter-list,L", "NAME A,B",
             "Each value in turn takes the place of {NAME}; may be repeated")
      .repeated("command-name,n", "NAME", "Names the commands, in their order")
      .value("shell,S", "SHELL", "The shell that runs them (default: sh)")
      .boolean("no-shell,N", "Run them without a shell")
      .value("input", "FILE", "Their standard input, or null (default: what is piped to us)")
      .boolean("ignore-failure,i", "Allow any exit code, if it is the same as the baseline's")
      .value("exit-codes", "A,B",
             "Allow only these; hyperfine's --ignore-failure=A,B says the same")
      .value("metric", "NAME", "Judge the elapsed time, or the cpu time (default: elapsed)")
      .repeated("compare", "FILE",
                "Compare this file that they write, not what they print; may be repeated")
      .boolean("no-compare", "Allow their outputs to differ")
      .boolean("suite", "They are benchmark suites, though that does not show, as behind a script")
      .boolean("no-suite", "Time their whole processes, even if they are benchmark suites")
      .repeated("filter", "TEXT", "Only cases whose names hold this text; may be repeated")
      .repeated("set", "KEY=VALUE", "As for 'run'; may be repeated")
      .boolean("profile", profile_help)
      .value("label", "TEXT", "A name to find the run by")
      .boolean("quiet,q", "Show no progress");
}

operations::RaceRequest race_request(const Invocation& invocation) {
  operations::RaceRequest request;
  request.revisions = invocation.value("revisions");
  request.build = {invocation.value("build").value_or(""),
                   duration_flag(invocation, "build-timeout").value_or(Seconds::max())};
  request.build.is_watched = !invocation.has("no-watch");
  if (!request.revisions && invocation.has("build"))
    throw InputError("--build is for --revisions; to build once before a race, use --setup");
  for (const char* flag : {"compile", "device", "domains", "hard-inputs"}) {
    if (invocation.has(flag) && !invocation.has("modules"))
      throw InputError(fmt::format("--{} is for --modules", flag));
  }
  if (invocation.has("modules")) {
    refuse_command_flags(invocation, "not for --modules");
    request.modules = module_options(invocation);
  } else if (invocation.operands.size() == 1 && is_campaign_path(invocation.operands[0])) {
    request.campaign = invocation.operands[0];
    refuse_command_flags(invocation, request.campaign + " is a campaign");
  } else {
    request.commands = command_options(invocation);
  }
  apply_interpreter_flag(invocation);
  request.plugin_path = invocation.values("plugin-path");
  request.options.assignments = setting_assignments(invocation);
  request.options.filters = invocation.values("filter");
  request.store = invocation.store_path();
  request.label = validated_label(invocation.text("label"));
  request.command = request.revisions ? invocation.measuring_command_line : invocation.command_line;
  request.resume = invocation.has("resume");
  request.profile = invocation.has("profile");
  return request;
}

}  // namespace decodebench::cli
