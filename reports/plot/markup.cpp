#include "reports/plot/markup.hpp"

#include "core/base/text.hpp"

namespace decodebench::reports {

Markup Markup::escape(std::string_view text) {
  Markup escaped;
  for (const char character : printable_lines(text)) {
    switch (character) {
      case '<': escaped.source_ += "&lt;"; break;
      case '>': escaped.source_ += "&gt;"; break;
      case '&': escaped.source_ += "&amp;"; break;
      case '"': escaped.source_ += "&quot;"; break;
      case '\'': escaped.source_ += "&#39;"; break;
      default: escaped.source_ += character;
    }
  }
  return escaped;
}

Markup Markup::trusted(std::string source) {
  Markup result;
  result.source_ = std::move(source);
  return result;
}

}  // namespace decodebench::reports
