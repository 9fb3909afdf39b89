#include "reports/views/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/views/advice.hpp"

namespace decodebench::reports {

namespace {

constexpr std::string_view command_workload = "command";

}  // namespace

std::string first_few(std::vector<std::string> items) {
  constexpr std::size_t max_listed = 3;
  if (items.size() < 2) return join(items, "");
  // "and 1 more" would take as much room as the item.
  const std::size_t listed = items.size() > max_listed + 1 ? max_listed : items.size() - 1;
  const std::size_t rest = items.size() - listed;
  const std::string last = rest == 1 ? items.back() : fmt::format("{} more", rest);
  items.resize(listed);
  return join(items, ", ") + " and " + last;
}

std::string quoted_name(const std::string& variant) {
  std::string name = shortened(variant, 60);
  if (name.find(' ') == std::string::npos) return name;
  const char quote = name.find('\'') == std::string::npos ? '\'' : '"';
  return quote + name + quote;
}

std::string telling_name(const CaseSummary& item) {
  return item.record.name == item.record.workload ? "" : item.record.name;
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
      lines.push_back("Some results are missing. " + missing_shards_text(*run.measured().sharding));
  } else if (!run.is_complete() && run.is_measured()) {
    lines.push_back(fmt::format(
        "This run {}, so some results are missing.{}",
        run.state == RunState::running ? "is still going or was killed" : "was interrupted",
        interface_of(summary) == Interface::python
            ? ""
            : " To finish it, repeat its command with --resume."));
  }
  if (!run.is_measured()) {
    lines.push_back(fmt::format(
        "Imported from {}, so no output was checked, and the variants did not take turns.",
        run.as_import()->format));
    lines.insert(lines.end(), run.remarks.begin(), run.remarks.end());
  }
  return lines;
}

bool has_comparing_off(const ResultRecord& record, const CaseRecord& item) {
  return item.workload == command_workload && find_value<bool>(record.options, "compare") == false;
}

std::string output_text(const ResultSummary& result, const CaseSummary& item,
                        const RunRecord& run) {
  const auto says_unchecked = [](const std::string& remark) {
    return remark.starts_with("it prints nothing") ||
           remark.starts_with("its output was not checked");
  };
  const bool is_unchecked =
      !run.is_measured() || item.record.is_benchmark() ||
      has_comparing_off(result.record, item.record) ||
      (item.record.workload == command_workload &&
       (item.results.size() == 1 || std::ranges::any_of(result.record.remarks, says_unchecked)));
  if (is_unchecked && result.record.status == Status::ok) return "unchecked";
  const std::optional<Accuracy>& accuracy = result.record.accuracy;
  if (!result.approximate || !accuracy) return std::string(name_of(result.record.status));
  return accuracy->psnr_db ? fmt::format("ok, {:.1f} dB", *accuracy->psnr_db) : "ok, inexact";
}

Legend variant_legend(const Summary& summary) {
  Legend legend;
  for (const Total& total : summary.totals) legend.names.push_back(total.variant);
  return legend;
}

std::string hosts_text(const std::set<std::string>& hosts) {
  return first_few({hosts.begin(), hosts.end()});
}

std::string machine_group_title(const analysis::MachineGroup& group) {
  return fmt::format("On {} ({})", group.kind, hosts_text(group.hosts));
}

}  // namespace decodebench::reports
