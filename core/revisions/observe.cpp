#include "core/revisions/observe.hpp"

#include "core/base/error.hpp"
#include "core/base/locations.hpp"
#include "core/commands/command_run.hpp"
#include "core/suites/frameworks.hpp"
#include "core/workers/debug_command.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;

/// Traces a launch. Python is told to write no bytecode, which could land in the user's checkout.
system::Launch traced_without_bytecode(const system::FileTrace& trace, system::Launch launch) {
  launch.env["PYTHONDONTWRITEBYTECODE"] = "1";
  return trace.traced(std::move(launch));
}

/// Runs a command once. Returns the hash of its answer, or "" if the answer is not checked.
std::string watch_command(const system::FileTrace& trace, const campaign::Command& command,
                          Seconds timeout) {
  const auto launch_of = [&](const std::string& line) {
    return traced_without_bytecode(trace, commands::launch_of(command, line, timeout));
  };
  std::vector<fs::path> new_files;
  for (const std::string& name : command.outputs) {
    if (!fs::exists(fs::symlink_status(command.folder / name)))
      new_files.push_back(command.folder / name);
  }
  std::optional<system::LaunchedCommand> setup;
  if (!command.setup.empty())
    setup = commands::run_step(launch_of(command.setup), commands::Step::setup);
  std::optional<commands::CommandRun> run;
  while (!run) {
    std::optional<system::LaunchedCommand> prepared;
    if (!command.prepare.empty())
      prepared = commands::run_step(launch_of(command.prepare), commands::Step::prepare);
    system::Launch launch = launch_of(command.text);
    launch.mode = system::Launch::Mode::sweep;
    run = commands::run_command(command, launch);
  }
  std::error_code ignored;
  for (const fs::path& file : new_files) fs::remove(file, ignored);
  return run->answer.is_checked() ? run->answer.hash() : "";
}

/// Returns the command, or one that runs each benchmark briefly if it is a suite. A failing
/// benchmark is left for the race to report.
campaign::Command shortened_if_suite(campaign::Command command,
                                     const campaign::Settings& settings) {
  commands::Setups setups;
  const std::optional<suites::ListedSuite> listed = suites::list_suite(command, settings, setups);
  if (!listed || (std::ranges::none_of(listed->listing.broken, &suites::BrokenPart::is_reported) &&
                  listed->listing.benchmarks.empty()))
    return command;
  command.text = listed->framework->rehearsal(listed->suite);
  command.compares_output = false;
  command.ignores_failure = true;
  return command;
}

void watch_plugin(const system::FileTrace& trace, const campaign::Plan& plan,
                  const campaign::PlannedCase& item, const campaign::PlannedVariant& variant) {
  system::Launch launch{workers::debug_arguments(plan, item, variant, {}), fs::current_path(),
                        variant.process_env(),
                        std::max<Seconds>(item.settings.timeout, std::chrono::minutes(2))};
  launch.argv.insert(launch.argv.begin(), {installed_program(), "debug"});
  commands::run_step(traced_without_bytecode(trace, launch), commands::Step::call);
}

/// Removes the files that both revisions share on purpose: the campaign's data, and decodebench.
void remove_shared_files(const campaign::Plan& plan, system::FileUse& use) {
  std::vector<fs::path> shared{installed_program(), installed_prefix() / "lib/decodebench"};
  for (const campaign::PlannedCase& item : plan.cases) {
    for (const auto& [path, stamp] : item.files) shared.emplace_back(path);
    for (const campaign::PlannedVariant& variant : plan.variants_of(item)) {
      for (const ParameterInfo& option : variant.info.options) {
        if (option.type == DCB_TYPE_PATH && variant.options.given.contains(option.name))
          shared.emplace_back(to_text(variant.options.values.at(option.name)));
      }
    }
  }
  for (const fs::path& location : shared) {
    std::error_code ignored;
    const fs::path real = fs::weakly_canonical(location, ignored);
    for (Paths* paths : {&use.read, &use.touched})
      std::erase_if(*paths,
                    [&](const std::string& path) { return campaign::is_within(path, real); });
  }
}

}  // namespace

Observation observe(const Side& side, const std::vector<std::size_t>& variants) {
  const campaign::Plan& plan = side.plan;
  const system::FileTrace trace;
  Observation seen;
  const auto watch = [&](std::size_t case_index, std::size_t variant_index) {
    const campaign::PlannedCase& item = plan.cases[case_index];
    const campaign::PlannedVariant variant = side.variant(case_index, variant_index);
    try {
      if (variant.planning_failure) throw Failure(*variant.planning_failure);
      if (!plan.has_commands()) return watch_plugin(trace, plan, item, variant);
      seen.answers[{case_index, variant_index}] =
          watch_command(trace, shortened_if_suite(make_command(plan, item, variant), item.settings),
                        item.settings.timeout);
    } catch (const Failure& failure) {
      seen.has_failure = true;
      // A command that fails only in its first run must not pass, so it gets an answer that matches
      // no hash. A timeout is excused, since tracing slows the run.
      if (failure.status != Status::timeout && !variant.planning_failure)
        seen.answers[{case_index, variant_index}] = "failed";
    }
  };
  seen.period = period_of([&] {
    for (std::size_t case_index = 0; case_index < plan.cases.size(); ++case_index) {
      if (plan.cases[case_index].settings.skip) continue;
      for (const std::size_t variant_index : variants) watch(case_index, variant_index);
      if (!plan.has_commands()) break;
    }
  });
  seen.use = trace.use();
  if (seen.has_failure && seen.use.conflicts_with_tracer) {
    throw InputError(
        "--revisions watches which files a run uses, and this one fails when it is watched, as "
        "sudo and debuggers do. If you are sure that each revision uses only its own files, add "
        "--no-watch");
  }
  if (!plan.has_commands()) remove_shared_files(plan, seen.use);
  return seen;
}

}  // namespace decodebench::revisions
