#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/cli/stored_runs.hpp"
#include "core/importers/arrange.hpp"

namespace decodebench::cli {
namespace {

using Sources = std::vector<importers::Source>;

Sources read_sources(const Invocation& invocation) {
  constexpr std::size_t largest_file = 1U << 30U;
  Sources sources;
  sources.reserve(invocation.operands.size());
  for (const std::string& path : invocation.operands) {
    sources.push_back(
        importers::read_source(path, read_text(path == "-" ? "/dev/stdin" : path, largest_file)));
  }
  return sources;
}

/// `stored` may be null. It gives whatever the command line leaves unsaid.
RunRecord run_of(const Invocation& invocation, const Sources& sources, const RunRecord* stored) {
  importers::Arrangement wanted;
  if (stored != nullptr) {
    wanted.machine = stored->cases.front().machine.host;
    const ResultRecord& first = stored->cases.front().results.front();
    if (first.baseline && stored->cases.front().results.size() > 1) wanted.baseline = first.variant;
  }
  RunRecord run =
      importers::arrange(sources, {invocation.value("baseline").value_or(wanted.baseline),
                                   invocation.value("machine").value_or(wanted.machine)});
  const RunRecord& usual = stored != nullptr ? *stored : run;
  run.started_at = usual.started_at;
  run.name = invocation.value("name").value_or(usual.name);
  run.revision = invocation.value("revision").value_or(usual.revision);
  run.label = invocation.has("label") ? checked_label(invocation.text("label")) : usual.label;
  run.command = invocation.command_line;
  return run;
}

std::int64_t keep(const RunRecord& run, const Sources& sources, store::Store& store,
                  const Invocation& invocation) {
  const std::optional<std::int64_t> held = store.run_with_uuid(run.uuid);
  if (!held) {
    const std::int64_t id = store.add_run(run);
    announce(fmt::format("Imported as run {}.", id));
    return id;
  }
  announce(fmt::format(
      "Run {} holds these results already, so nothing was added. --baseline changes its baseline.",
      *held));
  const RunRecord stored = store.load_run(*held);
  if (std::ranges::none_of(std::array{"baseline", "label", "name", "machine", "revision"},
                           [&](const char* flag) { return invocation.has(flag); })) {
    return *held;
  }
  return store.replace_run(run_of(invocation, sources, &stored));
}

ExitCode import_files(const Invocation& invocation) {
  const Output output(invocation);
  const Sources sources = read_sources(invocation);
  const RunRecord run = run_of(invocation, sources, nullptr);
  for (const std::string& warning : run.remarks) announce("warning: " + warning);
  store::Store store = store::Store::create_or_open(invocation.store_path());
  const std::int64_t id = keep(run, sources, store, invocation);
  write_summary(output, reports::summarise(store.load_run(id)));
  return ExitCode::done;
}

}  // namespace

Command import_command() {
  return {
      .name = "import",
      .operands = "FILE...",
      .summary = "Store another tool's results as one run, and print its summary",
      .notes = R"(
It detects and reads rocm-ninodes JSON, Composable Kernel logs, TVM MetaSchedule tables, and the JSON
of pytest-benchmark, Google Benchmark and hyperfine. Files that hold the same benchmarks become
variants, named after the files. '-' is standard input. Importing again adds nothing, but applies
any options to the run that is there.

Examples:
  decodebench import before.json after.json
  decodebench import fp16.log int8.log --baseline fp16 -o speedups.png
  decodebench import sorting.json --baseline BM_std_sort
  decodebench import nightly.json --label nightly --revision "$COMMIT"
)",
      .flags =
          Flags()
              .value(
                  "baseline", "NAME",
                  "A variant, a file, or a family of benchmarks in one file (default: the first)")
              .value("label", "TEXT", "A name to find the run by")
              .value("name", "TEXT", "The run's name (default: the files' own, or their names)")
              .value("machine", "HOST", "Where it was measured, in place of what the files say")
              .value("revision", "TEXT", "What was measured, in place of what the files say")
              .store()
              .output(Format::ninodes_json),
      .run = import_files};
}

}  // namespace decodebench::cli
