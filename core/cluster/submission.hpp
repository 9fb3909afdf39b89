// A campaign as Slurm jobs: their folder, scripts and options. It starts nothing.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace decodebench::cluster {

struct Job {
  std::vector<std::string> options;  ///< for sbatch
  std::string script;

  /// The script, with the command that submits it as a comment.
  [[nodiscard]] std::string listing() const;
};

struct JobId {
  std::string number;
  std::string cluster;  ///< empty unless sbatch names it
};

/// Paths are absolute, and on a file system that the nodes share. None goes into an sbatch option,
/// where '%' and quotes have meanings of their own.
struct Submission {
  /// A task leaves a file when it is over, so that no store need be opened while one is written.
  [[nodiscard]] std::vector<std::int64_t> unfinished() const;
  [[nodiscard]] std::vector<std::filesystem::path> shard_stores() const;
  [[nodiscard]] std::filesystem::path log_of(std::int64_t shard) const;

  [[nodiscard]] Job array(const std::vector<std::int64_t>& shards) const;
  [[nodiscard]] Job merge(const JobId& array) const;
  /// Those that the user's options or environment name; empty for the local one.
  [[nodiscard]] std::string clusters() const;
  /// The job names of every submission that merges into this store, with commas.
  [[nodiscard]] std::string names_sharing_store() const;

  std::string name;  ///< of both jobs, by which they are found again
  std::filesystem::path program;
  std::filesystem::path working_folder;
  std::filesystem::path folder;  ///< for the shards' stores and logs
  std::filesystem::path store;
  std::int64_t count = 0;
  std::vector<std::string> run_words;  ///< the campaign, and the options for `run`
  std::vector<std::string> options;    ///< the user's, for sbatch
};

}  // namespace decodebench::cluster
