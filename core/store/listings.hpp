// What can be asked of many runs at once, and what comes back. None of it reads a sample.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::store {

/// All that is given must hold. An empty text lets everything through.
struct Filter {
  std::string campaign;  ///< this and the next two: a part of the name, or a glob
  std::string case_name;
  std::string machine;  ///< its host or its CPU
  std::string variant;  ///< this and the next: the whole name, or a glob
  std::string label;
  std::string revision;  ///< this and the next: its start
  std::string series;
  std::string since;  ///< this and the next: timestamps, inclusive
  std::string until;
  /// A case's parameters or a variant's options, with their values as a user writes them.
  std::vector<std::pair<std::string, std::string>> parameters;
  std::string commit = {};  ///< the hash that `revision` is a name of, which matches too
};

struct RunListing {
  RunRecord run;  ///< without its cases, plugins, tunings and campaign text
  std::string host;
  std::int64_t cases = 0;
  std::int64_t variants = 0;
  std::int64_t failures = 0;
};

/// One result of a series.
struct Point {
  std::int64_t run = 0;
  std::string started_at;
  std::string label;
  std::string revision;
  std::string plugin_hash;
  Status status = Status::ok;
  std::int64_t samples = 0;
  std::optional<Seconds> median;
  std::optional<double> speedup;
  std::optional<double> speedup_low;
  std::optional<double> speedup_high;
  std::string baseline;
  std::string baseline_series;
  double time_error = 0;  ///< the standard error of the median's logarithm; 0 if unknown
  std::optional<Commit> commit = {};
  std::string slower_than = {};  ///< as in RunRecord

  [[nodiscard]] std::string subject() const { return commit ? commit->subject : ""; }
};

/// Named as in its latest run.
struct Series {
  std::string identity;
  std::string campaign;
  std::string case_name;
  std::string workload;
  Values parameters;
  Values settings;
  Texts fingerprints;
  std::string variant;
  Values options;
  Texts env;
  std::string device;
  Machine machine;
  double threshold_percent = 1;
  std::vector<Point> points;  ///< oldest first, without the skipped
  bool has_older = false;     ///< than the limit let through
};

}  // namespace decodebench::store
