// What the small charts of a page show.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace decodebench::reports {

enum class Quantity : std::uint8_t {
  time,
  linear_time,  ///< a time that a bar stands for
  speedup,
  bytes,
  number,
  count,
  log_number  ///< a positive number, on a logarithmic scale
};

/// The style for the nth colour. The first is the baseline's grey.
inline std::string colour_class(std::size_t n) {
  constexpr std::size_t colours = 8;
  return "c" + std::to_string(n == 0 ? 0 : 1 + (n - 1) % colours);
}

struct DataPoint {
  double x = 0;
  double y = 0;
  std::string tooltip;  ///< shown on hover. Dots without one are drawn small, and thinned
  double low = 0;       ///< this and the next: the ends of its error bar, if they differ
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
  std::vector<DataPoint> vertical_lines;  ///< upright, at x, labelled by their tips
  std::vector<DataPoint> x_ticks =
      {};  ///< likewise; if there are any, they are the ticks of the x axis
};

/// A variant's samples, with their middle half and median. All are in seconds.
struct Distribution {
  std::string colour;
  std::string name;
  std::vector<double> samples;
  double p25 = 0;
  double median = 0;
  double p75 = 0;
};

}  // namespace decodebench::reports
