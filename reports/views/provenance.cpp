// Builds the section that says where and how a run was measured, and how to repeat it.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

std::vector<std::string> remarks_for_case(const CaseSummary& item) {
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

/// Lists each distinct remark once. A remark on only some of the cases is prefixed with their
/// names, or their number.
std::vector<std::string> merged_case_remarks(const Summary& summary) {
  std::vector<std::pair<std::string, std::vector<std::string>>> remarks;
  std::size_t measured = 0;
  for (const CaseSummary& item : summary.cases) {
    if (item.record.stopped_by == Stop::skipped) continue;
    ++measured;
    for (const std::string& remark : remarks_for_case(item)) {
      auto entry = std::ranges::find(remarks, remark, &decltype(remarks)::value_type::first);
      if (entry == remarks.end()) entry = remarks.insert(entry, {remark, {}});
      if (entry->second.empty() || entry->second.back() != item.record.name) {
        entry->second.push_back(item.record.name);
      }
    }
  }
  std::vector<std::string> notes;
  for (const auto& [remark, cases] : remarks) {
    const std::string subject =
        cases.size() > 3 ? count_of(cases.size(), "case") : join(cases, "; ");
    notes.push_back(cases.size() == measured ? remark : fmt::format("{}: {}", subject, remark));
  }
  return notes;
}

/// Says where the run was measured. Empty if nothing was measured, or the machine is unknown.
std::string measured_on_text(const Summary& summary) {
  const RunRecord& run = summary.run;
  if (summary.cases.empty()) return "";
  const Machine& machine = summary.cases.front().record.machine;
  const std::string revision =
      run.revision.empty() ? "" : ", at revision " + revision_text(run.revision);
  if (!run.is_measured()) {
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

std::vector<std::string> closing_notes(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::vector<std::string> notes = merged_case_remarks(summary);
  if (run.is_measured()) notes.insert(notes.end(), run.remarks.begin(), run.remarks.end());
  const bool has_interval = std::ranges::any_of(summary.cases, [](const CaseSummary& item) {
    return std::ranges::any_of(item.results, [](const ResultSummary& result) {
      return result.speedup && result.speedup->interval;
    });
  });
  if (has_interval && !run.is_measured()) {
    notes.push_back(fmt::format(
        "The intervals allow {:.0f}% for drift, since the two sides were not measured in turn.",
        100 * stats::default_time_drift));
  } else if (has_interval && run.planned_comparisons > 1) {
    notes.push_back(
        fmt::format("The intervals of all {} comparisons hold together 95% of the time.",
                    run.planned_comparisons));
  }
  if (std::string where = measured_on_text(summary); !where.empty())
    notes.push_back(std::move(where));
  return notes;
}

std::string repeat_command(const RunRecord& run) {
  if (!run.is_measured()) return run.command;
  return run.command + (run.command.find("seed=") == std::string::npos
                            ? fmt::format(" --set seed={}", run.measured().seed)
                            : "");
}

std::string key_values_text(const Texts& texts) {
  return to_text(Values(texts.begin(), texts.end()));
}

DefinitionList run_facts(const Summary& summary) {
  const RunRecord& run = summary.run;
  std::vector<std::pair<std::string, std::string>> facts;
  const auto add = [&](const std::string& name, const std::string& text) {
    if (!text.empty() && std::ranges::count(facts, std::pair(name, text)) == 0)
      facts.emplace_back(name, text);
  };
  for (const CaseSummary& item : summary.cases) {
    const Machine& machine = item.record.machine;
    if (machine != Machine{}) {
      add("Machine",
          machine_text(machine) +
              (machine.memory_bytes > 0 ? ", " + format_bytes(machine.memory_bytes) : ""));
    }
    add("System", machine.system);
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!record.device.empty())
        add("Device", record.device + ": " + key_values_text(record.device_identity));
      add("Inherited settings", key_values_text(record.inherited_env));
    }
  }
  add("Revision", run.revision);
  add("Campaign", run.measured().campaign_path);
  add("Run", fmt::format("{}, started {} UTC", run.uuid, readable_time(run.started_at)));
  add(run.is_measured() ? "Measured by" : "Imported by",
      fmt::format("decodebench {}, method {}", run.tool_version, run.method_version));
  for (const PluginRecord& plugin : run.measured().plugins) {
    add("Plugin",
        fmt::format("{} {}, build {}", plugin.name, plugin.version, plugin.hash.substr(0, 12)));
  }
  return {facts};
}

void add_variant_and_case_tables(Blocks& blocks, const Summary& summary) {
  Table variants{"lllll", {"variant", "use", "build", "options", "env"}};
  Table cases{"llll", {"case", "parameters", "used", "stopped by"}};
  std::set<std::string> seen;
  for (const CaseSummary& item : summary.cases) {
    std::vector<std::string> used;
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!record.used.empty()) used.push_back(record.variant + ": " + to_text(record.used));
      if (!summary.run.is_measured() || !seen.insert(record.variant).second) continue;
      variants.rows.push_back({record.variant, record.use, record.plugin_hash.substr(0, 12),
                               to_text(record.options), key_values_text(record.env)});
    }
    cases.rows.push_back({item.record.name, to_text(item.record.parameters), join(used, "; "),
                          name_of(item.record.stopped_by)});
  }
  blocks.push_back(make_group(Group::Frame::aside, {{variants, html}}, "Variants"));
  blocks.push_back(make_group(Group::Frame::aside, {{cases, html}}, "Cases"));
}

}  // namespace

void add_provenance(Blocks& blocks, const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string campaign = run.measured().campaign_text;
  std::erase(campaign, '\r');
  std::ranges::replace(campaign, '\t', ' ');
  const std::vector<std::string> notes = closing_notes(summary);
  Blocks contents{{List{notes}, terminal | html}};
  for (const std::string& note : notes) contents.push_back({Paragraph{note}, markdown_details});
  contents.insert(
      contents.end(),
      {{Paragraph{fmt::format("From decodebench {}, {}.", run.tool_version, run_text(run))},
        markdown_details},
       {run_facts(summary), html},
       {Heading{"To repeat it"}, html},
       {Code{repeat_command(run), true}, markdown_details | html},
       make_group(Group::Frame::aside, {{Code{campaign}, html}}, "The campaign")});
  add_variant_and_case_tables(contents, summary);
  blocks.push_back(section("Provenance", "", std::move(contents)));
}

}  // namespace decodebench::reports
