#include "core/base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>

#include "core/base/text.hpp"

namespace decodebench {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

// Doubles hold every whole number up to 2^53.
constexpr double largest_exact = 9007199254740992.0;

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* first = text.data();
  const char* last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, number);
  if (error != std::errc() || end != last) return std::nullopt;
  return number;
}

std::optional<double> parse_with_unit(std::string_view text, std::initializer_list<Unit> units) {
  const std::size_t split = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = parse_real(text.substr(0, split));
  const std::string suffix = lower_case(trim(text.substr(split)));
  const auto* unit = std::ranges::find(units, suffix, &Unit::name);
  if (!number || unit == units.end()) return std::nullopt;
  return *number * unit->size;
}

/// Formats an amount in the largest unit of which it is at least 1. `units` are in ascending order.
std::string three_figures(double amount, std::initializer_list<Unit> units) {
  const Unit* unit = units.begin();
  while (unit + 1 != units.end() && std::abs(amount) >= 0.9995 * (unit + 1)->size) ++unit;
  const double scaled = amount / unit->size;
  const int decimals = (std::abs(scaled) < 99.95 ? 1 : 0) + (std::abs(scaled) < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}", scaled, decimals, unit->name);
}

}  // namespace

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  const std::optional<double> number = parse_whole_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto exact = parse_whole_text<std::int64_t>(text)) return exact;
  const std::optional<double> number = parse_real(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > largest_exact) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*number);
}

std::optional<Seconds> parse_duration(std::string_view text) {
  // clang-format off
  const std::optional<double> seconds = parse_with_unit(text, {
      {"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
      {"", 1}, {"s", 1}, {"sec", 1}, {"second", 1}, {"seconds", 1},
      {"m", 60}, {"min", 60}, {"mins", 60}, {"minute", 60}, {"minutes", 60},
      {"h", 3600}, {"hour", 3600}, {"hours", 3600}});
  // clang-format on
  if (!seconds || !std::isfinite(*seconds)) return std::nullopt;
  return Seconds(*seconds);
}

std::optional<std::int64_t> parse_bytes(std::string_view text) {
  // clang-format off
  const std::optional<double> bytes = parse_with_unit(text, {
      {"", 1}, {"b", 1}, {"kb", 1e3}, {"mb", 1e6}, {"gb", 1e9}, {"tb", 1e12},
      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}});
  // clang-format on
  if (!bytes || std::abs(*bytes) > largest_exact) return std::nullopt;
  return std::llround(*bytes);
}

std::string format_time(Seconds time) {
  return three_figures(time.count(), {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});
}

std::string format_rough_time(Seconds time) {
  if (time.count() < 99.5) return fmt::format("{:.0f} s", std::max(time.count(), 1.0));
  const double minutes = std::round(time.count() / 60);
  if (minutes < 100) return fmt::format("{:.0f} min", minutes);
  return fmt::format("{:.0f} h {:.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string format_bytes(std::int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  return three_figures(static_cast<double>(bytes),
                       {{"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
}

std::string format_flop(double flop) {
  return three_figures(
      flop, {{"FLOP", 1}, {"kFLOP", 1e3}, {"MFLOP", 1e6}, {"GFLOP", 1e9}, {"TFLOP", 1e12}});
}

std::string format_time_change(double improvement_percent) {
  return fmt::format("{:.1f}% {} time", std::abs(improvement_percent),
                     improvement_percent >= 0 ? "less" : "more");
}

std::string metric_unit(std::string_view name) {
  for (const auto& [ending, unit] : {std::pair{"_s", "s"},
                                     {"_hz", "Hz"},
                                     {"_bytes", "B"},
                                     {"_j", "J"},
                                     {"_w", "W"},
                                     {"_celsius", "°C"},
                                     {"_percent", "%"}}) {
    if (name.ends_with(ending)) return name.ends_with("_per_s") ? "1/s" : unit;
  }
  return "";
}

}  // namespace decodebench
