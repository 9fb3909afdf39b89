#include "core/operations/import.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/importers/arrange.hpp"
#include "core/operations/commits.hpp"

namespace decodebench::operations {
namespace {

using Sources = std::vector<importers::Source>;

Sources read_sources(const ImportRequest& request) {
  constexpr std::size_t max_import_bytes = 1U << 30U;
  Sources sources;
  sources.reserve(request.files.size());
  for (const std::string& operand : request.files) {
    std::error_code ignored;
    const std::size_t start = std::filesystem::exists(operand, ignored) ? 0 : operand.find('=') + 1;
    const std::string path = operand.substr(start);
    sources.push_back(importers::read_source(
        path, read_text(path == "-" ? "/dev/stdin" : path, max_import_bytes)));
    if (start > 0) sources.back().variant = operand.substr(0, start - 1);
  }
  return sources;
}

bool names_variants(const Sources& sources) {
  return std::ranges::any_of(sources, [](const auto& source) { return !source.variant.empty(); });
}

/// Builds the run. `stored` is an earlier import or null, and supplies what the request lacks.
RunRecord make_run(const ImportRequest& request, const Sources& sources, const RunRecord* stored) {
  importers::ImportOptions arrangement{.ignores_failure = request.ignores_failure};
  if (stored != nullptr) {
    arrangement.machine = stored->cases.front().machine.host;
    const ResultRecord& first = stored->cases.front().results.front();
    if (first.baseline && stored->cases.front().results.size() > 1)
      arrangement.baseline = first.variant;
    for (const CaseRecord& item : stored->cases) {
      for (const ResultRecord& result : item.results)
        arrangement.ignores_failure |= result.counters.contains("failed_runs");
    }
  }
  if (names_variants(sources)) arrangement.baseline.clear();
  arrangement.baseline = request.baseline.value_or(arrangement.baseline);
  arrangement.machine = request.machine.value_or(arrangement.machine);
  if (const auto store = sources.front().parsed.key_is_identity
                             ? store::Store::open_if_exists(request.store)
                             : std::nullopt)
    arrangement.known = store->case_identities(std::string(sources.front().format.id));
  RunRecord run = importers::arrange(sources, arrangement);
  const RunRecord& defaults = stored != nullptr ? *stored : run;
  run.started_at = defaults.started_at;
  run.name = request.name.value_or(defaults.name);
  run.revision = request.revision.value_or(defaults.revision);
  run.label = request.label.value_or(defaults.label);
  run.command = request.command;
  return run;
}

}  // namespace

RunRecord import_files(const ImportRequest& request,
                       const std::function<void(const std::string&)>& notice) {
  const Sources sources = read_sources(request);
  const RunRecord run = make_run(request, sources, nullptr);
  for (const std::string& warning : run.remarks) notice("warning: " + warning);
  store::Store store = store::Store::create_or_open(request.store);
  const std::optional<std::int64_t> existing = store.run_with_uuid(run.uuid);
  const std::int64_t id = existing ? *existing : store.add_run(run);
  notice(existing
             ? fmt::format("Run {} holds these results already, so nothing was added. --baseline "
                           "changes its baseline.",
                           id)
             : fmt::format("Imported as run {}.", id));
  fill_in_commits(store);
  RunRecord stored = store.load_run(id);
  if (!existing || !(request.baseline || request.machine || request.name || request.revision ||
                     request.label || request.ignores_failure || names_variants(sources)))
    return stored;
  const std::int64_t replaced = store.replace_run(make_run(request, sources, &stored));
  fill_in_commits(store);
  return store.load_run(replaced);
}

}  // namespace decodebench::operations
