#include "core/campaign/ranges.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/units.hpp"

namespace decodebench::campaign {
namespace {

constexpr std::size_t max_range_values = 10000;

double parse_range_number(const Node& node, std::string_view what) {
  const std::string& text = node.as_text(what);
  if (const std::optional<double> number = parse_real(text)) return *number;
  if (const std::optional<std::int64_t> bytes = parse_bytes(text))
    return static_cast<double>(*bytes);
  node.where.refuse(fmt::format("{} must be a number or a size, and not '{}'", what, text));
}

/// Returns nth(0), nth(1), ... as far as `last`. The values fall if `last` is below nth(0).
template <class Nth>
std::vector<Node> values_up_to(const Node& range, double last, const Nth& nth) {
  const double direction = last < nth(0) ? -1 : 1;
  // Allow for rounding, so that a range up to 0.3 includes 0.1 + 2 * 0.1.
  const double tolerance = 1e-9 * std::min(std::abs(nth(1) - nth(0)), std::abs(last - nth(0)));
  std::vector<Node> values;
  for (int n = 0; direction * (nth(n) - last) <= tolerance; ++n) {
    if (values.size() == max_range_values)
      range.where.refuse(fmt::format("this range has over {} values", max_range_values));
    const double value = std::abs(nth(n)) <= tolerance ? 0 : nth(n);
    values.push_back({.kind = Node::Kind::scalar,
                      .where = range.where,
                      .text = value == std::round(value) ? fmt::format("{:.0f}", value)
                                                         : fmt::format("{:.12g}", value)});
  }
  return values;
}

std::vector<Node> powers_of_two(const Node& ends) {
  if (ends.kind != Node::Kind::list || ends.items.size() != 2)
    ends.where.refuse("powers_of_two takes the first and the last, such as [64, 4096]");
  std::vector<double> bounds;
  for (const Node& end : ends.items) {
    bounds.push_back(parse_range_number(end, "a power of two"));
    if (int exponent = 0; std::frexp(bounds.back(), &exponent) != 0.5) {
      end.where.refuse(fmt::format(
          "{} is no power of two; give the values themselves, such as [64, 4096]", end.text));
    }
  }
  const double factor = bounds[1] < bounds[0] ? 0.5 : 2;
  return values_up_to(ends, bounds[1], [&](double n) { return bounds[0] * std::pow(factor, n); });
}

}  // namespace

std::vector<Node> values_in_range(const Node& range) {
  range.allow_only({"from", "to", "step", "factor", "powers_of_two", "file"}, "a range");
  if (range.items.size() == 1 && range.items[0].name == "powers_of_two")
    return powers_of_two(range.items[0]);
  const Node* from = range.find("from");
  const Node* to = range.find("to");
  const Node* step = range.find("step");
  const Node* factor = range.find("factor");
  if (from == nullptr || to == nullptr ||
      range.items.size() != (step != nullptr || factor != nullptr ? 3 : 2)) {
    range.where.refuse(
        "write a range as {from: 256, to: 1024, step: 256}, {from: 1, to: 1000, factor: 10} or "
        "{powers_of_two: [64, 4096]}");
  }
  const double first = parse_range_number(*from, "from");
  const double last = parse_range_number(*to, "to");
  if (last < first)
    to->where.refuse(fmt::format("to ({}) must not be below from ({})", to->text, from->text));
  if (factor != nullptr) {
    const double ratio = parse_range_number(*factor, "factor");
    if (ratio <= 1) factor->where.refuse("factor must be above 1");
    if (first <= 0) from->where.refuse("with a factor, from must be above 0");
    return values_up_to(range, last, [&](double n) { return first * std::pow(ratio, n); });
  }
  const double stride = step != nullptr ? parse_range_number(*step, "step") : 1;
  if (step != nullptr && stride <= 0) step->where.refuse("step must be above 0");
  return values_up_to(range, last, [&](double n) { return first + n * stride; });
}

}  // namespace decodebench::campaign
