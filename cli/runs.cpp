// `decodebench runs` lists the stored runs.
#include "cli/stored_runs.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode runs(const Invocation& invocation) {
  const Output output(invocation);
  const std::int64_t limit = parse_limit(invocation, 50);
  const store::Filter filter = parse_filter(invocation);
  // Asking for one extra run shows whether there are older ones.
  std::vector<store::RunListing> listings =
      store::Store::open(invocation.store_path()).list_runs(filter, limit + 1);
  const bool has_older = std::ssize(listings) > limit;
  if (has_older) listings.pop_back();
  output.write(reports::render(listings, output.format()));
  if (has_older) print_status("There are older runs; --limit 0 lists all.");
  return ExitCode::done;
}

}  // namespace

Command runs_command() {
  return {.name = "runs",
          .operands = "",
          .summary = "List the stored runs, newest first",
          .long_help = filter_help + std::string(R"(
Examples:
  decodebench runs
  decodebench runs --label nightly --since 30d
  decodebench runs --variant optimized --parameter height=512 --limit 0 --format csv
)"),
          .flags = filter_flags()
                       .value("limit", "N", "At most this many (default: 50); 0 for all")
                       .store()
                       .output(Format::csv),
          .run = runs};
}

}  // namespace decodebench::cli
