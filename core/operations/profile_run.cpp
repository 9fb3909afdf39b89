#include "core/operations/profile_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/base/interrupt.hpp"
#include "core/campaign/secrets.hpp"
#include "core/commands/command_run.hpp"
#include "core/commands/standard_input.hpp"
#include "core/operations/one_call.hpp"
#include "core/profile/profilers.hpp"
#include "core/profile/stacks.hpp"
#include "core/stats/descriptive.hpp"
#include "core/stats/verdict.hpp"
#include "core/suites/frameworks.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::operations {
namespace {

using profile::Profiler;

/// The time for which each variant runs under the profiler.
constexpr Seconds profile_length{2};

/// Returns the indices of the cases to profile: slowdowns first, and then gains, each by size.
std::vector<std::size_t> cases_to_profile(const RunRecord& run) {
  constexpr std::size_t max_cases = 5;
  // The smallest key comes first: whether there is no verdict, whether it is no slowdown, and the
  // negated size.
  std::vector<std::tuple<bool, bool, double, std::size_t>> ranked;
  for (std::size_t index = 0; index < run.cases.size(); ++index) {
    std::optional<std::tuple<bool, bool, double, std::size_t>> best;
    for (const ResultRecord& result : run.cases[index].results) {
      if (result.status != Status::ok) continue;
      const std::optional<stats::Speedup> speedup = stats::judge(run, run.cases[index], result);
      const std::tuple key(!speedup || !speedup->is_change(),
                           !speedup || speedup->verdict != stats::Verdict::slower,
                           speedup ? -std::abs(std::log(speedup->value)) : 0.0, index);
      if (!best || key < *best) best = key;
    }
    if (best) ranked.push_back(*best);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> indices;
  for (const auto& [has_no_verdict, is_no_slowdown, size, index] : ranked) {
    if (indices.size() < max_cases && (indices.empty() || !has_no_verdict))
      indices.push_back(index);
  }
  return indices;
}

bool is_python(const suites::Invocation& invocation) {
  std::string start(128, '\0');
  std::ifstream(invocation.file).getline(start.data(), std::ssize(start));
  return invocation.file.filename().string().starts_with("python") ||
         (start.starts_with("#!") && start.find("python") != std::string::npos);
}

/// Whether all of the command's work is done by one Python program.
bool runs_only_python(const campaign::Command& command) {
  const std::vector<suites::Invocation> all = suites::invocations_in(command);
  return std::ranges::any_of(all, is_python) && all.front().before == all.back().before;
}

/// Profiles a launch. py-spy is slow to notice a shell's children, so it goes inside the shell's
/// line, just before Python.
profile::Recording record(Profiler profiler, const system::Launch& plain) {
  return profile::record_stacks(profiler, [&](const std::vector<std::string>& prefix) {
    system::Launch launch = plain;
    const bool has_shell = launch.argv.size() > 2 && launch.argv.end()[-2] == "-c";
    if (profiler == Profiler::py_spy && has_shell) {
      for (suites::Invocation& invocation : suites::invocations_in(
               {.text = launch.argv.back(), .folder = launch.folder, .env = launch.env})) {
        if (!is_python(invocation)) continue;
        invocation.wrappers = suites::with_arguments(invocation.wrappers, prefix) + " ";
        launch.argv.back() = invocation.line();
        return launch;
      }
    }
    launch.argv.insert(launch.argv.begin(), prefix.begin(), prefix.end());
    return launch;
  });
}

class VariantProfiler {
 public:
  VariantProfiler(const campaign::Plan& plan, const campaign::PlannedCase& item,
                  std::size_t variant, const ResultRecord& result, commands::Setups& setups)
      : plan_(plan),
        case_(item),
        variant_(plan.variants_of(item)[variant]),
        result_(result),
        setups_(setups),
        call_(stats::times_of(result).value().median) {}

  Numbers run() {
    Numbers seconds = variant_.benchmark     ? profile_benchmark(*variant_.benchmark)
                      : plan_.has_commands() ? profile_command()
                                             : profile_plugin();
    if (seconds.empty())
      throw Failure(Status::error, "the profiler caught it doing no work of its own");
    return seconds;
  }

  /// Returns the compiled functions that `run` saw.
  [[nodiscard]] const std::vector<profile::Symbol>& symbols() const { return symbols_; }

 private:
  [[nodiscard]] Seconds timeout() const { return case_.settings.timeout + 30 * profile_length; }

  [[nodiscard]] std::optional<system::LaunchedCommand> prepare(
      const campaign::Command& command) const {
    setups_.activate(command, case_.settings.timeout);
    if (command.prepare.empty()) return std::nullopt;
    return run_step(commands::launch_of(command, command.prepare, case_.settings.timeout),
                    commands::Step::prepare);
  }

  /// Profiles a long run and a brief one, whose difference is the work that the race timed.
  template <class MakeLaunch>
  [[nodiscard]] Numbers profile_repeated_work(Profiler profiler, const MakeLaunch& launch_for) {
    auto [full, symbols] = record(profiler, launch_for(std::max(profile_length, 5 * call_)));
    symbols_ = std::move(symbols);
    // Python's imports vary too much in length to be subtracted.
    std::erase_if(full, [](const auto& stack) {
      return stack.first.find("<frozen importlib") != std::string::npos;
    });
    return profile::share_out(
        profile::without_start(full, record(profiler, launch_for(Seconds(0.001))).stacks), call_);
  }

  [[nodiscard]] Numbers profile_benchmark(const campaign::Benchmark& benchmark) {
    const campaign::Command command = make_command(plan_, case_, variant_);
    const suites::Framework& framework = suites::framework_named(benchmark.framework);
    const system::TemporaryFolder folder;
    const std::optional<system::LaunchedCommand> prepared = prepare(command);
    return profile_repeated_work(
        &framework == &suites::pytest_benchmark ? Profiler::py_spy : Profiler::perf,
        [&](Seconds length) {
          return framework.launch({command, benchmark, length, timeout(), folder.path()});
        });
  }

  [[nodiscard]] Numbers profile_plugin() {
    if (variant_.device.choice.name != "cpu")
      throw Failure(Status::error,
                    "a profiler sees only the CPU, and it runs on " + variant_.device.label());
    if (case_.settings.stage != Stage::run)
      throw Failure(Status::error, "only the stage 'run' can be profiled");
    return profile_repeated_work(
        variant_.info.interpreter.empty() ? Profiler::perf : Profiler::py_spy, [&](Seconds length) {
          const auto calls = static_cast<std::int64_t>(std::clamp(length / call_, 1.0, 1e9));
          return system::Launch{standalone_worker_argv(plan_, case_, variant_, calls),
                                std::filesystem::current_path(), variant_.process_env(), timeout()};
        });
  }

  /// A profiler sees only CPU time, so the rest of a command's time is shown as waiting.
  [[nodiscard]] Numbers profile_command() {
    const campaign::Command command = make_command(plan_, case_, variant_);
    const Profiler profiler = runs_only_python(command) ? Profiler::py_spy : Profiler::perf;
    if (profiler == Profiler::py_spy && call_ < std::chrono::milliseconds(100))
      throw Failure(Status::error,
                    "it ends before py-spy can attach; give it at least 0.1 s of work");
    Numbers counts;
    const Seconds end = steady_now() + profile_length;
    do {
      const std::optional<system::LaunchedCommand> prepared = prepare(command);
      system::Launch launch = commands::launch_of(command, command.text, timeout());
      const commands::StandardInput input(command.stdin_file);
      launch.input = input.descriptor();
      // Starting a profiler is slow, so a short command that needs nothing renewed is repeated
      // under one.
      if (command.prepare.empty() && command.outputs.empty() && launch.input < 0 &&
          profiler == Profiler::perf) {
        const auto runs =
            static_cast<std::int64_t>(std::clamp(profile_length / call_, 1.0, 2000.0));
        launch.argv.insert(launch.argv.begin(),
                           {"sh", "-c", R"(i=$0; while [ $((i -= 1)) -ge 0 ]; do "$@"; done)",
                            std::to_string(runs)});
      }
      profile::Recording recording = record(profiler, launch);
      for (const auto& [stack, count] : recording.stacks) counts[stack] += count;
      symbols_ = std::move(recording.symbols);
    } while (steady_now() < end);

    std::vector<double> cpu_times;
    cpu_times.reserve(result_.samples.size());
    for (const Sample& sample : result_.samples)
      cpu_times.push_back(sample.timing.metric("cpu_s").value_or(call_.count()));
    const Seconds busy = std::min(Seconds(stats::median(cpu_times)), call_);
    Numbers seconds = profile::share_out(counts, busy);
    if (call_ - busy > call_ / 100) seconds["[waiting]"] = (call_ - busy).count();
    return seconds;
  }

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  const campaign::PlannedVariant& variant_;
  const ResultRecord& result_;
  commands::Setups& setups_;
  Seconds call_;
  std::vector<profile::Symbol> symbols_;
};

void profile_case(const campaign::Plan& plan, const campaign::PlannedCase& item, CaseRecord& record,
                  commands::Setups& setups) {
  std::vector<std::vector<profile::Symbol>> symbols(record.results.size());
  for (std::size_t variant = 0; variant < record.results.size(); ++variant) {
    ResultRecord& result = record.results[variant];
    if (result.status != Status::ok || !result.profile.empty()) continue;
    std::erase_if(result.remarks,
                  [](const std::string& remark) { return remark.starts_with(no_profile_remark); });
    try {
      VariantProfiler profiler(plan, item, variant, result, setups);
      result.profile = profiler.run();
      symbols[variant] = profiler.symbols();
    } catch (const Failure& failure) {
      result.remarks.push_back(std::string(no_profile_remark) +
                               campaign::hide_in_output(plan.with_path_aliases(failure.message),
                                                        plan.variants_of(item)[variant].env));
    }
  }
  for (std::size_t variant = 0; variant < record.results.size(); ++variant) {
    if (profile::have_same_code(symbols[plan.baseline], symbols[variant]))
      record.results[variant].remarks.emplace_back(same_code_remark);
  }
}

}  // namespace

void profile_run(const campaign::Plan& plan, std::int64_t run, store::Store& store,
                 Progress& progress) try {
  RunRecord stored = store.load_run(run, store::Store::Detail::thumbnails);
  commands::Setups setups;
  for (const std::size_t index : cases_to_profile(stored)) {
    progress.info("Profiling " + plan.cases.at(index).name);
    profile_case(plan, plan.cases[index], stored.cases[index], setups);
    store.save_case(run, stored.cases[index]);
  }
} catch (const Interrupted&) {
  progress.notice("The profiling was interrupted. The verdict stands.");
}

}  // namespace decodebench::operations
