// What it takes to believe a run, and to repeat it.
#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "reports/html/sections.hpp"
#include "reports/phrases.hpp"

namespace decodebench::reports::html {
namespace {

std::string pairs_text(const Texts& texts) { return to_text(Values(texts.begin(), texts.end())); }

Markup facts_of(const Summary& summary) {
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
        add("Device", record.device + ": " + pairs_text(record.device_identity));
    }
  }
  add("Revision", run.revision);
  add("Campaign", run.measured().campaign_path);
  add("Run", fmt::format("{}, started {} UTC", run.uuid, readable_time(run.started_at)));
  add(run.measured_here() ? "Measured by" : "Imported by",
      fmt::format("decodebench {}, method {}", run.tool_version, run.method_version));
  for (const PluginRecord& plugin : run.measured().plugins) {
    add("Plugin",
        fmt::format("{} {}, build {}", plugin.name, plugin.version, plugin.hash.substr(0, 12)));
  }
  Markup terms;
  const std::string* previous = nullptr;
  for (const auto& [name, text] : facts) {
    terms += markup("<dt>{}</dt><dd>{}</dd>\n",
                    previous != nullptr && *previous == name ? "" : name, text);
    previous = &name;
  }
  return markup("<dl>{}</dl>", terms);
}

Markup aside(const char* title, const Markup& body) {
  return body.empty()
             ? body
             : markup(R"(<details class="aside"><summary>{}</summary>{}</details>)", title, body);
}

Markup definitions(const Summary& summary) {
  Table variants{.grid = {"lllll", {"variant", "use", "build", "options", "env"}}};
  Table cases{.grid = {"llll", {"case", "parameters", "used", "stopped by"}}};
  std::set<std::string> seen;
  for (const CaseSummary& item : summary.cases) {
    std::vector<std::string> used;
    for (const ResultSummary& result : item.results) {
      const ResultRecord& record = result.record;
      if (!record.used.empty()) used.push_back(record.variant + ": " + to_text(record.used));
      if (!summary.run.measured_here() || !seen.insert(record.variant).second) continue;
      variants.grid.rows.push_back({record.variant, record.use, record.plugin_hash.substr(0, 12),
                                    to_text(record.options), pairs_text(record.env)});
    }
    cases.grid.rows.push_back({item.record.name, to_text(item.record.parameters), join(used, "; "),
                               name_of(item.record.stopped_by)});
  }
  return aside("Variants", table_of(variants)) + aside("Cases", table_of(cases));
}

}  // namespace

void add_provenance(Page& page, const Summary& summary) {
  const RunRecord& run = summary.run;
  std::string campaign = run.measured().campaign_text;
  std::erase(campaign, '\r');
  std::ranges::replace(campaign, '\t', ' ');
  page.section(
      "Provenance", "",
      list_of(closing_notes(summary)) + facts_of(summary) +
          markup(R"(<h3>To repeat it</h3><pre class="command">{}</pre>)", repeating_command(run)) +
          aside("The campaign", campaign.empty() ? Markup() : markup("<pre>{}</pre>", campaign)) +
          definitions(summary));
}

}  // namespace decodebench::reports::html
