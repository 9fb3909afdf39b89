#include "core/cluster/slurm.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/system/process.hpp"

namespace decodebench::cluster {
namespace {

system::ProcessResult run_slurm_command(const std::vector<std::string>& argv) {
  system::ProcessResult output = system::run_and_capture(argv);
  if (output.exited_with(127)) {
    throw InputError(fmt::format(
        "there is no Slurm here: {} was not found. Without it, give each machine "
        "'decodebench run CAMPAIGN --shard I/N --db I.db', and join those with 'decodebench merge'",
        argv.front()));
  }
  return output;
}

}  // namespace

JobId submit(const Job& job, const std::filesystem::path& file) {
  write_file(file, job.listing());
  std::vector<std::string> argv{"sbatch", "--parsable"};
  argv.insert(argv.end(), job.options.begin(), job.options.end());
  argv.push_back(file);
  const system::ProcessResult output = run_slurm_command(argv);
  // The last line is "ID" or "ID;CLUSTER". A site may print others before it.
  const std::vector<std::string> fields = split(output.out.substr(output.out.rfind('\n') + 1), ';');
  if (!output.exited_with(0) || fields.empty())
    throw InputError("sbatch refused the job:\n" + output.err);
  return {fields.front(), fields.size() > 1 ? fields[1] : ""};
}

QueueStatus query_queue(const std::string& names, const std::string& clusters) {
  std::vector<std::string> argv{"squeue",          "--me",       "--all", "--noheader", "--array",
                                "--name=" + names, "--format=%T"};
  if (!clusters.empty()) argv.push_back("--clusters=" + clusters);
  const system::ProcessResult output = run_slurm_command(argv);
  if (!output.exited_with(0)) return {.error = "squeue failed: " + output.err};
  QueueStatus queue;
  for (const std::string& state : split(output.out, '\n')) {
    if (!state.starts_with("CLUSTER:")) ++(state == "PENDING" ? queue.waiting : queue.running);
  }
  return queue;
}

}  // namespace decodebench::cluster
