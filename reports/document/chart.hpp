// The data of the small charts in an HTML report. reports/plot draws them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace decodebench::reports {

/// What an axis measures, which decides its scale and its labels.
enum class Quantity : std::uint8_t {
  time,
  linear_time,  ///< a time on a linear scale from zero, for bars
  speedup,
  bytes,
  number,
  count,
  log_number  ///< a positive number, on a logarithmic scale
};

/// The CSS class of the nth colour. Colour 0 is the baseline's grey, and the others repeat.
inline std::string colour_class(std::size_t n) {
  constexpr std::size_t colours = 8;
  return "c" + std::to_string(n == 0 ? 0 : 1 + (n - 1) % colours);
}

struct DataPoint {
  double x = 0;
  double y = 0;
  /// Points without a tooltip are drawn small, and overlapping ones are drawn only once.
  std::string tooltip;
  double low = 0;  ///< the error bar runs from `low` to `high`, if they differ
  double high = 0;
  std::string link = {};
};

struct DataSet {
  std::string colour;
  std::vector<DataPoint> points;
  bool connected = false;
};

struct Chart {
  Quantity x_quantity = Quantity::number;
  std::string x_title;
  Quantity y_quantity = Quantity::time;
  std::string y_title;
  std::vector<DataSet> datasets;
  /// Each vertical line stands at its `x`, and is labelled with its tooltip.
  std::vector<DataPoint> vertical_lines;
  /// If not empty, these replace the x axis' automatic ticks. Their tooltips are the labels.
  std::vector<DataPoint> x_ticks = {};
};

/// A variant's samples and their quartiles, in seconds.
struct Distribution {
  std::string colour;
  std::string name;
  std::vector<double> samples;
  double p25 = 0;
  double median = 0;
  double p75 = 0;
};

}  // namespace decodebench::reports
