// A page's tables, which page.js sorts and filters. One without rows is left out.
#pragma once

#include "reports/document/document.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports {

Markup html_table(const Table& table);
Markup html_table(const SpeedupTable& speedups);

}  // namespace decodebench::reports
