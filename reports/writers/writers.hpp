// Writes a Document as text, Markdown or HTML.
#pragma once

#include "reports/document/document.hpp"

namespace decodebench::reports {

std::string write_text(const Document& document);
/// Writes a pull request comment. The main results are visible, and the rest is collapsed.
std::string write_markdown(const Document& document);
/// Writes one file that needs no network. With scripts off, it loses only sorting and filtering.
std::string write_html(const Document& document);

}  // namespace decodebench::reports
