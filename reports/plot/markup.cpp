#include "reports/plot/markup.hpp"

#include "core/base/text.hpp"

namespace decodebench::reports {

Markup Markup::text(std::string_view text) {
  Markup escaped;
  for (const char letter : printable_lines(text)) {
    switch (letter) {
      case '<': escaped.source_ += "&lt;"; break;
      case '>': escaped.source_ += "&gt;"; break;
      case '&': escaped.source_ += "&amp;"; break;
      case '"': escaped.source_ += "&quot;"; break;
      case '\'': escaped.source_ += "&#39;"; break;
      default: escaped.source_ += letter;
    }
  }
  return escaped;
}

Markup Markup::trusted(std::string source) {
  Markup whole;
  whole.source_ = std::move(source);
  return whole;
}

}  // namespace decodebench::reports
