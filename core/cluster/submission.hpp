// Describes a campaign as Slurm jobs: their folder, scripts and options. It starts no process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace decodebench::cluster {

struct Job {
  std::vector<std::string> options;  ///< The options for sbatch.
  std::string script;

  /// Returns the script, with the command that submits it added as a comment.
  [[nodiscard]] std::string listing() const;
};

struct JobId {
  std::string number;
  std::string cluster;  ///< Empty unless sbatch names it.
};

/// A job array that runs a campaign's shards, and a job that merges them. The paths must be
/// absolute and on a file system that the nodes share. No path goes into an sbatch option, where
/// '%' and quotes have special meanings.
struct Submission {
  /// Returns the numbers of the unfinished shards. Each task leaves a marker file when it finishes,
  /// so that no store has to be opened while it is being written.
  [[nodiscard]] std::vector<std::int64_t> unfinished() const;
  [[nodiscard]] std::vector<std::filesystem::path> shard_stores() const;
  [[nodiscard]] std::filesystem::path log_of(std::int64_t shard) const;

  [[nodiscard]] Job array(const std::vector<std::int64_t>& shards) const;
  [[nodiscard]] Job merge(const JobId& array) const;
  /// Returns the clusters that the user's options or environment name, or "" for the local cluster.
  [[nodiscard]] std::string clusters() const;
  /// Returns the comma-separated job names of every submission that merges into this store.
  [[nodiscard]] std::string names_sharing_store() const;

  std::string name;  ///< The name of both jobs, by which they are found again.
  std::filesystem::path program;
  std::filesystem::path working_folder;
  std::filesystem::path folder;  ///< The folder for the shards' stores and logs.
  std::filesystem::path store;
  std::int64_t count = 0;
  std::vector<std::string> run_args;  ///< The campaign and the options for `run`.
  std::vector<std::string> options;   ///< The user's options for sbatch.
};

}  // namespace decodebench::cluster
