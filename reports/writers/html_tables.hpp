// A page's tables, which page.js sorts and filters. One without rows is left out.
#pragma once

#include "reports/document/document.hpp"
#include "reports/plot/markup.hpp"

namespace decodebench::reports {

Markup table_of(const Grid& grid);
Markup table_of(const Speedups& speedups);

}  // namespace decodebench::reports
