#include "core/campaign/ranges.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/base/units.hpp"

namespace decodebench::campaign {
namespace {

constexpr std::size_t longest_range = 10000;

double number_in(const Node& node, std::string_view what) {
  const std::string& text = node.as_text(what);
  if (const std::optional<double> number = parse_real(text)) return *number;
  if (const std::optional<std::int64_t> bytes = parse_bytes(text))
    return static_cast<double>(*bytes);
  node.where.refuse(fmt::format("{} must be a number or a size, and not '{}'", what, text));
}

/// `nth` gives rising values, or falling ones if `last` is below the first.
template <class Nth>
std::vector<Node> values_up_to(const Node& range, double last, const Nth& nth) {
  const double sense = last < nth(0) ? -1 : 1;
  // So that 0.1 + 2 * 0.1 reaches 0.3.
  const double slack = 1e-9 * std::min(std::abs(nth(1) - nth(0)), std::abs(last - nth(0)));
  std::vector<Node> values;
  for (int n = 0; sense * (nth(n) - last) <= slack; ++n) {
    if (values.size() == longest_range)
      range.where.refuse(fmt::format("this range has over {} values", longest_range));
    const double value = std::abs(nth(n)) <= slack ? 0 : nth(n);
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
  std::vector<double> both;
  for (const Node& end : ends.items) {
    both.push_back(number_in(end, "a power of two"));
    if (int exponent = 0; std::frexp(both.back(), &exponent) != 0.5) {
      end.where.refuse(fmt::format(
          "{} is no power of two; give the values themselves, such as [64, 4096]", end.text));
    }
  }
  const double factor = both[1] < both[0] ? 0.5 : 2;
  return values_up_to(ends, both[1], [&](double n) { return both[0] * std::pow(factor, n); });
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
  const double first = number_in(*from, "from");
  const double last = number_in(*to, "to");
  if (last < first)
    to->where.refuse(fmt::format("to ({}) must not be below from ({})", to->text, from->text));
  if (factor != nullptr) {
    const double times = number_in(*factor, "factor");
    if (times <= 1) factor->where.refuse("factor must be above 1");
    if (first <= 0) from->where.refuse("with a factor, from must be above 0");
    return values_up_to(range, last, [&](double n) { return first * std::pow(times, n); });
  }
  const double gap = step != nullptr ? number_in(*step, "step") : 1;
  if (step != nullptr && gap <= 0) step->where.refuse("step must be above 0");
  return values_up_to(range, last, [&](double n) { return first + n * gap; });
}

}  // namespace decodebench::campaign
