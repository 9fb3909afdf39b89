// Writes a Document as text, Markdown or HTML.
#pragma once

#include "reports/document/document.hpp"

namespace decodebench::reports {

struct TextOptions {
  bool details = false;
  /// The line that ends the text if details were left out.
  std::string details_hint = "Add --details to see more.";
};

std::string write_text(const Document& document, const TextOptions& options = {});
/// Writes a pull request comment. The main results are visible, and the rest is collapsed.
std::string write_markdown(const Document& document);
/// Writes one file that needs no network. With scripts off, it loses only sorting and filtering.
std::string write_html(const Document& document);

}  // namespace decodebench::reports
