// A report as a tree of blocks, independent of the output format. A view builds it once, and each
// writer turns it into one format. Its strings are plain text, which the writers escape.
#pragma once

#include <variant>

#include "core/analysis/profiles.hpp"
#include "reports/document/chart.hpp"
#include "reports/document/speedups.hpp"

namespace decodebench::reports {

/// A bit mask of the outputs that show a block. A terminal or a pull request comment has less room
/// than an HTML page.
using Media = unsigned;
inline constexpr Media nowhere = 0;
inline constexpr Media terminal = 1;
inline constexpr Media markdown = 2;
inline constexpr Media markdown_details = 4;  ///< the collapsed "Details" part of the Markdown
inline constexpr Media html = 8;
inline constexpr Media image = 16;             ///< SVG and PNG
inline constexpr Media terminal_details = 32;  ///< what --details adds to the terminal's blocks
inline constexpr Media textual = terminal | markdown;
inline constexpr Media everywhere = ~nowhere;

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
  bool strong = false;
};

struct List {
  std::vector<std::string> items;
  bool cautions = false;
};

struct Code {
  std::string text;
  bool is_command = false;
};

/// A headline result, such as a variant's overall speedup. HTML shows it as a card.
struct Conclusion {
  std::string variant;
  std::optional<Speedup> speedup;
  std::string figure;  ///< shown in large type if there is no speedup
  std::string css_class;
  std::string sentence;
  std::string detail;
  std::string target;
  bool target_met = false;
  std::string quality = {};  ///< the lowest PSNR of the variant's pictures
};

struct Table {
  struct Segment {
    std::size_t colour = 0;
    double percent = 0;
    std::string name;
  };

  std::string alignment;  ///< one letter per column: l (left) or r (right)
  std::vector<std::string> headings;
  /// In a terminal, a row with a single cell is a subheading for the rows after it.
  std::vector<std::vector<Cell>> rows;
  bool keep_empty_columns = false;

  // Only HTML uses the remaining fields.
  /// CSS classes for the leading columns. A column of class "minor" is hidden on a phone.
  std::vector<std::string> column_classes;
  std::vector<std::string> row_classes;  ///< one CSS class per row, or empty
  /// Whether the last row is a total, which is neither sorted nor filtered.
  bool has_total = false;
  /// One bar per row, or empty. The bars get a column of their own, at index `bars_column`.
  std::vector<std::vector<Segment>> bars;
  bool stack_bars = true;
  std::size_t bars_column = 2;

  [[nodiscard]] std::vector<std::size_t> visible_columns() const {
    std::vector<std::size_t> visible;
    for (std::size_t i = 0; i < headings.size(); ++i) {
      const auto has_text = [&](const auto& row) { return i < row.size() && !row[i].text.empty(); };
      if (keep_empty_columns || std::ranges::any_of(rows, has_text)) visible.push_back(i);
    }
    return visible;
  }
};

struct Failures {
  struct Entry {
    Status status = Status::error;
    std::string subject;  ///< the variant and its cases, as in "new on Small"
    std::string message;
    std::string log;
    std::string debug_command;
  };
  std::vector<Entry> entries;
  std::size_t count = 0;  ///< the number of results, of which an entry may stand for several
};

// Only HTML shows the next six kinds of block.

struct DefinitionList {
  std::vector<std::pair<std::string, std::string>> entries;
};

/// Names beside their colours, which count up from `first_colour`.
struct Legend {
  std::vector<std::string> names;
  std::size_t first_colour = 0;
};

struct Charts {
  std::vector<Chart> charts;
  std::vector<Distribution> distributions;
};

/// A differential flame graph.
struct FlameGraph {
  analysis::CallNode root;
};

struct Pictures {
  struct Png {
    std::string bytes;
    std::string caption;
    std::string full_size = {};  ///< a larger version that a click opens, or empty
  };
  std::vector<std::vector<Png>> groups;
};

/// The colour scale of the pictures that show differences from the reference.
struct ColourScale {};

struct Block;
using Blocks = std::vector<Block>;

/// Nested blocks. HTML puts a frame around them, or leaves the group out if it is empty. The other
/// formats show only the blocks.
struct Group {
  enum class Frame : std::uint8_t { section, conclusions, aside, card, cards, panel };

  Frame frame = Frame::section;
  std::string title;
  std::string explanation;
  Blocks blocks;
  bool open = false;
};

struct Block {
  std::variant<Heading, Paragraph, List, Code, Conclusion, Table, SpeedupTable, Failures,
               DefinitionList, Legend, Charts, FlameGraph, Pictures, ColourScale, Group>
      content;
  Media media = textual | html;
};

inline Block section(std::string title, std::string explanation, Blocks blocks,
                     Media media = everywhere) {
  return {Group{Group::Frame::section, std::move(title), std::move(explanation), std::move(blocks)},
          media};
}

inline Block make_group(Group::Frame frame, Blocks blocks, std::string title = "",
                        bool open = false) {
  return {Group{frame, std::move(title), "", std::move(blocks), open}, everywhere};
}

struct Document {
  std::string title;     ///< shown in HTML and in images
  std::string subtitle;  ///< shown in HTML
  Blocks blocks;
  std::string footer = {};  ///< says which run a terminal shows, below everything else
  Cell parent = {};         ///< a link above an HTML page's title
};

/// Calls `visit` with each block that the medium shows, including the blocks inside groups.
template <class Visit>
void for_each_block(const Blocks& blocks, Media medium, const Visit& visit) {
  for (const auto& [content, media] : blocks) {
    if ((media & medium) == 0) continue;
    std::visit(visit, content);
    if (const auto* group = std::get_if<Group>(&content))
      for_each_block(group->blocks, medium, visit);
  }
}

}  // namespace decodebench::reports
