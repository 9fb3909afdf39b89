// What one file of another tool holds, before it is arranged into cases and variants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::importers {

/// The result of one benchmark, command, problem or task.
struct Entry {
  std::string name;
  std::string key;      ///< equal for entries that do the same work; the name, if empty
  std::string variant;  ///< where the format itself has variants, as data types are
  /// The name in two parts, "BM_sort" and "1024", so that one file's families can be raced.
  std::string family;
  std::string instance;
  Values parameters;
  std::optional<double> flop;
  double weight = 1;
  ResultRecord result;
  std::int64_t failed_runs = 0;  ///< that have times all the same, since the tool was told to go on
};

struct Reading {
  std::vector<Entry> entries;
  bool races_families = false;  ///< the tool itself compares a file's entries with each other
  bool keys_suffice = false;    ///< one key is one piece of work, however its parameters print
  std::string title;
  std::string started_at;
  std::string revision;
  Machine machine;
  std::optional<Target> target;
  std::vector<Tuning> tunings;
  std::vector<std::string> warnings;
};

/// Whether a call can have taken this long. Tools write 0, NaN or their largest float for no time.
inline bool is_time(double seconds) { return seconds > 1e-15 && seconds < 1e9; }

/// Adds the sample if it is a time.
inline void add_sample(ResultRecord& result, double seconds, std::int64_t calls = 1) {
  if (!is_time(seconds)) return;
  result.samples.push_back(
      {.round = std::ssize(result.samples), .calls = calls, .timing = {.wall = Seconds(seconds)}});
}

/// Makes the result `ok` if it has a time, unless it has been given a message.
inline void settle(ResultRecord& result) {
  if (!result.message.empty()) return;
  if (result.samples.empty() && !result.reported) {
    result.message = "the file has no time for it";
  } else {
    result.status = Status::ok;
  }
}

}  // namespace decodebench::importers
