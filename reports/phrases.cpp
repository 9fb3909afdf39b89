#include "reports/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/machines.hpp"

namespace decodebench::reports {
namespace {

using stats::Verdict;

std::vector<std::string> remarks_of(const CaseSummary& item) {
  std::vector<std::string> remarks = item.record.remarks;
  const auto setting = [&](const char* name) {
    return find_value<std::string>(item.record.settings, name).value_or("");
  };
  if (setting("inputs") == "repeat") {
    remarks.emplace_back("Every call had the same input, so a cache of answers would count.");
  }
  if (setting("cache") == "cold") remarks.emplace_back("The cache was flushed before each call.");
  if (!setting("stage").empty() && setting("stage") != "run") {
    remarks.push_back(fmt::format("Times are of the {} stage.", setting("stage")));
  }
  for (const ResultSummary& result : item.results) {
    const ResultRecord& record = result.record;
    if (!result.times || record.samples.empty() || item.record.stopped_by == Stop::imported)
      continue;
    if (result.approximate) {
      remarks.emplace_back("A figure in dB is the PSNR against the answer without approximation.");
    }
    if (const std::int64_t calls = record.samples.front().calls; calls > 1) {
      const std::int64_t ring = find_value<std::int64_t>(item.record.settings, "measure.input_ring")
                                    .value_or(record.input_ring.value_or(1));
      remarks.push_back(
          ring == 1
              ? "Short calls were timed in groups, each on one input."
              : fmt::format("Short calls were timed in groups, over a ring of up to {} inputs.",
                            ring));
    }
  }
  return remarks;
}

/// Each once, with the cases that it is about unless that is all of them.
std::vector<std::string> case_remarks(const Summary& summary) {
  std::vector<std::pair<std::string, std::vector<std::string>>> remarks;
  std::size_t measured = 0;
  for (const CaseSummary& item : summary.cases) {
    if (item.record.stopped_by == Stop::skipped) continue;
    ++measured;
    for (const std::string& remark : remarks_of(item)) {
      auto held = std::ranges::find(remarks, remark, &decltype(remarks)::value_type::first);
      if (held == remarks.end()) held = remarks.insert(held, {remark, {}});
      if (held->second.empty() || held->second.back() != item.record.name) {
        held->second.push_back(item.record.name);
      }
    }
  }
  std::vector<std::string> notes;
  for (const auto& [remark, cases] : remarks) {
    const std::string which = cases.size() > 3 ? count_of(cases.size(), "case") : join(cases, "; ");
    notes.push_back(cases.size() == measured ? remark : fmt::format("{}: {}", which, remark));
  }
  return notes;
}

/// Empty if nothing was measured, or nothing is known.
std::string provenance(const Summary& summary) {
  const RunRecord& run = summary.run;
  if (summary.cases.empty()) return "";
  const Machine& machine = summary.cases.front().record.machine;
  const std::string revision =
      run.revision.empty() ? "" : ", at revision " + revision_text(run.revision);
  if (!run.measured_here()) {
    return machine == Machine{} && revision.empty()
               ? ""
               : fmt::format("Measured on {}{}.", machine_text(machine), revision);
  }
  std::vector<std::string> devices;
  std::set<std::string> hosts;
  for (const CaseSummary& item : summary.cases) {
    if (item.record.stopped_by == Stop::skipped) continue;
    hosts.insert(item.record.machine.host);
    for (const ResultSummary& result : item.results) {
      Texts identity = result.record.device_identity;
      const std::string device = result.record.device + " (" + identity["name"] + ")";
      if (std::ranges::count(devices, device) == 0) devices.push_back(device);
    }
  }
  if (devices.empty()) return "";
  return fmt::format("Measured on {}, {}{}, with seed {}.", hosts_text(hosts),
                     join(devices, " and "), revision, run.measured().seed);
}

}  // namespace

std::string time_text(const std::optional<Seconds>& time) { return time ? format_time(*time) : ""; }

std::string bytes_text(const std::optional<std::int64_t>& bytes) {
  return bytes ? format_bytes(*bytes) : "";
}

std::string figure_text(double figure) {
  return figure >= 99.5 ? fmt::format("{:.0f}", figure) : fmt::format("{:#.3g}", figure);
}

std::string rate_text(const std::optional<double>& flop_per_s) {
  return flop_per_s ? figure_text(*flop_per_s / 1e9) : "";
}

std::string revision_text(const std::string& revision) {
  const bool dirty = revision.ends_with("-dirty");
  const std::string commit = revision.substr(0, revision.size() - (dirty ? 6 : 0));
  const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return (is_hash ? commit.substr(0, 12) : commit) + (dirty ? "-dirty" : "");
}

std::string machine_text(const Machine& machine) {
  std::vector<std::string> parts;
  if (!machine.cpu.empty()) parts.push_back(machine.cpu);
  if (machine.cores > 0) parts.push_back(count_of(static_cast<std::size_t>(machine.cores), "core"));
  return (machine.host.empty() ? "an unnamed machine" : machine.host) +
         (parts.empty() ? "" : " (" + join(parts, ", ") + ")");
}

std::string run_text(const RunRecord& run) {
  return fmt::format("run {}{}, {} UTC", run.id, run.label.empty() ? "" : ", " + run.label,
                     readable_time(run.started_at));
}

std::string missing_shards_text(const Sharding& sharding) {
  const std::vector<std::int64_t> missing = sharding.missing();
  return fmt::format("Shard{} {} of {} {} missing or unfinished.", missing.size() > 1 ? "s" : "",
                     as_ranges(missing), sharding.count, missing.size() > 1 ? "are" : "is");
}

std::vector<std::string> cautions(const RunRecord& run) {
  std::vector<std::string> all;
  if (run.is_shard()) {
    all.push_back(fmt::format("This is shard {} of {}; 'merge' joins it to the others.",
                              run.measured().sharding->parts.begin()->first,
                              run.measured().sharding->count));
  }
  if (run.measured().sharding && !run.is_shard()) {
    if (!run.is_complete())
      all.push_back("This run is not whole. " + missing_shards_text(*run.measured().sharding));
  } else if (!run.is_complete() && run.measured_here()) {
    all.push_back(fmt::format(
        "This run {}, and is not whole. 'run --resume' finishes it.",
        run.state == RunState::running ? "is still going or was killed" : "was interrupted"));
  }
  if (!run.measured_here()) {
    all.push_back(
        fmt::format("Imported from {}: the times are unpaired, and decodebench checked no output.",
                    run.as_import()->format));
    all.insert(all.end(), run.remarks.begin(), run.remarks.end());
  }
  return all;
}

std::string answer(const Overall& overall, const RunRecord& run) {
  if (overall.failures > 0) {
    return fmt::format("{} failed on {} of {}, so it has no overall speedup.", overall.variant,
                       overall.failures, count_of(overall.cases, "case"));
  }
  if (!overall.speedup) return overall.variant + " has no case that can be compared.";
  const Speedup& speedup = *overall.speedup;
  constexpr std::array<std::string_view, 4> relation{"faster than", "slower than", "the same as",
                                                     "inconclusive against"};
  std::string text = fmt::format("{} is {} {}: {}", overall.variant,
                                 relation.at(static_cast<std::size_t>(speedup.verdict)),
                                 overall.baseline, ratio_text(speedup.value));
  if (speedup.interval) text += " " + interval_text(speedup);
  if (speedup.is_change() || !run.measured_here())
    text += ", " + change_text(speedup.improvement_percent());
  if (overall.cases > 1) {
    text +=
        fmt::format(", over {}{} cases", overall.compared,
                    overall.compared < overall.cases ? fmt::format(" of {}", overall.cases) : "");
  }
  text += ".";
  if (overall.slower > 0 && speedup.verdict != Verdict::slower) {
    text += fmt::format(" It is slower on {}.", count_of(overall.slower, "case"));
  }
  if (overall.coarser > 0) {
    text += fmt::format(" Its output is coarser on {}.", count_of(overall.coarser, "case"));
  }
  return text;
}

std::string target_text(const Overall& overall, const RunRecord& run) {
  if (!run.target) return "";
  const std::optional<double>& high = run.target->high_percent;
  return fmt::format(
      "Target of {}{}% less time: {}.", run.target->low_percent,
      high ? fmt::format(" to {}", *high) : "",
      overall.target_met.value_or(false) ? "met" : "not met, because " + overall.target_reason);
}

std::string weighted_text(const Overall& overall, const Summary& summary) {
  if (!summary.is_weighted() || !overall.speedup) return "";
  return fmt::format("Weighted total: {}, against {}.", format_time(overall.weighted_time),
                     format_time(overall.baseline_weighted_time));
}

std::string output_text(const ResultSummary& result, const RunRecord& run) {
  if (!run.measured_here() && result.record.status == Status::ok) return "unchecked";
  const std::optional<Accuracy>& accuracy = result.record.accuracy;
  if (!result.approximate || !accuracy) return std::string(name_of(result.record.status));
  return accuracy->psnr_db ? fmt::format("ok, {:.1f} dB", *accuracy->psnr_db) : "ok, inexact";
}

std::string verdict_text(const ResultSummary& result, const RunRecord& run) {
  if (!result.speedup) return "";
  return verdict_text(*result.speedup, run.measured_here()) +
         (result.coarser ? ", but coarser" : "");
}

std::vector<std::string> result_notes(const ResultSummary& result) {
  std::vector<std::string> notes;
  if (result.speedup && !reason_text(*result.speedup).empty())
    notes.push_back(reason_text(*result.speedup));
  if (result.throttled_samples > 0) {
    notes.push_back(fmt::format("the device was throttled in {} of {} samples",
                                result.throttled_samples, result.record.samples.size()));
  }
  notes.insert(notes.end(), result.record.remarks.begin(), result.record.remarks.end());
  return notes;
}

std::vector<std::string> closing_notes(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::vector<std::string> notes = case_remarks(summary);
  if (run.measured_here()) notes.insert(notes.end(), run.remarks.begin(), run.remarks.end());
  const bool has_interval = std::ranges::any_of(summary.cases, [](const CaseSummary& item) {
    return std::ranges::any_of(item.results, [](const ResultSummary& result) {
      return result.speedup && result.speedup->interval;
    });
  });
  if (has_interval && !run.measured_here()) {
    notes.push_back(fmt::format(
        "The intervals allow {:.0f}% for drift, since the two sides were not measured in turn.",
        100 * stats::usual_time_drift));
  } else if (has_interval && run.planned_comparisons > 1) {
    notes.push_back(
        fmt::format("The intervals of all {} comparisons hold together 95% of the time.",
                    run.planned_comparisons));
  }
  if (std::string where = provenance(summary); !where.empty()) notes.push_back(std::move(where));
  return notes;
}

std::string repeating_command(const RunRecord& run) {
  if (!run.measured_here()) return run.command;
  return run.command + (run.command.find("seed=") == std::string::npos
                            ? fmt::format(" --set seed={}", run.measured().seed)
                            : "");
}

}  // namespace decodebench::reports
