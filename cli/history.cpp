// `decodebench history` shows how each series has changed over the stored runs.
#include <algorithm>

#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/operations/commits.hpp"
#include "reports/render.hpp"
#include "reports/site.hpp"

namespace decodebench::cli {
namespace {

ExitCode history(const Invocation& invocation) {
  const std::string destination = invocation.text("output");
  std::error_code ignored;
  const bool is_site = destination.ends_with('/') ||
                       (destination != "-" && std::filesystem::is_directory(destination, ignored));
  if (is_site && invocation.value("format").value_or("html") != "html")
    throw InputError("-o " + destination +
                     " is a folder, which takes linked pages; leave --format out");
  const std::optional<Output> output = is_site ? std::nullopt : std::optional(Output(invocation));
  const std::int64_t limit = parse_limit(invocation, store::default_history_points);
  const store::Filter filter = parse_filter(invocation);
  auto store = store::Store::open(invocation.store_path());
  operations::fill_in_commits(store);
  std::vector<store::Series> series = store.list_series(filter, limit);
  const bool has_older = std::ranges::count(series, true, &store::Series::has_older) > 0;
  const analysis::History trends = analysis::build_history(std::move(series));
  if (output) {
    output->write(reports::render(trends, output->format(), {invocation.has("details")}));
  } else {
    print_status("Wrote the pages; begin with " +
                 reports::write_site(trends, store, destination).string());
  }
  if (has_older) print_status("There are older runs; --limit 0 takes all.");
  return ExitCode::done;
}

}  // namespace

Command history_command() {
  return {
      .name = "history",
      .operands = "",
      .summary = "Show each series over the runs: its trend, its best and its change points",
      .long_help = filter_help + std::string(R"(
A series is one case and variant, with the same parameters and options, on one machine. --details
lists every change, and the runs too if the filters leave one series.

Examples:
  decodebench history
  decodebench history --case 512x512 --variant optimized
  decodebench history --label main --since 2026-01-01 -o history.html
  decodebench history -o site/    # linked pages: what regressed, each series and each run
)"),
      .flags = filter_flags()
                   .value("limit", "N", "The latest runs of each series (default: 200); 0 for all")
                   .store()
                   .details()
                   .output(Format::html),
      .run = history};
}

}  // namespace decodebench::cli
