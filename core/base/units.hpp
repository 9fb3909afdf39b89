// Parses numbers, durations and sizes as people write them, and formats them for people to read.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace decodebench {

using Seconds = std::chrono::duration<double>;

/// Returns the time on a monotonic clock, whose start is arbitrary.
inline Seconds steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// Parses true, yes, on, 1 and their opposites, ignoring case.
std::optional<bool> parse_bool(std::string_view text);
/// Parses a finite number, such as "0.5", "+2", "1e-4".
std::optional<double> parse_real(std::string_view text);
/// Parses a whole number, such as "512", "512.0", "1e3".
std::optional<std::int64_t> parse_integer(std::string_view text);
/// Parses a duration, such as "120s", "2 min", "500ms". A bare number is seconds.
std::optional<Seconds> parse_duration(std::string_view text);
/// Parses a size, such as "512MiB", "2 GB". A bare number is bytes.
std::optional<std::int64_t> parse_bytes(std::string_view text);

/// Formats a measured time to three significant figures, such as "4.95 s", "12.0 ms".
std::string format_time(Seconds time);
/// Formats an estimate, such as "40 s", "3 min", "2 h 10 min".
std::string format_rough_time(Seconds time);
/// Formats a size in binary units, such as "410 MiB", "1.10 GiB".
std::string format_bytes(std::int64_t bytes);
/// Formats a count of operations, such as "622 GFLOP".
std::string format_flop(double flop);

/// Formats an improvement as "35.2% less time", or a negative one as "35.2% more time".
std::string format_time_change(double improvement_percent);

/// Returns the unit that a metric's suffix gives, as "Hz" for "clock_hz". A count or flag has none.
std::string metric_unit(std::string_view name);

}  // namespace decodebench
