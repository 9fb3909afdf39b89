// A report's main table, with a row for each variant on each case. Every format uses these rows.
#pragma once

#include <algorithm>

#include "reports/document/formatting.hpp"

namespace decodebench::reports {

struct SpeedupTable {
  struct Row {
    std::string case_name;
    std::string variant;
    std::optional<Speedup> speedup;
    std::optional<Seconds> baseline_time;
    std::optional<Seconds> time;
    std::string verdict;  ///< the verdict, or else why there is no speedup
    Status status = Status::ok;
    bool is_baseline = false;
    /// If the run had several kinds of machine, the first row of each kind has its title here.
    std::string machine;
    std::string memory;
    std::string output;
    std::string doubt;  ///< why the verdict is inconclusive, if it is

    /// These three are empty if the row has no speedup.
    [[nodiscard]] Cell ratio() const { return speedup ? ratio_cell(speedup->value) : ""; }
    [[nodiscard]] Cell interval() const {
      return speedup && speedup->interval ? Cell(interval_text(*speedup), speedup->interval->low)
                                          : "";
    }
    [[nodiscard]] std::string speedup_verdict() const { return speedup ? verdict : ""; }
  };

  /// Returns the rows that get a bar: all but the baseline's, or all if nothing is compared.
  [[nodiscard]] std::vector<Row> plotted_rows() const {
    std::vector<Row> plotted = rows;
    if (has_speedups) std::erase_if(plotted, [](const Row& row) { return row.is_baseline; });
    return plotted;
  }

  std::string baseline;
  std::string time_heading;   ///< the heading over the other variants' times
  bool has_speedups = false;  ///< if false, the bars show times
  std::vector<Row> rows;
};

inline bool has_several_variants(const std::vector<SpeedupTable::Row>& rows) {
  return std::ranges::any_of(rows,
                             [&](const auto& row) { return row.variant != rows.front().variant; });
}

/// The CSS class that colours a result: its verdict's name, "failed" or "plain".
inline std::string verdict_class(const std::optional<Speedup>& speedup, bool failed) {
  return std::string(speedup ? name_of(speedup->verdict) : failed ? "failed" : "plain");
}

}  // namespace decodebench::reports
