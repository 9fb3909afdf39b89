// A document in each format.
#pragma once

#include "reports/document/document.hpp"

namespace decodebench::reports {

std::string write_text(const Document& document);
/// For a pull request: what matters most is open, and the rest is folded.
std::string write_markdown(const Document& document);
/// One file that needs no network. Without scripts it loses only sorting and filtering.
std::string write_html(const Document& document);

}  // namespace decodebench::reports
