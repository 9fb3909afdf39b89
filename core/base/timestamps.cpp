#include "core/base/timestamps.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <ctime>

namespace decodebench {

std::string timestamp_of(std::chrono::system_clock::time_point moment) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(moment)));
}

std::optional<std::string> parse_timestamp(std::string_view text) {
  const std::string whole(text);
  std::tm parts{};
  const char* rest = ::strptime(whole.c_str(), "%Y-%m-%d", &parts);
  if (rest != nullptr && (*rest == 'T' || *rest == ' ')) {
    rest = ::strptime(rest + 1, "%H:%M", &parts);
    if (rest != nullptr && *rest == ':') rest = ::strptime(rest, ":%S", &parts);
    if (rest != nullptr && *rest == '.') {
      while (std::isdigit(static_cast<unsigned char>(*++rest)) != 0) {
      }
    }
    if (rest != nullptr && *rest != '\0') rest = ::strptime(rest, "%z", &parts);
  }
  // Refuse years near 2262, where the system clock overflows.
  constexpr int last_year = 2200 - 1900;
  if (rest == nullptr || *rest != '\0' || parts.tm_year < 70 || parts.tm_year > last_year) {
    return std::nullopt;
  }
  const auto offset = parts.tm_gmtoff;
  const int day = parts.tm_mday;
  const std::time_t seconds = ::timegm(&parts);
  if (parts.tm_mday != day) return std::nullopt;  // timegm moved a date like 30 February.
  return timestamp_of(std::chrono::system_clock::from_time_t(seconds - offset));
}

std::int64_t unix_time(const std::string& timestamp) {
  std::tm parts{};
  return ::strptime(timestamp.c_str(), "%FT%T", &parts) == nullptr ? 0 : ::timegm(&parts);
}

std::string readable_time(std::string timestamp) {
  std::ranges::replace(timestamp, 'T', ' ');
  return timestamp.substr(0, std::string_view("2026-01-01 00:00").size());
}

}  // namespace decodebench
