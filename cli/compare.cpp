// `decodebench compare` compares two stored runs.
#include <fmt/core.h>

#include <algorithm>

#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/operations/commits.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

double parse_percent(std::string_view text, const std::string& flag) {
  if (text.ends_with('%')) text.remove_suffix(1);
  const double percent = parse_real(text).value_or(-1);
  if (percent < 0 || percent > 1000) throw InputError(flag + ": give a percentage from 0 to 1000");
  return percent;
}

analysis::ComparisonRules comparison_rules(const Invocation& invocation, const RunRecord& run) {
  analysis::ComparisonRules rules;
  // The drift stays above 0, because exactly 0 would mean that the samples were paired.
  if (const auto text = invocation.value("drift"))
    rules.drift = std::max(parse_percent(*text, "--drift " + *text) / 100, 1e-12);
  for (const std::string& text : invocation.values("threshold")) {
    const std::size_t percent_start = text.rfind('=') + 1;
    const std::string pattern = text.substr(0, std::max<std::size_t>(percent_start, 1) - 1);
    rules.thresholds.push_back(
        {pattern, parse_percent(text.substr(percent_start), "--threshold " + text)});
    if (std::ranges::none_of(run.cases, [&](const CaseRecord& item) {
          return matches_loosely(item.name, pattern);
        })) {
      throw InputError(fmt::format("--threshold {}: run {} has no such case; {}", text, run.id,
                                   suggest(pattern, names_of(run.cases))));
    }
  }
  return rules;
}

ExitCode compare(const Invocation& invocation) {
  const Output output(invocation);
  const auto store = store::Store::open(invocation.store_path());
  RunRecord a = store.load_run(operations::find_run(store, invocation.operands[0]));
  RunRecord b = store.load_run(operations::find_run(store, invocation.operands[1]));
  const analysis::Gates gates(invocation.values("fail-on"), b.target.has_value());
  if (a.id == b.id) {
    const std::string same = fmt::format("A and B are both run {}", a.id);
    if (gates.any()) throw InputError(same + ", so no gate could fail");
    print_status(same + ".");
  }
  const analysis::ComparisonRules rules = comparison_rules(invocation, b);
  const analysis::Comparison comparison =
      analysis::compare(store, std::move(a), std::move(b), rules);
  output.write(reports::render(comparison, output.format(), {invocation.has("details")}));
  return report_gates(gates.judge(comparison));
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .operands = "A B",
      .summary = "Say how a later run, B, differs from an earlier one, A",
      .long_help = R"(
A and B are ids, labels, git revisions, starts of UUIDs, latest or latest~N. Cases pair by the work
that they do, and variants by name. Two runs are weaker evidence than one that races both builds.

Examples:
  decodebench compare latest~1 latest
  decodebench compare main pr-41 --fail-on regression --threshold 2 --threshold Small=15
  decodebench compare 7 9 --format markdown
)",
      .flags =
          Flags()
              .repeated("fail-on", "GATE", gates_help)
              .repeated(
                  "threshold", "[CASE=]PERCENT",
                  "The smallest change that counts (default: the case's own in B); may be repeated")
              .value("drift", "PERCENT",
                     "The allowance for drift (default: from the history, or else 7 for times and "
                     "2 for speedups)")
              .store()
              .details()
              .output(Format::png),
      .run = compare};
}

}  // namespace decodebench::cli
