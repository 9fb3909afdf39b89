// The contents of one file from another tool, before they are arranged into cases and variants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::importers {

/// The result of one benchmark, command, problem or task.
struct Entry {
  std::string name;
  std::string key;      ///< Equal for entries that do the same work. It defaults to the name.
  std::string variant;  ///< Set if the format has variants of its own, such as data types.
  /// The name in two parts, such as "BM_sort" and "1024", for comparing the families of one file.
  std::string family;
  std::string instance;
  Values parameters;
  std::optional<double> flop;
  double weight = 1;
  ResultRecord result;
  /// The number of runs that failed but have times, because the tool was told to ignore failures.
  std::int64_t failed_runs = 0;
};

struct ParsedFile {
  std::vector<Entry> entries;
  bool compares_families = false;  ///< Whether the tool itself compares a file's entries.
  /// Whether the key alone identifies the work, however its parameters print.
  bool key_is_identity = false;
  std::string title;
  std::string started_at;
  std::string revision;
  Machine machine;
  std::optional<Target> target;
  std::vector<Tuning> tunings;
  std::vector<std::string> warnings;
};

/// Returns whether a time is plausible. Tools write 0, NaN or their largest float for no time.
inline bool is_time(double seconds) { return seconds > 1e-15 && seconds < 1e9; }

/// Adds a sample, unless its time is implausible.
inline void add_sample(ResultRecord& result, double seconds, std::int64_t calls = 1) {
  if (!is_time(seconds)) return;
  result.samples.push_back(
      {.round = std::ssize(result.samples), .calls = calls, .timing = {.wall = Seconds(seconds)}});
}

/// Sets the status to `ok` if the result has a time. A result that has a message is left as it is.
inline void mark_ok_if_timed(ResultRecord& result) {
  if (!result.message.empty()) return;
  if (result.samples.empty() && !result.reported) {
    result.message = "the file has no time for it";
  } else {
    result.status = Status::ok;
  }
}

}  // namespace decodebench::importers
