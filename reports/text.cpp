#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/render.hpp"
#include "reports/table.hpp"

namespace decodebench::reports {
namespace {

using stats::Verdict;

/// Near 1, two decimals would hide whether an interval clears a 1% threshold.
std::string ratio(double value, const Speedup& speedup) {
  if (value >= 1e4) return fmt::format("{:.1e}", value);
  const bool fine = std::abs(speedup.value - 1) < 0.05 || speedup.value < 0.1;
  return fmt::format("{:.{}f}", value, fine ? 3 : 2);
}

std::string interval_text(const Speedup& speedup) {
  if (!speedup.interval) return "";
  return fmt::format("[{}, {}]", ratio(speedup.interval->low, speedup),
                     ratio(speedup.interval->high, speedup));
}

std::string change_text(const Speedup& speedup) {
  return fmt::format("{:.1f}% {} time", std::abs(speedup.improvement_percent),
                     speedup.improvement_percent >= 0 ? "less" : "more");
}

bool is_change(const Speedup& speedup) {
  return speedup.verdict == Verdict::faster || speedup.verdict == Verdict::slower;
}

std::string readable_time(std::string timestamp) {
  std::ranges::replace(timestamp, 'T', ' ');
  return timestamp.substr(0, std::string_view("2026-01-01 00:00").size());
}

std::string answer(const Overall& overall) {
  if (overall.failures > 0) {
    return fmt::format("{} failed on {} of {}, so it has no overall speedup.", overall.variant,
                       overall.failures, count_of(overall.cases, "case"));
  }
  if (!overall.speedup) return overall.variant + " has no case that can be compared.";
  const Speedup& speedup = *overall.speedup;
  constexpr std::array<std::string_view, 4> relation{"faster than", "slower than", "the same as",
                                                     "inconclusive against"};
  std::string text = fmt::format("{} is {} {}: {}x", overall.variant,
                                 relation.at(static_cast<std::size_t>(speedup.verdict)),
                                 overall.baseline, ratio(speedup.value, speedup));
  if (speedup.interval) text += " " + interval_text(speedup);
  if (is_change(speedup)) text += ", " + change_text(speedup);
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

std::string headline(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string text =
      wrap(fmt::format("{} (run {}{}, {} UTC)", run.name, run.id,
                       run.label.empty() ? "" : ", " + run.label, readable_time(run.started_at)));
  if (run.state != "complete") {
    text += wrap(
        fmt::format("This run {}, and is not whole. 'run --resume' finishes it.",
                    run.state == "running" ? "is still going or was killed" : "was interrupted"));
  }
  const bool weighted = std::ranges::any_of(
      summary.cases, [](const CaseSummary& item) { return item.record.weight != 1; });
  if (!summary.overall.empty()) text += "\n";
  for (const Overall& overall : summary.overall) {
    text += wrap(answer(overall));
    if (weighted && overall.speedup) {
      text +=
          wrap(fmt::format("Weighted total: {}, against {}.", format_time(overall.weighted_time),
                           format_time(overall.baseline_weighted_time)),
               2);
    }
    if (!run.target) continue;
    const std::optional<double>& high = run.target->high_percent;
    text += wrap(fmt::format("Target of {}{}% less time: {}.", run.target->low_percent,
                             high ? fmt::format(" to {}", *high) : "",
                             overall.target_met.value_or(false)
                                 ? "met"
                                 : "not met, because " + overall.target_reason),
                 2);
  }
  return text;
}

std::string output_text(const ResultSummary& result) {
  const std::optional<Accuracy>& accuracy = result.record.accuracy;
  if (!result.approximate || !accuracy) return std::string(name_of(result.record.status));
  return accuracy->psnr_db ? fmt::format("ok, {:.1f} dB", *accuracy->psnr_db) : "ok, inexact";
}

std::string verdict_text(const ResultSummary& result) {
  if (!result.speedup) return "";
  std::string text(name_of(result.speedup->verdict));
  if (is_change(*result.speedup)) text += " (" + change_text(*result.speedup) + ")";
  return text + (result.coarser ? ", but coarser" : "");
}

std::string bytes_text(const std::optional<std::int64_t>& bytes) {
  return bytes ? format_bytes(*bytes) : "";
}

void add_result(Table& table, const ResultSummary& result) {
  const ResultRecord& record = result.record;
  const std::optional<Speedup>& speedup = result.speedup;
  table.row({"  " + record.variant, result.times ? format_time(result.times->median) : "",
             speedup ? ratio(speedup->value, *speedup) + "x" : "",
             speedup ? interval_text(*speedup) : "",
             result.times ? bytes_text(record.peak_bytes) : "", output_text(result),
             verdict_text(result)});
  for (const std::string& line : split(record.message, '\n')) table.line(line, 6);
  if (is_failure(record.status)) table.quote(record.log, 6);
  if (speedup && !speedup->reason.empty()) table.line(speedup->reason, 6);
  if (result.throttled_samples > 0) {
    table.line(fmt::format("the device was throttled in {} of {} samples", result.throttled_samples,
                           record.samples.size()),
               6);
  }
  for (const std::string& remark : record.remarks) table.line(remark, 6);
}

std::string case_tables(const Summary& summary) {
  Table table("lrrlrll");
  for (const CaseSummary& item : summary.cases) {
    table.line("");
    if (item.record.stopped_by == "skipped" && !item.results.empty()) {
      table.line(item.record.name + ": skipped; " + item.results.front().record.message);
      continue;
    }
    const bool compares = item.results.size() > 1;
    table.row({item.record.name, "time", compares ? "speedup" : "", compares ? "95% interval" : "",
               "memory", "output", compares ? "verdict" : ""});
    for (const ResultSummary& result : item.results) add_result(table, result);
  }
  return table.render();
}

/// The largest few, as shares of their sum.
std::string spans_text(const Numbers& spans) {
  std::multimap<double, std::string, std::greater<>> largest_first;
  double total = 0;
  for (const auto& [name, seconds] : spans) {
    if (!(seconds > 0)) continue;
    largest_first.emplace(seconds, name);
    total += seconds;
  }
  std::vector<std::string> parts;
  for (const auto& [seconds, name] : largest_first) {
    if (parts.size() < 2) parts.push_back(fmt::format("{} {:.0f}%", name, 100 * seconds / total));
  }
  return join(parts, ", ");
}

std::string details(const Summary& summary) {
  Table table("lrrrrrrrl");
  table.line("");
  table.row({"Details", "samples", "mean", "p95", "set-up", "1st call", "working", "error",
             "time goes to"});
  bool any = false;
  for (const CaseSummary& item : summary.cases) {
    bool named = false;
    for (const ResultSummary& result : item.results) {
      if (!result.times) continue;
      if (!std::exchange(named, true)) table.line(item.record.name);
      any = true;
      const ResultRecord& record = result.record;
      Numbers cold = result.cold_seconds;
      table.row({"  " + record.variant, std::to_string(record.samples.size()),
                 format_time(result.times->mean), format_time(result.times->p95),
                 format_time(Seconds(cold["load"] + cold["plan"] + cold["prepare"])),
                 format_time(Seconds(cold["first_call"])), bytes_text(record.working_bytes),
                 record.accuracy ? fmt::format("{:.1e}", record.accuracy->error) : "",
                 spans_text(record.spans)});
    }
  }
  return any ? table.render() : "";
}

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
    if (!result.times) continue;
    if (result.approximate) {
      remarks.emplace_back("A figure in dB is the PSNR against the answer without approximation.");
    }
    if (const std::int64_t calls = record.samples.front().calls; calls > 1) {
      remarks.push_back(
          fmt::format("Short calls were timed in groups, over a ring of up to {} inputs.",
                      find_value<std::int64_t>(item.record.settings, "measure.input_ring")
                          .value_or(record.input_ring.value_or(1))));
    }
  }
  return remarks;
}

std::string footer(const Summary& summary) {
  std::vector<std::pair<std::string, std::vector<std::string>>> remarks;
  std::vector<std::string> devices;
  std::size_t measured = 0;
  for (const CaseSummary& item : summary.cases) {
    if (item.record.stopped_by == "skipped") continue;
    ++measured;
    for (const std::string& remark : remarks_of(item)) {
      auto held = std::ranges::find(remarks, remark, &decltype(remarks)::value_type::first);
      if (held == remarks.end()) held = remarks.insert(held, {remark, {}});
      if (held->second.empty() || held->second.back() != item.record.name) {
        held->second.push_back(item.record.name);
      }
    }
    for (const ResultSummary& result : item.results) {
      Texts identity = result.record.device_identity;
      const std::string device = result.record.device + " (" + identity["name"] + ")";
      if (std::ranges::count(devices, device) == 0) devices.push_back(device);
    }
  }
  std::string text = "\n";
  for (const auto& [remark, cases] : remarks) {
    const std::string which = cases.size() > 3 ? count_of(cases.size(), "case") : join(cases, "; ");
    text += wrap(cases.size() == measured ? remark : fmt::format("{}: {}", which, remark));
  }
  const RunRecord& run = summary.run;
  for (const std::string& remark : run.remarks) text += wrap(remark);
  if (run.planned_comparisons > 1) {
    text += wrap(fmt::format("The intervals of all {} comparisons hold together 95% of the time.",
                             run.planned_comparisons));
  }
  if (devices.empty()) return text;
  const std::string revision =
      run.revision.substr(0, 12) + (run.revision.ends_with("-dirty") ? " with changes" : "");
  return text + wrap(fmt::format("Measured on {}, {}{}, with seed {}.",
                                 summary.cases.front().record.machine.host, join(devices, " and "),
                                 revision.empty() ? "" : ", at revision " + revision, run.seed));
}

}  // namespace

std::string render_text(const Summary& summary) {
  return headline(summary) + case_tables(summary) + details(summary) + footer(summary);
}

std::string render_text(std::span<const store::RunListing> runs) {
  if (runs.empty()) return "The store holds no runs.\n";
  Table table("rlllrrrll");
  table.row({"run", "started (UTC)", "campaign", "label", "cases", "variants", "failed", "state",
             "revision"});
  for (const store::RunListing& listing : runs) {
    const RunRecord& run = listing.run;
    table.row({std::to_string(run.id), readable_time(run.started_at), run.name, run.label,
               std::to_string(listing.cases), std::to_string(listing.variants),
               std::to_string(listing.failures), run.state,
               run.revision.substr(0, 12) + (run.revision.ends_with("-dirty") ? "-dirty" : "")});
  }
  return table.render();
}

}  // namespace decodebench::reports
