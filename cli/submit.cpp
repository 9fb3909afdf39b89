// `decodebench submit` runs a campaign in shards on Slurm.
#include "core/operations/submit.hpp"

#include <fmt/core.h>

#include <iostream>

#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"

namespace decodebench::cli {
namespace {

std::vector<std::string> forwarded_flags(const Invocation& invocation,
                                         std::initializer_list<const char*> repeated,
                                         std::initializer_list<const char*> single) {
  std::vector<std::string> args;
  for (const char* flag : repeated) {
    for (const std::string& value : invocation.values(flag))
      args.push_back(fmt::format("--{}={}", flag, value));
  }
  for (const char* flag : single) {
    if (const auto value = invocation.value(flag))
      args.push_back(fmt::format("--{}={}", flag, *value));
  }
  return args;
}

cluster::Submission parse_submission(const Invocation& invocation) {
  cluster::Submission submission{
      .store = invocation.store_path(),
      .count = parse_integer(invocation.value("shards").value_or("")).value_or(0),
      .run_args =
          forwarded_flags(invocation, {"set", "filter", "plugin-path"}, {"label", "interpreter"}),
      .options = forwarded_flags(invocation, {}, {"partition", "gpus", "cpus-per-task", "time"})};
  if (submission.count < 1)
    throw InputError("give --shards N, the number of tasks to split the cases among");
  if (invocation.has("exclusive")) submission.options.emplace_back("--exclusive");
  if (const auto at_once = integer_flag(invocation, "at-once", 1))
    submission.options.push_back(fmt::format("--array=%{}", *at_once));
  for (const std::string& option : invocation.values("sbatch")) {
    if (!option.starts_with('-'))
      throw InputError(
          fmt::format("--sbatch {}: give one whole option, such as --sbatch=--mem=16G", option));
    submission.options.push_back(option);
  }
  return submission;
}

ExitCode submit(const Invocation& invocation) {
  const Output output(invocation);
  catch_interrupts();
  cluster::Submission submission = parse_submission(invocation);
  const campaign::Plan plan = operations::plan_submission(
      campaign_request(invocation), validated_label(invocation.text("label")), submission);
  const analysis::Gates gates(invocation.values("fail-on"), plan.target.has_value());
  if (!invocation.has("wait") &&
      (gates.any() || invocation.has("output") || invocation.has("format"))) {
    throw InputError("--fail-on, --format and -o are for the summary, which takes --wait");
  }
  if (invocation.has("dry-run")) {
    const std::vector<std::int64_t> shards = submission.unfinished();
    std::cout << (shards.empty() ? "# Every shard is done.\n"
                                 : submission.array(shards).listing() + "\n" +
                                       submission.merge({"JOB"}).listing());
    return ExitCode::done;
  }
  operations::submit_shards(submission, print_status);
  if (!invocation.has("wait")) return ExitCode::done;
  const std::int64_t id =
      operations::wait_for_shards(submission, print_status, invocation.has("quiet"));
  const analysis::Summary summary =
      analysis::summarise(store::Store::open(submission.store).load_run(id, detail_for(output)));
  write_summary(invocation, output, summary);
  // An incomplete run here means that the cluster lost a shard, not that the user interrupted it.
  if (!summary.run.is_complete()) return ExitCode::machine_failed;
  return report_gates(gates.judge(summary));
}

}  // namespace

Command submit_command() {
  return {.name = "submit",
          .operands = "CAMPAIGN",
          .summary = "Run a campaign in shards on Slurm, and merge them",
          .long_help = R"(
It sends a job array, and a job that merges once that is over. Submitting again runs only what is
missing. The nodes must see this program, the campaign and the store's folder at the same paths.

Examples:
  decodebench submit sweep.yaml --shards 8 --partition gpu --gpus 1 --time 2:00:00 --wait
  decodebench submit sweep.yaml --shards 8 --exclusive --sbatch=--account=lab --dry-run
)",
          .flags = Flags()
                       .value("shards", "N", "The tasks to split the cases among")
                       .value("at-once", "N", "The most shards that run at a time")
                       .value("partition", "NAME", "For sbatch")
                       .value("gpus", "[TYPE:]N", "For sbatch: of each task")
                       .value("cpus-per-task", "N", "For sbatch")
                       .value("time", "LIMIT", "For sbatch: of each task, as Slurm writes it")
                       .boolean("exclusive", "For sbatch: a whole node for each task")
                       .repeated("sbatch", "OPTION",
                                 "Any other, as in --sbatch=--mem=16G; may be repeated")
                       .boolean("wait", "Show progress, and end with the summary and its exit code")
                       .boolean("dry-run", "Print the scripts; submit nothing")
                       .repeated("filter", "TEXT", "As for run; may be repeated")
                       .repeated("set", "KEY=VALUE", "As for run; may be repeated")
                       .value("label", "TEXT", "A name to find the run by")
                       .repeated("fail-on", "GATE", "As for run, with --wait")
                       .boolean("quiet,q", "Show no progress")
                       .plugin_path()
                       .store()
                       .details()
                       .output(Format::trace),
          .run = submit};
}

}  // namespace decodebench::cli
