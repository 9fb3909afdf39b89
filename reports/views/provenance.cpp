// Builds the section that says where and how a run was measured, and how to repeat it.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/views/phrases.hpp"
#include "reports/views/views.hpp"

namespace decodebench::reports {
namespace {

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

void add_provenance(Blocks& blocks, const Summary& summary, std::vector<std::string> method_notes) {
  const RunRecord& run = summary.run;
  std::string campaign = run.measured().campaign_text;
  std::erase(campaign, '\r');
  std::ranges::replace(campaign, '\t', ' ');
  if (std::string where = measured_on_text(summary); !where.empty())
    method_notes.push_back(std::move(where));
  Blocks contents{{List{method_notes}, terminal_details | markdown_details | html}};
  contents.insert(
      contents.end(),
      {{Paragraph{fmt::format("From decodebench {}, {}.", run.tool_version, run_text(run))},
        markdown_details},
       {run_facts(summary), html},
       {Heading{"To repeat it"}, html},
       {Code{repeat_command(run), true}, markdown_details | html},
       make_group(Group::Frame::aside, {{Code{campaign}, html}}, "The campaign")});
  add_variant_and_case_tables(contents, summary);
  blocks.push_back(section("Method", "", std::move(contents)));
}

}  // namespace decodebench::reports
