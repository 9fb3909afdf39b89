// A report as blocks of plain text and figures. A view builds it once, and each format is a writer
// of it. Whatever goes in stays text.
#pragma once

#include <variant>

#include "reports/document/chart.hpp"
#include "reports/document/speedups.hpp"

namespace decodebench::reports {

/// Where a block is shown, since a terminal and a comment have less room than a page.
using Media = unsigned;
inline constexpr Media terminal = 1;
inline constexpr Media markdown = 2;
inline constexpr Media markdown_details = 4;  ///< under a comment's "Details"
inline constexpr Media html = 8;
inline constexpr Media image = 16;
inline constexpr Media textual = terminal | markdown;

struct Heading {
  std::string text;
  std::vector<std::string> cautions;  ///< what a reader must know before the figures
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

struct Conclusion {
  std::string variant;
  std::optional<Speedup> speedup;
  std::string figure;  ///< stands in for a missing speedup
  std::string css_class;
  std::string sentence;
  std::string detail;
  std::string target;
  bool target_met = false;
  std::string quality = {};  ///< of its pictures
};

struct Table {
  struct Segment {
    std::size_t colour = 0;
    double percent = 0;
    std::string name;
  };

  std::string alignment;  ///< l or r, for each column
  std::vector<std::string> headings;
  std::vector<std::vector<Cell>>
      rows;  ///< in a terminal, a row of one cell may head those after it
  bool keep_empty_columns = false;
  // The rest are for a page.
  std::vector<std::string> column_classes;  ///< of the first columns: "minor" hides on a phone
  std::vector<std::string> row_classes;     ///< of the rows, if any has one
  bool has_total = false;                   ///< the last row, which is neither sorted nor filtered
  std::vector<std::vector<Segment>> bars;   ///< for each row, after `bars_after` cells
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

// Only a page shows the following kinds.

struct Failures {
  std::vector<SpeedupTable::Row> rows;
};

struct DefinitionList {
  std::vector<std::pair<std::string, std::string>> entries;
};

/// Names beside their colours.
struct Legend {
  std::vector<std::string> names;
  std::size_t first_colour = 0;
};

struct Charts {
  std::vector<Chart> charts;
  std::vector<Distribution> distributions;
};

struct Pictures {
  struct Png {
    std::string bytes;
    std::string caption;
    std::string full_size = {};  ///< for a click to show, if there is a larger one
  };
  std::vector<std::vector<Png>> groups;
};

/// The scale of the pictures of differences.
struct ColourScale {};

struct Block;
using Blocks = std::vector<Block>;

/// On a page it has a frame, and is left out if it is empty. Elsewhere only its blocks show.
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
               DefinitionList, Legend, Charts, Pictures, ColourScale, Group>
      content;
  Media media = textual | html;
};

inline Block section(std::string title, std::string explanation, Blocks blocks,
                     Media media = textual | markdown_details | html | image) {
  return {Group{Group::Frame::section, std::move(title), std::move(explanation), std::move(blocks)},
          media};
}

inline Block make_group(Group::Frame frame, Blocks blocks, std::string title = "",
                        bool open = false) {
  return {Group{frame, std::move(title), "", std::move(blocks), open}, textual | html | image};
}

struct Document {
  std::string title;  ///< this and the next: of a page or a picture
  std::string subtitle;
  Blocks blocks;
  Cell parent = {};  ///< a link above a page's title
};

/// Calls `visit` with each block that the medium shows, from within the groups too.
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
