// `decodebench merge` joins stores, and the shards of a run.
#include "core/cluster/merge.hpp"

#include <fmt/core.h>

#include <iostream>

#include "cli/command.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "reports/views/phrases.hpp"

namespace decodebench::cli {
namespace {

ExitCode merge(const Invocation& invocation) {
  catch_interrupts();
  const std::vector<std::filesystem::path> sources(invocation.operands.begin(),
                                                   invocation.operands.end());
  const cluster::MergeResult merged = cluster::merge_stores(sources, invocation.store_path());
  for (const std::string& remark : merged.remarks) print_status(remark);
  if (merged.copied + merged.known > 0 || !merged.joined) {
    std::cout << fmt::format("{} added; {} there already.\n", count_of(merged.copied, "run"),
                             merged.known);
  }
  if (!merged.joined) return ExitCode::done;
  const RunRecord& run = *merged.joined;
  std::cout << printable(fmt::format(
                   "Run {}, {}, {} {} of its {}.", run.id, run.name,
                   merged.joined_is_new ? "has" : "already had",
                   run.measured().sharding->count - std::ssize(run.measured().sharding->missing()),
                   count_of(run.measured().sharding->count, "shard")))
            << '\n';
  if (run.is_complete()) return ExitCode::done;
  print_status(reports::missing_shards_text(*run.measured().sharding) +
               " Merging them later completes this run.");
  return ExitCode::bad_input;
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .operands = "DB...",
          .summary = "Join stores: shards become one run, and histories are united",
          .long_help = R"(
The sources stay as they are, and merging twice adds nothing. If shards are missing, the rest are
merged, the missing ones are named, and the exit code is 2.

Examples:
  decodebench run sweep.yaml --shard 1/2 --db 1.db    # and 2/2 on another machine
  decodebench merge 1.db 2.db && decodebench report
  decodebench merge laptop.db server.db --db all.db
)",
          .flags = Flags().store(),
          .run = merge};
}

}  // namespace decodebench::cli
