// `decodebench delete` removes runs from the store.
#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/operations/commits.hpp"
#include "core/store/store.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::cli {
namespace {

ExitCode delete_runs(const Invocation& invocation) {
  store::Store store = store::Store::open_for_writing(invocation.store_path());
  std::vector<std::int64_t> ids;
  std::vector<std::string> titles;
  for (const std::string& reference : invocation.operands) {
    const RunRecord run =
        store.load_run(operations::find_run(store, reference), store::Store::Detail::header);
    if (run.state == RunState::running && !invocation.has("force")) {
      throw InputError(fmt::format(
          "run {} is still going or was killed; --force deletes it all the same", run.id));
    }
    if (std::ranges::count(ids, run.id) > 0) continue;
    ids.push_back(run.id);
    titles.push_back(fmt::format("{} ({})", run.name, reports::run_text(run)));
  }
  const bool dry_run = invocation.has("dry-run");
  if (!dry_run) store.delete_runs(ids);
  for (const std::string& title : titles)
    print_status((dry_run ? "Would delete " : "Deleted ") + title);
  return ExitCode::done;
}

}  // namespace

Command delete_command() {
  return {.name = "delete",
          .operands = "RUN...",
          .summary = "Remove runs and their samples from the store, for good",
          .long_help = R"(
A label or a git revision means only the newest run that has it. If any RUN is unknown, none is deleted.

Examples:
  decodebench delete latest
  decodebench delete 3 4 7 --dry-run
)",
          .flags = Flags()
                       .boolean("dry-run", "Name the runs, and delete nothing")
                       .boolean("force", "Delete even a run that may still be going")
                       .store(),
          .run = delete_runs};
}

}  // namespace decodebench::cli
