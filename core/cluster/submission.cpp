#include "core/cluster/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "core/base/text.hpp"
#include "core/store/store.hpp"

namespace decodebench::cluster {
namespace {

std::string quote_args(const std::vector<std::string>& args) {
  std::string line;
  for (const std::string& arg : args) line += " " + shell_quote(arg);
  return line;
}

/// Returns the option's value if it has the form --NAME=VALUE, or -LVALUE with this letter.
std::optional<std::string> option_value(const std::string& option, const std::string& name,
                                        const std::string& letter) {
  if (option.starts_with("--" + name + "=")) return option.substr(name.size() + 3);
  if (!option.starts_with("-" + letter)) return std::nullopt;
  return std::string(trim(option.substr(2)));
}

/// Returns whether an sbatch option concerns only the measuring jobs. The merge job keeps all other
/// options, because a site may require them.
bool is_for_measuring(const std::string& option) {
  constexpr std::array prefixes{"--gpu",         "-G",      "--gres",     "--exclusive",
                                "--cpus-",       "-c",      "--ntasks",   "-n",
                                "--nodes",       "-N",      "--array",    "-a",
                                "--mem-per-gpu", "--tres-", "--licenses", "-L",
                                "--dependency",  "-d",      "--nodelist", "-w"};
  return std::ranges::any_of(prefixes,
                             [&](const char* prefix) { return option.starts_with(prefix); });
}

}  // namespace

std::string Job::listing() const {
  const std::size_t second_line = script.find('\n') + 1;
  return script.substr(0, second_line) + "# sbatch" + printable(quote_args(options)) + "\n" +
         script.substr(second_line);
}

std::vector<std::int64_t> Submission::unfinished() const {
  std::vector<std::int64_t> shards;
  for (std::int64_t shard = 1; shard <= count; ++shard) {
    std::error_code ignored;
    if (!std::filesystem::exists(folder / fmt::format("shard-{}.done", shard), ignored) ||
        !store::Store::exists(folder / fmt::format("shard-{}.db", shard))) {
      shards.push_back(shard);
    }
  }
  return shards;
}

std::vector<std::filesystem::path> Submission::shard_stores() const {
  std::vector<std::filesystem::path> stores;
  for (std::int64_t shard = 1; shard <= count; ++shard)
    stores.push_back(folder / fmt::format("shard-{}.db", shard));
  std::erase_if(stores,
                [](const std::filesystem::path& file) { return !store::Store::exists(file); });
  return stores;
}

std::filesystem::path Submission::log_of(std::int64_t shard) const {
  return folder / fmt::format("shard-{}.log", shard);
}

Job Submission::array(const std::vector<std::int64_t>& shards) const {
  Job job{{"--requeue", "--output=/dev/null"}};
  std::string limit;
  for (const std::string& option : options) {
    const std::optional<std::string> tasks = option_value(option, "array", "a");
    if (!tasks) job.options.push_back(option);
    if (tasks && tasks->find('%') != std::string::npos) limit = tasks->substr(tasks->find('%'));
  }
  std::string list = as_ranges(shards) + limit;
  std::erase(list, ' ');
  job.options.insert(job.options.end(), {"--job-name=" + name, "--array=" + list});
  job.script = fmt::format(R"sh(#!/bin/sh
shard={}/shard-$SLURM_ARRAY_TASK_ID
exec >>"$shard.log" 2>&1
cd {} || exit 4
rm -f "$shard.done"
# At a cancellation or the time limit, wait for the run to save what it has.
trap : TERM
{} run{} --resume --shard "$SLURM_ARRAY_TASK_ID/{}" --db "$shard.db"
status=$?
# A variant that failed has been measured too.
case $status in 0 | 3) : >"$shard.done" && exit 0 ;; esac
exit "$status"
)sh",
                           shell_quote(folder.string()), shell_quote(working_folder.string()),
                           shell_quote(program.string()), quote_args(run_args), count);
  return job;
}

std::string Submission::clusters() const {
  const char* from_environment = std::getenv("SBATCH_CLUSTERS");
  std::string named = from_environment != nullptr ? from_environment : "";
  for (const std::string& option : options) {
    for (const char* spelling : {"clusters", "cluster"})
      named = option_value(option, spelling, "M").value_or(named);
  }
  return named;
}

std::string Submission::names_sharing_store() const {
  std::string names = name;
  std::error_code ignored;
  for (const auto& other : std::filesystem::directory_iterator(folder.parent_path(), ignored)) {
    if (other.path() != folder) names += ",decodebench-" + other.path().filename().string();
  }
  return names;
}

Job Submission::merge(const JobId& array) const {
  Job job{{"--output=/dev/null"}};
  std::ranges::remove_copy_if(options, std::back_inserter(job.options), is_for_measuring);
  // Use the cluster that accepted the array, because a job's number means nothing elsewhere.
  if (!clusters().empty() && !array.cluster.empty() && clusters() != array.cluster)
    job.options.push_back("--clusters=" + array.cluster);
  job.options.insert(job.options.end(),
                     {"--job-name=" + name, "--dependency=afterany:" + array.number});
  job.script = fmt::format(R"sh(#!/bin/sh
cd {} || exit 4
exec >>merge.log 2>&1
exec {} merge shard-*.db --db {}
)sh",
                           shell_quote(folder.string()), shell_quote(program.string()),
                           shell_quote(store.string()));
  return job;
}

}  // namespace decodebench::cluster
