// Writes an HTML page's tables, which page.js sorts and filters. An empty table is left out.
#pragma once

#include "reports/document/document.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports {

Markup html_table(const Table& table);
Markup html_table(const SpeedupTable& speedups);

}  // namespace decodebench::reports
