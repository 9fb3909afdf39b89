// HTML and SVG in which text stays text. Tags come only from literals in our own source: any other
// string is escaped on its way in.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace decodebench::reports {

class Markup {
 public:
  Markup() = default;
  /// Fit for an element or a quoted attribute. Line breaks stay.
  static Markup escape(std::string_view text);
  /// For our own style sheets and scripts.
  static Markup trusted(std::string source);

  Markup& operator+=(const Markup& more) {
    source_ += more.source_;
    return *this;
  }
  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] bool empty() const { return source_.empty(); }

 private:
  std::string source_;
};

inline Markup operator+(Markup first, const Markup& second) { return first += second; }

template <class T>
auto markup_argument(const T& value) {
  if constexpr (std::is_same_v<T, Markup>) {
    return std::string_view(value.source());
  } else if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return Markup::escape(value).source();
  }
}

/// As fmt::format.
template <class... Values>
Markup markup(fmt::format_string<decltype(markup_argument(std::declval<Values>()))...> tags,
              const Values&... values) {
  return Markup::trusted(fmt::format(tags, markup_argument(values)...));
}

}  // namespace decodebench::reports
