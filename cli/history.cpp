#include <algorithm>

#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/operations/commits.hpp"
#include "reports/render.hpp"
#include "reports/site.hpp"

namespace decodebench::cli {
namespace {

ExitCode history(const Invocation& invocation) {
  const std::string place = invocation.text("output");
  std::error_code ignored;
  const bool is_site =
      place.ends_with('/') || (place != "-" && std::filesystem::is_directory(place, ignored));
  if (is_site && invocation.value("format").value_or("html") != "html")
    throw InputError("-o " + place + " is a folder, which takes linked pages; leave --format out");
  const std::optional<Output> output = is_site ? std::nullopt : std::optional(Output(invocation));
  const std::int64_t limit = limit_of(invocation, store::usual_points);
  const store::Filter filter = filter_of(invocation);
  auto store = store::Store::open(invocation.store_path());
  operations::fill_in_commits(store);
  std::vector<store::Series> series = store.list_series(filter, limit);
  const bool more = std::ranges::count(series, true, &store::Series::has_older) > 0;
  const analysis::History traced = analysis::trace(std::move(series));
  if (output) {
    output->write(reports::render(traced, output->format()));
  } else {
    announce("Wrote the pages; begin with " + reports::write_site(traced, store, place).string());
  }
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
  decodebench history -o site/    # linked pages: what regressed, each series and each run
)"),
      .flags = filter_flags()
                   .value("limit", "N", "The latest runs of each series (default: 200); 0 for all")
                   .store()
                   .output(Format::html),
      .run = history};
}

}  // namespace decodebench::cli
