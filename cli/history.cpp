#include <algorithm>

#include "cli/stored_runs.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode history(const Invocation& invocation) {
  const Output output(invocation);
  const std::int64_t limit = limit_of(invocation, 200);
  const store::Filter filter = filter_of(invocation);
  std::vector<store::Series> series =
      store::Store::open(invocation.store_path()).list_series(filter, limit);
  const bool more = std::ranges::count(series, true, &store::Series::has_older) > 0;
  output.write(reports::render(analysis::trace(std::move(series)), output.format()));
  if (more) announce("There are older runs; --limit 0 takes all.");
  return ExitCode::done;
}

}  // namespace

Command history_command() {
  return {
      .name = "history",
      .operands = "",
      .summary = "Show each series over the runs: its trend, its best and its change points",
      .notes = filter_notes + std::string(R"(
A series is one case and variant, with the same parameters and options, on one machine. Where the
filters leave one, its runs are listed too.

Examples:
  decodebench history
  decodebench history --case 512x512 --variant optimized
  decodebench history --label main --since 2026-01-01 -o history.html
)"),
      .flags = filter_flags()
                   .value("limit", "N", "The latest runs of each series (default: 200); 0 for all")
                   .store()
                   .output(Format::html),
      .run = history};
}

}  // namespace decodebench::cli
