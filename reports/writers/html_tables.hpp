// Writes the tables of an HTML page, which page.js sorts and filters. A table with no rows is left
// out.
#pragma once

#include "reports/document/document.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports {

Markup html_table(const Table& table);
Markup html_table(const SpeedupTable& speedups);

}  // namespace decodebench::reports
