#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cli/stored_runs.hpp"

namespace decodebench::cli {
namespace {

/// The intervals stay those of the whole run.
void keep_cases(RunRecord& run, const std::vector<std::string>& patterns) {
  const std::vector<std::string> names = names_of(run.cases);
  const std::size_t dropped = std::erase_if(run.cases, [&](const CaseRecord& item) {
    return std::ranges::none_of(
        patterns, [&](const std::string& pattern) { return matches_loosely(item.name, pattern); });
  });
  if (run.cases.empty()) {
    throw InputError(fmt::format("--case {}: run {} has no such case; {}", patterns.front(), run.id,
                                 suggest(patterns.front(), names)));
  }
  if (dropped == 0) return;
  run.name += fmt::format(" ({} of {} cases)", run.cases.size(), names.size());
  run.target.reset();  // which is about every case
  // A tuning's totals are too.
  if (run.measured_here()) {
    run.kind = MeasuredRun(run.measured());
  } else {
    run.kind = ImportedRun{run.as_import()->format};
  }
}

void keep_variants(RunRecord& run, const std::vector<std::string>& patterns) {
  std::set<std::string> known;
  for (CaseRecord& item : run.cases) {
    std::erase_if(item.results, [&](const ResultRecord& result) {
      known.insert(result.variant);
      return !result.baseline && std::ranges::none_of(patterns, [&](const std::string& pattern) {
        return matches_glob(result.variant, pattern);
      });
    });
  }
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(known,
                            [&](const std::string& name) { return matches_glob(name, pattern); }))
      continue;
    throw InputError(fmt::format("--variant {}: run {} has no such variant; {}", pattern, run.id,
                                 suggest(pattern, std::vector(known.begin(), known.end()))));
  }
}

ExitCode report(const Invocation& invocation) {
  const Output output(invocation);
  const auto store = store::Store::open(invocation.store_path());
  RunRecord run =
      load_for(output, store,
               store.find_run(invocation.operands.empty() ? "latest" : invocation.operands[0]));
  if (invocation.has("case")) keep_cases(run, invocation.values("case"));
  if (invocation.has("variant")) keep_variants(run, invocation.values("variant"));
  write_summary(output, reports::summarise(std::move(run)));
  return ExitCode::done;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .operands = "[RUN]",
      .summary = "Print the summary of a stored run, or make its page or plot",
      .notes = R"(
RUN is an id, a label, the start of a UUID, latest (the default) or latest~N.

Examples:
  decodebench report
  decodebench report -o report.html
  decodebench report latest~1 --format markdown
  decodebench report 7 --variant optimized -o speedups.png
)",
      .flags =
          Flags()
              .repeated("case", "TEXT",
                        "Only cases whose names hold this text or match this glob; may be repeated")
              .repeated("variant", "NAME",
                        "Only this variant, beside the baseline; may be repeated")
              .store()
              .output(Format::ninodes_json),
      .run = report};
}

}  // namespace decodebench::cli
