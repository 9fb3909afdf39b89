// Builds a run's detailed tables: times and memory, throughput, and weighted latency.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

/// Formats `rate / unit` to three significant digits, or as a whole number if it is larger.
Cell rate_cell(const std::optional<double>& rate, double unit) {
  if (!rate) return "";
  const double scaled = *rate / unit;
  return {scaled >= 99.5 ? fmt::format("{:.0f}", scaled) : fmt::format("{:#.3g}", scaled), rate};
}

/// Gives the result's bytes a second as a share of a plain copy's, as in "0.7% of 21.3 GB/s". A
/// bare percentage would be read as a share of the peak GFLOP/s, which is not known.
Cell bandwidth_cell(const ResultSummary& result) {
  if (!result.share_of_peak) return "";
  return {fmt::format("{:.1f}% of {} GB/s", 100 * *result.share_of_peak,
                      rate_cell(result.record.peak_bytes_per_s, 1e9).text),
          result.share_of_peak};
}

Cell variant_cell(const Summary& summary, const ResultRecord& record) {
  return summary.totals.size() > 1 || summary.run.is_measured() ? record.variant : "";
}

Cell error_cell(const ResultRecord& record) {
  if (!record.accuracy) return "";
  return {fmt::format("{:.1e}", record.accuracy->error), record.accuracy->error};
}

std::vector<Cell> result_row(const Summary& summary, const CaseSummary& item,
                             const ResultSummary& result) {
  const ResultRecord& record = result.record;
  const std::optional<Times>& times = result.times;
  return {
      item.record.name,
      variant_cell(summary, record),
      time_cell(times ? std::optional(times->median) : std::nullopt),
      time_cell(times && record.samples.size() != 1 ? times->mean : std::nullopt),
      time_cell(result.quantiles && record.samples.size() > 1 ? std::optional(result.quantiles->p95)
                                                              : std::nullopt),
      times && !record.samples.empty() ? count_cell(std::ssize(record.samples)) : "",
      bytes_cell(times ? record.peak_bytes : std::nullopt),
      bytes_cell(times ? record.working_bytes : std::nullopt),
      error_cell(record),
      output_text(result, item, summary.run),
      summary.machines.empty() ? "" : item.record.machine.host};
}

Table rates_table(const Summary& summary) {
  std::set<std::string> amounts;
  for (const CaseSummary& item : summary.cases) {
    for (const auto& [name, amount] : item.record.amounts) amounts.insert(name);
  }
  Table table{"lll" + std::string(amounts.size() + 4, 'r'),
              {"case", "variant", "precision", "error"}};
  for (const std::string& name : amounts) table.headings.push_back(name + "/s");
  table.headings.insert(table.headings.end(), {"GFLOP/s", "GB/s", "memory bandwidth"});
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results) {
      if (result.per_second.empty() && !result.flop_per_s && !result.bytes_per_s) continue;
      const ResultRecord& record = result.record;
      auto& row = table.rows.emplace_back(std::vector<Cell>{
          item.record.name, variant_cell(summary, record), record.precision, error_cell(record)});
      for (const std::string& name : amounts)
        row.push_back(result.per_second.contains(name) ? rate_cell(result.per_second.at(name), 1)
                                                       : "");
      row.push_back(rate_cell(result.flop_per_s, 1e9));
      row.push_back(rate_cell(result.bytes_per_s, 1e9));
      row.push_back(bandwidth_cell(result));
    }
  }
  return table;
}

Table weighted_table(const Summary& summary) {
  Table table{"lr" + std::string(summary.totals.size(), 'r'), {"case", "weight"}};
  std::vector<Cell> sums{"Total", ""};
  for (const Total& total : summary.totals) {
    table.headings.push_back(total.variant);
    sums.push_back(total.timed == 0 ? "" : time_cell(total.weighted_time));
    if (total.timed < total.cases)
      sums.back().text += fmt::format(" ({} of {})", total.timed, count_of(total.cases, "case"));
  }
  for (const CaseSummary& item : summary.cases) {
    const double weight = item.record.weight;
    auto& row =
        table.rows.emplace_back(std::vector<Cell>{item.record.name, {to_text(weight), weight}});
    for (const Total& total : summary.totals) {
      const ResultSummary* result = item.result_of(total.variant);
      row.push_back(result != nullptr && result->times ? time_cell(weight * result->times->median)
                                                       : "");
    }
  }
  table.rows.push_back(std::move(sums));
  table.has_total = true;
  return table;
}

/// Names the two longest spans, each with its share of the total.
std::string largest_spans_text(const Numbers& spans) {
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

/// Builds a table of details that is narrow enough for a terminal, grouped by case.
Table details_table(const Summary& summary) {
  const bool is_measured = summary.run.is_measured();
  Table table{"lrrrrrrrrl",
              {"", "samples", "mean", "p95", "CPU time", "set-up", "1st call", "working", "error",
               "time goes to"}};
  for (const CaseSummary& item : summary.cases) {
    bool has_case_row = false;
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!result.times || (!is_measured && record.samples.size() < 2)) continue;
      if (!std::exchange(has_case_row, true)) table.rows.push_back({item.record.name});
      const auto cpu = result.metrics.find("cpu_s");
      table.rows.push_back(
          {"  " + record.variant, count_cell(std::ssize(record.samples)),
           time_cell(result.times->mean), result.quantiles ? time_cell(result.quantiles->p95) : "",
           record.cold.empty() && cpu != result.metrics.end()
               ? time_cell(Seconds(cpu->second.value))
               : "",
           time_cell(result.set_up()), time_cell(result.cold("first_call")),
           bytes_cell(record.working_bytes), error_cell(record), largest_spans_text(record.spans)});
    }
  }
  return table;
}

}  // namespace

Table results_table(const Summary& summary) {
  Table table{"llrrrrrrrll",
              {"case", "variant", "time", "mean", "p95", "samples", "memory", "working", "error",
               "output", "host"}};
  for (const CaseSummary& item : summary.cases) {
    for (const ResultSummary& result : item.results)
      table.rows.push_back(result_row(summary, item, result));
  }
  return table;
}

void add_result_tables(Blocks& blocks, const Summary& summary) {
  const RunRecord& run = summary.run;
  if (run.as_tuning() != nullptr) return;
  if (is_listed_by_case(run) && !is_suite(summary))
    blocks.push_back({details_table(summary), terminal_details});
  const Table results = results_table(summary);
  // A long table is left out of Markdown, since a comment on GitHub holds 65,536 characters.
  const Media details_if_short = results.rows.size() <= 150 ? markdown_details : nowhere;
  if (!run.tunings().empty())
    return blocks.push_back({results, summary.overall.empty() ? nowhere : details_if_short});

  blocks.push_back(
      section("Figures",
              run.is_measured() ? "Times are of one call; error is the relative L2 error."
                                : "Times are of one call.",
              {{results, html | (summary.overall.empty() ? markdown : details_if_short)}}));
  blocks.push_back(section(
      "Throughput",
      "GFLOP/s counts the work of the direct algorithm, and GB/s the bytes that a call cannot "
      "avoid moving. The last column compares those bytes with a plain copy's. A low share "
      "is normal for work that is mostly arithmetic, and data in a cache can pass 100%.",
      {{rates_table(summary), html | details_if_short | terminal_details}}));
  if (summary.is_weighted()) {
    blocks.push_back(section("Weighted latency", "Each case's median time, by how often it counts.",
                             {{weighted_table(summary)}}, html));
  }
}

}  // namespace decodebench::reports
