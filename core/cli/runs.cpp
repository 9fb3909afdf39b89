#include <iostream>

#include "core/base/error.hpp"
#include "core/cli/command.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode runs(const Invocation& invocation) {
  const Output output(invocation);
  const std::string text = invocation.value("limit").value_or("50");
  const std::int64_t limit = parse_integer(text).value_or(-1);
  if (limit < 0 || limit > INT32_MAX) {
    throw InputError("--limit " + text + ": give a whole number, or 0 for all");
  }
  // One more than is shown tells whether there are others.
  std::vector<store::RunListing> listings =
      store::Store::open(invocation.store_path()).list_runs(limit == 0 ? INT64_MAX : limit + 1);
  const bool more = limit > 0 && std::ssize(listings) > limit;
  if (more) listings.pop_back();
  output.write(output.wants_json() ? reports::render_json(listings)
                                   : reports::render_text(listings));
  if (more) std::cerr << "There are older runs; --limit 0 lists all.\n";
  return ExitCode::done;
}

}  // namespace

Command runs_command() {
  return {.name = "runs",
          .operands = "",
          .summary = "List the stored runs, newest first",
          .notes = R"(
Examples:
  decodebench runs
  decodebench runs --limit 0 --format json
)",
          .flags = Flags()
                       .value("limit", "N", "At most this many (default: 50); 0 for all")
                       .store()
                       .output(),
          .run = runs};
}

}  // namespace decodebench::cli
