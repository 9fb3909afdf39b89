// Lists the pages of the manual.
#pragma once

#include <algorithm>

#include "tests/support/program.hpp"

namespace decodebench::test {

/// Returns the README and the pages in `docs`, as paths from the root of the source.
inline std::vector<std::string> manual_pages() {
  std::vector<std::string> pages{"README.md"};
  for (const auto& file : std::filesystem::directory_iterator(source_file("docs"))) {
    if (file.path().extension() == ".md") pages.push_back("docs" / file.path().filename());
  }
  std::ranges::sort(pages);
  return pages;
}

}  // namespace decodebench::test
