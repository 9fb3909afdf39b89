// Formats and parses the store's timestamps, such as "2026-01-31T09:05:00Z". They sort as text.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace decodebench {

std::string timestamp_of(std::chrono::system_clock::time_point moment);
inline std::string timestamp_now() { return timestamp_of(std::chrono::system_clock::now()); }

/// Converts ISO 8601 text to the store's form. The time is optional, follows a T or a space, and
/// may stop at the minute. A time without a zone is taken as UTC.
std::optional<std::string> parse_timestamp(std::string_view text);

/// Returns a stored timestamp's seconds since 1970, or 0 if it is malformed.
std::int64_t unix_time(const std::string& timestamp);

/// Shortens a stored timestamp for readers, as in "2026-01-31 09:05".
std::string readable_time(std::string timestamp);

}  // namespace decodebench
