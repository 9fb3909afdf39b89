#include "core/cluster/slurm.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/system/process.hpp"

namespace decodebench::cluster {
namespace {

system::ProcessResult call(const std::vector<std::string>& command) {
  system::ProcessResult said = system::run_and_capture(command);
  if (said.exited_with(127)) {
    throw InputError(fmt::format(
        "there is no Slurm here: {} was not found. Without it, give each machine "
        "'decodebench run CAMPAIGN --shard I/N --db I.db', and join those with 'decodebench merge'",
        command.front()));
  }
  return said;
}

}  // namespace

JobId submit(const Job& job, const std::filesystem::path& file) {
  write_file(file, job.listing());
  std::vector<std::string> command{"sbatch", "--parsable"};
  command.insert(command.end(), job.options.begin(), job.options.end());
  command.push_back(file);
  const system::ProcessResult said = call(command);
  // The last line is "ID" or "ID;CLUSTER". A site may print others before it.
  const std::vector<std::string> last = split(said.out.substr(said.out.rfind('\n') + 1), ';');
  if (!said.exited_with(0) || last.empty())
    throw InputError("sbatch refused the job:\n" + said.err);
  return {last.front(), last.size() > 1 ? last[1] : ""};
}

Queue look_at_queue(const std::string& names, const std::string& clusters) {
  std::vector<std::string> command{
      "squeue", "--me", "--all", "--noheader", "--array", "--name=" + names, "--format=%T"};
  if (!clusters.empty()) command.push_back("--clusters=" + clusters);
  const system::ProcessResult said = call(command);
  if (!said.exited_with(0)) return {.trouble = "squeue failed: " + said.err};
  Queue queue;
  for (const std::string& state : split(said.out, '\n')) {
    if (!state.starts_with("CLUSTER:")) ++(state == "PENDING" ? queue.waiting : queue.running);
  }
  return queue;
}

}  // namespace decodebench::cluster
