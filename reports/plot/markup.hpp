// Builds HTML and SVG that is safe from injection. Tags come only from string literals in this
// program, and every other string is escaped.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace decodebench::reports {

class Markup {
 public:
  Markup() = default;
  /// Escapes text for an element or a quoted attribute. Line breaks are kept.
  static Markup escape(std::string_view text);
  /// Wraps source without escaping it. Use it only for the program's own style sheets and scripts.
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

/// Works like fmt::format, but escapes every argument that is not a number or already Markup.
template <class... Values>
Markup markup(fmt::format_string<decltype(markup_argument(std::declval<Values>()))...> tags,
              const Values&... values) {
  return Markup::trusted(fmt::format(tags, markup_argument(values)...));
}

}  // namespace decodebench::reports
