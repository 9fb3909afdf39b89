#include "reports/views/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace decodebench::reports {
namespace {

using stats::Speedup;

/// The workload that `decodebench.race` runs.
constexpr std::string_view python_workload = "functions";
/// Nobody is advised to measure for more than this many times as long.
constexpr double max_factor = 30;
/// Measuring for this many times as long halves an interval.
constexpr double halving_factor = 4;

double half_width_percent(const Speedup& speedup) {
  const stats::Interval interval = speedup.interval.value();
  return 100 * (std::sqrt(interval.high / interval.low) - 1);
}

/// Predicts how many times as long a race must be for a verdict, if that is within reason.
std::optional<double> factor_for_verdict(const Speedup& speedup) {
  const std::optional<std::int64_t> needed = stats::replicates_for_verdict(speedup);
  if (!needed) return std::nullopt;
  const double factor =
      static_cast<double>(*needed) / static_cast<double>(speedup.estimate.replicates);
  return factor <= max_factor ? std::optional(std::max(2.0, std::ceil(factor))) : std::nullopt;
}

/// Spells a setting as the user would type it.
std::string spelled(Interface interface, const std::string& key, const std::string& value) {
  if (interface == Interface::python)
    return key + "=" + (parse_real(value) ? value : '"' + value + '"');
  const Texts race_flags{
      {"time_budget", "--time"}, {"iterations", "--runs"}, {"measure.metric", "--metric"}};
  if (interface == Interface::race && race_flags.contains(key))
    return race_flags.at(key) + " " + value;
  return fmt::format("--set {}={}", key, value);
}

std::string spelled(Interface interface, const Texts& settings) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : settings) parts.push_back(spelled(interface, key, value));
  return join(parts, interface == Interface::python ? ", " : " ");
}

/// Rounds a time up, and writes it as a flag takes it.
std::string budget_text(Seconds time) {
  const double seconds = std::max(time.count(), 1.0);
  if (seconds > 90) return fmt::format("{:.0f}min", std::ceil(seconds / 60));
  return fmt::format("{:.0f}s", seconds > 10 ? 10 * std::ceil(seconds / 10) : std::ceil(seconds));
}

/// Returns the settings that make a case's race `factor` times as long.
std::string longer_race(const analysis::ResultSummary& result, const CaseRecord& item,
                        Interface interface, double factor) {
  const Seconds spent = result.record.samples.back().started;
  const auto iterations = find_value<std::int64_t>(item.settings, "iterations");
  const bool has_replicates = item.settings.contains("replicates");
  if (iterations && !has_replicates && interface == Interface::race) {
    return fmt::format("--time {} in place of --runs",
                       budget_text(std::max(factor * spent, Seconds(10))));
  }
  const auto scaled = [&](std::int64_t count) {
    return fmt::format("{:.0f}", std::ceil(factor * static_cast<double>(count)));
  };
  Texts settings;
  if (iterations) {
    settings["iterations"] = scaled(*iterations);
  } else {
    const Seconds budget(find_value<double>(item.settings, "time_budget").value_or(0));
    settings["time_budget"] = budget_text(factor * std::max(spent, budget));
  }
  // A fixed number of samples comes from a fixed number of processes, which limits the interval.
  if (iterations || has_replicates) settings["replicates"] = scaled(result.replicates);
  if (item.stopped_by == Stop::precision) {
    settings["precision_percent"] =
        fmt::format("{:.2g}", half_width_percent(result.speedup.value()) / std::sqrt(factor));
  }
  return spelled(interface, settings);
}

Remedy remedy_for_few_samples(const CaseRecord& item, Interface interface) {
  Texts settings;
  if (find_value<std::int64_t>(item.settings, "iterations").value_or(10) < 10)
    settings["iterations"] = "10";
  if (item.settings.contains("replicates")) settings["replicates"] = "5";
  // Otherwise the race was cut short, and the summary says how to finish it.
  if (settings.empty() || !item.is_finished()) return {};
  return {fmt::format("For a verdict, use {}.", spelled(interface, settings))};
}

Remedy remedy_for_noise(const analysis::ResultSummary& result, const CaseRecord& item,
                        Interface interface) {
  if (const std::optional<double> factor = factor_for_verdict(result.speedup.value())) {
    return {fmt::format("Measuring for about {} times as long should settle it: use {}.", *factor,
                        longer_race(result, item, interface, *factor)),
            *factor};
  }
  return {fmt::format("To halve the interval, use {}. 'decodebench doctor' says what disturbs this "
                      "machine.",
                      longer_race(result, item, interface, halving_factor)),
          halving_factor};
}

}  // namespace

Doubt doubt_about(const Speedup& speedup) {
  const stats::Estimate& estimate = speedup.estimate;
  const double threshold = speedup.criteria.threshold_percent;
  if (!speedup.criteria.same_machine) return Doubt::other_machine;
  if (estimate.replicates < stats::min_replicates || !speedup.interval) return Doubt::few_samples;
  if (estimate.drift > 0) return Doubt::drift;
  if (estimate.core_wait > 2 * estimate.standard_error && 100 * estimate.core_wait > threshold / 2)
    return Doubt::busy_machine;
  // A wide interval is blamed on noise even if its middle happens to lie on the threshold.
  const double narrow = factor_for_verdict(speedup) ? threshold / 2 : threshold;
  return half_width_percent(speedup) <= narrow ? Doubt::near_threshold : Doubt::noise;
}

std::string doubt_text(const Speedup& speedup) {
  switch (doubt_about(speedup)) {
    case Doubt::other_machine: return "the runs were made on different machines";
    case Doubt::few_samples: return "there are too few samples to be sure";
    case Doubt::drift: return "times from separate runs vary too much to be sure";
    case Doubt::busy_machine: return "the machine was too busy to be sure";
    case Doubt::near_threshold:
      return fmt::format("the change is too near the {}% threshold to call",
                         speedup.criteria.threshold_percent);
    case Doubt::noise: break;
  }
  return "the times vary too much to be sure";
}

Interface interface_of(const analysis::Summary& summary) {
  if (!summary.cases.empty() && summary.cases.front().record.workload == python_workload)
    return Interface::python;
  const std::string& command = summary.run.command;
  return command.starts_with("decodebench race") || command.starts_with("decodebench bisect")
             ? Interface::race
             : Interface::run;
}

Remedy remedy_for(const analysis::ResultSummary& result, const CaseRecord& item,
                  Interface interface) {
  const Speedup& speedup = result.speedup.value();
  switch (doubt_about(speedup)) {
    case Doubt::other_machine:
    case Doubt::drift: return {};
    case Doubt::few_samples: return remedy_for_few_samples(item, interface);
    case Doubt::busy_machine:
      return {fmt::format("Try again when the machine is quiet, or judge the CPU time with {}.",
                          spelled(interface, "measure.metric", "cpu"))};
    case Doubt::near_threshold: {
      const stats::Interval interval = speedup.interval.value();
      const double bound = std::ceil(100 * (std::max(interval.high, 1 / interval.low) - 1));
      return {fmt::format("If only a change of more than {}% matters, use {}.", bound,
                          spelled(interface, "threshold_percent", fmt::format("{}", bound))),
              bound};
    }
    case Doubt::noise: break;
  }
  return remedy_for_noise(result, item, interface);
}

std::string unpaired_remedy(const Speedup& speedup) {
  if (doubt_about(speedup) == Doubt::few_samples)
    return fmt::format("A verdict needs at least {} repetitions on each side.",
                       stats::min_replicates);
  return "To settle it, time both sides in one run, as 'decodebench race' does.";
}

}  // namespace decodebench::reports
