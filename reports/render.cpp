#include "reports/render.hpp"

#include "reports/plot/bars.hpp"
#include "reports/plot/raster.hpp"

namespace decodebench::reports {
namespace {

/// Draws the document's speedup table, below the paragraphs and lists that are marked for images.
std::string write_svg(const Document& document) {
  std::vector<std::string> lines;
  SpeedupTable speedups;
  for_each_block(document.blocks, image, [&]<class T>(const T& block) {
    if constexpr (std::is_same_v<T, Paragraph>) lines.push_back(block.text);
    if constexpr (std::is_same_v<T, List>)
      lines.insert(lines.end(), block.items.begin(), block.items.end());
    if constexpr (std::is_same_v<T, SpeedupTable>) speedups = block;
  });
  return plot::speedups_svg(document.title, lines, speedups);
}

}  // namespace

std::string render(const Document& document, Format format, const TextOptions& options) {
  switch (format) {
    case Format::markdown: return write_markdown(document);
    case Format::html: return write_html(document);
    case Format::svg: return write_svg(document);
    case Format::png: return plot::rasterise(write_svg(document));
    default: return write_text(document, options);
  }
}

}  // namespace decodebench::reports
