#include "core/operations/profile_run.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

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
constexpr Seconds brief_length{0.001};
/// Fewer samples than this could be chance differences between two runs.
constexpr double min_samples = 200;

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
    if (seconds.empty()) throw Failure(Status::error, "its work is too brief for the profiler");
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

  /// Profiles one run, and notes the functions that it saw.
  Numbers record_counts(Profiler profiler, const system::Launch& launch) {
    profile::Recording recording = record(profiler, launch);
    symbols_ = std::move(recording.symbols);
    return std::move(recording.stacks);
  }

  /// Profiles a brief run and a long one, whose difference is the work that the race timed. Returns
  /// nothing if the two did about as much.
  template <class MakeLaunch>
  Numbers count_extra_work(Profiler profiler, const MakeLaunch& launch_for) {
    const Numbers brief = record_counts(profiler, launch_for(brief_length));
    Numbers full = record_counts(profiler, launch_for(std::max(profile_length, 5 * call_)));
    // Python's imports vary too much in length to be subtracted.
    std::erase_if(full, [](const auto& stack) {
      return stack.first.find("<frozen importlib") != std::string::npos;
    });
    const Numbers extra = profile::without_start(full, brief);
    return profile::total_of(extra) < min_samples ? Numbers{} : extra;
  }

  /// Profiles runs until they have given enough samples inside the framework's runner, and counts
  /// those.
  Numbers count_within_runner(Profiler profiler, const system::Launch& launch,
                              const suites::Framework& framework) {
    const RE2 runner(framework.runner_pattern, RE2::Latin1);
    Numbers counts;
    for (const Seconds end = steady_now() + 3 * profile_length;
         steady_now() < end && profile::total_of(counts) < 4 * min_samples;) {
      for (const auto& [stack, count] : record_counts(profiler, launch)) {
        if (RE2::PartialMatch(stack, runner)) counts[stack] += count;
      }
    }
    return counts;
  }

  /// Throws if the benchmark stops its clock for most of its work, which would then take the blame.
  void require_mostly_timed(const suites::Framework& framework, suites::TimedRun run) const {
    const auto time_run = [&](Seconds length) {
      const system::TemporaryFolder folder;
      run.length = length;
      run.folder = folder.path();
      const Seconds began = steady_now();
      const std::vector<suites::Reading> readings =
          framework.read(run, suites::capture(framework.launch(run)));
      return std::pair(steady_now() - began, readings);
    };
    const Seconds length = std::max(profile_length / 8, 2 * call_);
    const Seconds start = time_run(brief_length).first;
    const auto [taken, readings] = time_run(length);
    // A framework's search for the number of iterations takes up to twice the length.
    const bool overruns = taken - 1.5 * start > 6 * length * static_cast<double>(readings.size());
    if (overruns ||
        (!readings.empty() && readings.front().timed_total.value_or(length) < length / 4))
      throw Failure(Status::error,
                    "most of its work is set-up that it does not time, and a profiler cannot tell "
                    "that from the rest");
  }

  [[nodiscard]] Numbers profile_benchmark(const campaign::Benchmark& benchmark) {
    const campaign::Command command = make_command(plan_, case_, variant_);
    const suites::Framework& framework = suites::framework_named(benchmark.framework);
    const system::TemporaryFolder folder;
    const std::optional<system::LaunchedCommand> prepared = prepare(command);
    const auto launch_for = [&](Seconds length) {
      return framework.launch({command, benchmark, length, timeout(), folder.path()});
    };
    if (&framework == &suites::pytest_benchmark)
      return profile::share_out(
          count_within_runner(Profiler::py_spy, launch_for(profile_length), framework), call_);
    require_mostly_timed(framework, {command, benchmark, {}, timeout(), {}});
    // The difference of two runs includes the benchmark's other threads, but is empty if it fixes
    // its own number of iterations.
    const Numbers extra = count_extra_work(Profiler::perf, launch_for);
    return profile::share_out(
        extra.empty() ? count_within_runner(Profiler::perf, launch_for(profile_length), framework)
                      : extra,
        call_);
  }

  [[nodiscard]] Numbers profile_plugin() {
    if (variant_.device.choice.name != "cpu")
      throw Failure(Status::error,
                    "a profiler sees only the CPU, and it runs on " + variant_.device.label());
    if (case_.settings.stage != Stage::run)
      throw Failure(Status::error, "only the stage 'run' can be profiled");
    const Numbers extra = count_extra_work(
        variant_.info.interpreter.empty() ? Profiler::perf : Profiler::py_spy, [&](Seconds length) {
          const auto calls = static_cast<std::int64_t>(std::clamp(length / call_, 1.0, 1e9));
          return system::Launch{standalone_worker_argv(plan_, case_, variant_, calls),
                                std::filesystem::current_path(), variant_.process_env(), timeout()};
        });
    return profile::share_out(extra, call_);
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
      for (const auto& [stack, count] : record_counts(profiler, launch)) counts[stack] += count;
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
