#include "reports/views/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"

namespace decodebench::reports {

using stats::Verdict;

namespace {

/// Returns a phrase such as "faster than old: 2.36x [2.31, 2.40]".
std::string relation_text(const Speedup& speedup, const std::string& baseline) {
  constexpr std::array<std::string_view, 4> relation{"faster than", "slower than", "the same as",
                                                     "inconclusive against"};
  return fmt::format("{} {}: {}{}", relation.at(static_cast<std::size_t>(speedup.verdict)),
                     baseline, ratio_text(speedup.value),
                     speedup.interval ? " " + interval_text(speedup) : "");
}

}  // namespace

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

std::vector<std::string> cautions(const analysis::Summary& summary) {
  const RunRecord& run = summary.run;
  std::vector lines(summary.device_cautions.begin(), summary.device_cautions.end());
  if (std::ranges::any_of(summary.cases,
                          [](const CaseSummary& item) { return item.record.is_benchmark(); }))
    lines.emplace_back("The times are the suite's own, and its answers were not checked.");
  if (run.is_shard()) {
    lines.push_back(fmt::format("This is shard {} of {}; 'merge' joins it to the others.",
                                run.measured().sharding->parts.begin()->first,
                                run.measured().sharding->count));
  }
  if (run.measured().sharding && !run.is_shard()) {
    if (!run.is_complete())
      lines.push_back("This run is not whole. " + missing_shards_text(*run.measured().sharding));
  } else if (!run.is_complete() && run.is_measured()) {
    lines.push_back(fmt::format(
        "This run {}, and is not whole. '{} --resume' finishes it.",
        run.state == RunState::running ? "is still going or was killed" : "was interrupted",
        run.command.starts_with("decodebench race") ? "race" : "run"));
  }
  if (!run.is_measured()) {
    lines.push_back(
        fmt::format("Imported from {}: the times are unpaired, and decodebench checked no output.",
                    run.as_import()->format));
    lines.insert(lines.end(), run.remarks.begin(), run.remarks.end());
  }
  return lines;
}

std::string conclusion_text(const Overall& overall, const RunRecord& run) {
  if (overall.failures > 0) {
    return fmt::format("{} failed on {} of {}, so it has no overall speedup.", overall.variant,
                       overall.failures, count_of(overall.cases, "case"));
  }
  if (!overall.speedup) return overall.variant + " has no case that can be compared.";
  const Speedup& speedup = *overall.speedup;
  std::string text = overall.variant + " is " + relation_text(speedup, overall.baseline);
  if (speedup.is_change() || !run.is_measured())
    text += ", " + format_time_change(speedup.improvement_percent());
  if (overall.cases > 1) {
    text +=
        fmt::format(", over {}{} cases", overall.compared,
                    overall.compared < overall.cases ? fmt::format(" of {}", overall.cases) : "");
  }
  text += "." + stall_sentence(speedup);
  if (overall.conflicting_total) {
    text += fmt::format(" That is the mean of the speedups, but the cases together take {}.",
                        format_time_change(stats::improvement_percent(*overall.conflicting_total)));
  }
  if (overall.slower > 0 && speedup.verdict != Verdict::slower) {
    text += fmt::format(" It is slower on {}.", count_of(overall.slower, "case"));
  }
  if (overall.coarser > 0) {
    text += fmt::format(" Its output is coarser on {}.", count_of(overall.coarser, "case"));
  }
  return text;
}

std::string headline_text(const Overall& overall, const Summary& summary) {
  const CaseSummary& first = summary.cases.front();
  const bool has_second =
      !first.second_baseline.empty() && first.second_baseline != overall.variant;
  std::string text;
  if (first.record.workload == modules_workload && overall.cases > 1 && overall.share_faster()) {
    text = fmt::format("{} is right on {} of {}, and right and faster than {} on {} ({:.0f}%).",
                       overall.variant, overall.right,
                       count_of(overall.cases - overall.declined, "problem"), overall.baseline,
                       overall.faster, 100 * *overall.share_faster());
    if (overall.declined > 0)
      text += fmt::format(" {} could not be raced.", count_of(overall.declined, "other problem"));
  } else {
    text = conclusion_text(overall, summary.run);
  }
  if (has_second && overall.cases > 1) {
    text += fmt::format(" It is faster than {} on {}.", first.second_baseline,
                        overall.faster_than_second);
  } else if (const ResultSummary* result = first.result_of(overall.variant);
             has_second && result->second_speedup) {
    text +=
        fmt::format(" It is {}.", relation_text(*result->second_speedup, first.second_baseline));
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

std::vector<std::string> slicing_notes(const Summary& summary) {
  const auto is_sliced = [](const CaseSummary& item) {
    return std::ranges::any_of(item.results, &ResultSummary::sliced_samples);
  };
  std::vector<std::string> lines;
  if (const std::size_t count = std::ranges::count_if(summary.cases, is_sliced); count > 0) {
    lines.push_back(
        fmt::format("The calls took turns in slices{}.",
                    count == summary.cases.size()
                        ? ""
                        : fmt::format(" on {} of {} cases", count, summary.cases.size())));
  }
  for (const CaseSummary& item : summary.cases) {
    for (const std::string& remark : item.record.remarks) {
      if (remark.starts_with(whole_calls_remark) && std::ranges::count(lines, remark) == 0)
        lines.push_back(remark);
    }
  }
  return lines;
}

std::string worst_psnr_text(const Summary& summary, const std::string& variant) {
  std::optional<double> worst;
  for (const CaseSummary& item : summary.cases) {
    const ResultSummary* result = item.result_of(variant);
    if (result == nullptr || !result->record.thumbnails) continue;
    if (const auto psnr = result->record.accuracy.value_or(Accuracy{}).psnr_db)
      worst = std::min(*psnr, worst.value_or(*psnr));
  }
  return worst && std::isfinite(*worst) ? fmt::format("{:.1f} dB", *worst) : "";
}

std::string output_text(const ResultSummary& result, const CaseSummary& item,
                        const RunRecord& run) {
  if ((!run.is_measured() || item.record.is_benchmark()) && result.record.status == Status::ok)
    return "unchecked";
  const std::optional<Accuracy>& accuracy = result.record.accuracy;
  if (!result.approximate || !accuracy) return std::string(name_of(result.record.status));
  return accuracy->psnr_db ? fmt::format("ok, {:.1f} dB", *accuracy->psnr_db) : "ok, inexact";
}

std::vector<std::string> result_notes(const ResultSummary& result, const CaseSummary& item) {
  std::vector<std::string> notes;
  if (result.second_speedup)
    notes.push_back(relation_text(*result.second_speedup, item.second_baseline));
  if (result.speedup && result.speedup->verdict == Verdict::inconclusive)
    notes.push_back(inconclusive_reason(*result.speedup));
  if (result.speedup && result.speedup->estimate.overruled_median)
    notes.push_back(stall_note(*result.speedup));
  if (result.throttled_samples > 0) {
    notes.push_back(fmt::format("the device was throttled in {} of {} samples",
                                result.throttled_samples, result.record.samples.size()));
  }
  std::ranges::copy_if(
      result.record.remarks, std::back_inserter(notes), [](const std::string& remark) {
        return !remark.starts_with(no_profile_remark) && remark != same_code_remark;
      });
  return notes;
}

Legend variant_legend(const Summary& summary) {
  Legend legend;
  for (const Total& total : summary.totals) legend.names.push_back(total.variant);
  return legend;
}

std::string hosts_text(const std::set<std::string>& hosts) {
  constexpr std::size_t max_listed = 3;
  const std::vector<std::string> listed(
      hosts.begin(), std::next(hosts.begin(), std::min(hosts.size(), max_listed)));
  return join(listed, ", ") +
         (hosts.size() > max_listed ? fmt::format(" and {} more", hosts.size() - max_listed) : "");
}

std::string machine_group_title(const analysis::MachineGroup& group) {
  return fmt::format("On {} ({})", group.kind, hosts_text(group.hosts));
}

std::vector<std::string> conclusions_by_machine(const Summary& summary) {
  if (summary.machines.empty()) return {};
  std::vector<std::string> lines{
      fmt::format("The cases ran on {} unlike kinds of machine, and are grouped by kind. Each "
                  "speedup is one machine's, but times cannot be compared between kinds.",
                  summary.machines.size())};
  for (const analysis::MachineGroup& group : summary.machines) {
    std::string line =
        fmt::format("{}: {}, from {}.", machine_group_title(group), count_of(group.count, "case"),
                    summary.cases[group.first].record.name);
    for (const Overall& overall : group.overall)
      line += " " + conclusion_text(overall, summary.run);
    lines.push_back(line);
  }
  return lines;
}

}  // namespace decodebench::reports
