// The filters and results of queries over many runs. These queries read no samples.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/records/run.hpp"

namespace decodebench::store {

/// Selects runs or series. Every field that is not empty must match.
struct Filter {
  std::string campaign;   ///< A substring of the campaign's name, or a glob.
  std::string case_name;  ///< A substring of the case's name, or a glob.
  std::string machine;    ///< A substring of the host's or the CPU's name, or a glob.
  std::string variant;    ///< The variant's whole name, or a glob.
  std::string label;      ///< The whole label, or a glob.
  std::string revision;   ///< A prefix of the revision.
  std::string series;     ///< A prefix of the series' hash.
  std::string since;      ///< The earliest timestamp, inclusive.
  std::string until;      ///< The latest timestamp, inclusive.
  /// A case's parameters or a variant's options, with their values as a user writes them.
  std::vector<std::pair<std::string, std::string>> parameters;
  std::string commit = {};  ///< The commit hash that `revision` resolves to, which also matches.
};

struct RunListing {
  RunRecord run;  ///< The run without its cases, plugins, tunings and campaign text.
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
  double time_error = 0;  ///< The standard error of the median's logarithm, or 0 if unknown.
  std::optional<Commit> commit = {};
  std::string slower_than = {};  ///< See RunRecord::slower_than.

  [[nodiscard]] std::string subject() const { return commit ? commit->subject : ""; }
};

/// The results of one variant on one case and machine over time, named as in their latest run.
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
  std::vector<Point> points;  ///< The results that were not skipped, oldest first.
  bool has_older = false;     ///< Whether the limit on points left out older results.
};

}  // namespace decodebench::store
