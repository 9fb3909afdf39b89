// Numbers, durations and sizes: as people write them, and as people read them.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace decodebench {

using Seconds = std::chrono::duration<double>;

/// Time on a clock that never goes back, from an arbitrary start.
inline Seconds steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// true, yes, on and their opposites, in any case.
std::optional<bool> parse_bool(std::string_view text);
/// A finite number: "0.5", "+2", "1e-4".
std::optional<double> parse_real(std::string_view text);
/// A whole number: "512", "512.0", "1e3".
std::optional<std::int64_t> parse_integer(std::string_view text);
/// "120", "120s", "2 min", "500ms". A bare number is seconds.
std::optional<Seconds> parse_duration(std::string_view text);
/// "4096", "512MiB", "2 GB". A bare number is bytes.
std::optional<std::int64_t> parse_bytes(std::string_view text);

/// A measured time to three figures: "4.95 s", "12.0 ms".
std::string format_time(Seconds time);
/// A rough length: "40 s", "3 min", "2 h 10 min".
std::string format_rough_time(Seconds time);
/// "410 MiB", "1.10 GiB".
std::string format_bytes(std::int64_t bytes);
/// "622 GFLOP".
std::string format_flop(double flop);

/// "35.2% less time"
std::string format_time_change(double improvement_percent);

/// What a metric's name ends in: "Hz" for "clock_hz". Empty for a count or a flag.
std::string metric_unit(std::string_view name);

}  // namespace decodebench
