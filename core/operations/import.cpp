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
  constexpr std::size_t largest_file = 1U << 30U;
  Sources sources;
  sources.reserve(request.files.size());
  for (const std::string& operand : request.files) {
    std::error_code ignored;
    const std::size_t start = std::filesystem::exists(operand, ignored) ? 0 : operand.find('=') + 1;
    const std::string path = operand.substr(start);
    sources.push_back(
        importers::read_source(path, read_text(path == "-" ? "/dev/stdin" : path, largest_file)));
    if (start > 0) sources.back().variant = operand.substr(0, start - 1);
  }
  return sources;
}

bool names_variants(const Sources& sources) {
  return std::ranges::any_of(sources, [](const auto& source) { return !source.variant.empty(); });
}

/// `stored` may be null. It gives whatever the request leaves unsaid.
RunRecord run_of(const ImportRequest& request, const Sources& sources, const RunRecord* stored) {
  importers::Arrangement wanted{.ignores_failure = request.ignores_failure};
  if (stored != nullptr) {
    wanted.machine = stored->cases.front().machine.host;
    const ResultRecord& first = stored->cases.front().results.front();
    if (first.baseline && stored->cases.front().results.size() > 1) wanted.baseline = first.variant;
    for (const CaseRecord& item : stored->cases) {
      for (const ResultRecord& result : item.results)
        wanted.ignores_failure |= result.counters.contains("failed_runs");
    }
  }
  if (names_variants(sources)) wanted.baseline.clear();
  wanted.baseline = request.baseline.value_or(wanted.baseline);
  wanted.machine = request.machine.value_or(wanted.machine);
  if (const auto store = sources.front().reading.keys_suffice
                             ? store::Store::open_if_there(request.store)
                             : std::nullopt)
    wanted.known = store->case_identities(std::string(sources.front().format.id));
  RunRecord run = importers::arrange(sources, wanted);
  const RunRecord& usual = stored != nullptr ? *stored : run;
  run.started_at = usual.started_at;
  run.name = request.name.value_or(usual.name);
  run.revision = request.revision.value_or(usual.revision);
  run.label = request.label.value_or(usual.label);
  run.command = request.command;
  return run;
}

}  // namespace

RunRecord import_files(const ImportRequest& request,
                       const std::function<void(const std::string&)>& notice) {
  const Sources sources = read_sources(request);
  const RunRecord run = run_of(request, sources, nullptr);
  for (const std::string& warning : run.remarks) notice("warning: " + warning);
  store::Store store = store::Store::create_or_open(request.store);
  const std::optional<std::int64_t> held = store.run_with_uuid(run.uuid);
  const std::int64_t id = held ? *held : store.add_run(run);
  notice(held ? fmt::format("Run {} holds these results already, so nothing was added. --baseline "
                            "changes its baseline.",
                            id)
              : fmt::format("Imported as run {}.", id));
  fill_in_commits(store);
  RunRecord stored = store.load_run(id);
  if (!held || !(request.baseline || request.machine || request.name || request.revision ||
                 request.label || request.ignores_failure || names_variants(sources)))
    return stored;
  const std::int64_t replaced = store.replace_run(run_of(request, sources, &stored));
  fill_in_commits(store);
  return store.load_run(replaced);
}

}  // namespace decodebench::operations
