// Renders results in any output format. Each command offers only the formats that suit its result.
#pragma once

#include "reports/data/data.hpp"
#include "reports/format.hpp"
#include "reports/views/views.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {

/// Renders a document as text, Markdown, HTML, SVG or PNG.
std::string render(const Document& document, Format format, const TextOptions& options = {});

/// Renders a summary, a comparison, a history or a list of runs.
template <class Result>
std::string render(const Result& result, Format format, const TextOptions& options = {}) {
  if constexpr (requires { ninodes_json_of(result); }) {
    if (format == Format::ninodes_json) return ninodes_json_of(result);
    if (format == Format::trace) return trace_of(result);
  }
  if (format == Format::json) return json_of(result);
  return format == Format::csv ? csv_of(result) : render(document_of(result), format, options);
}

/// Runs a query, and renders its rows as text, JSON, Markdown or CSV.
std::string render(store::UserQuery& query, Format format);

}  // namespace decodebench::reports
