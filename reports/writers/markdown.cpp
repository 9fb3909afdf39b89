// A document as GitHub's Markdown.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

std::string markdown_word(const std::string& word) {
  // GitHub finds mentions, references, links and emoji after it has undone the escapes. Only a code
  // span keeps them from notifying someone or leading somewhere.
  static const RE2 live(R"(@\w|#\d|://|(?i:www\.|gh-\d)|:[a-z_+][\w+-]*:[^:]|:[a-z_+][\w+-]*:$)");
  const bool is_live = RE2::PartialMatch(word, live);
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char letter = word[i];
    const auto alnum = [&](std::size_t at) {
      return at < word.size() && std::isalnum(static_cast<unsigned char>(word[at])) != 0;
    };
    const bool breaks_span = std::string_view("`|\\<>").find(letter) != std::string_view::npos;
    if (is_live && !breaks_span) {
      const std::size_t end = std::min(word.find_first_of("`|\\<>", i), word.size());
      escaped += "`" + word.substr(i, end - i) + "`";
      i = end - 1;
    } else if (letter == '<' || letter == '>' || letter == '&' || letter == '`') {
      escaped += letter == '<'   ? "&lt;"
                 : letter == '>' ? "&gt;"
                 : letter == '&' ? "&amp;"
                                 : "&#96;";
    } else {
      const bool special = std::string_view("\\*|~$").find(letter) != std::string_view::npos ||
                           (letter == '_' && !(alnum(i - 1) && alnum(i + 1))) ||
                           (i > 0 && word[i - 1] == ']' && (letter == '(' || letter == ':'));
      if (special) escaped += '\\';
      escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_text(const std::string& text) {
  std::vector<std::string> words = split(printable(text), ' ');
  for (std::string& word : words) word = markdown_word(word);
  return join(words, " ");
}

/// The same, where it starts a line and could pass for a heading, a list or a rule.
std::string markdown_line(const std::string& text) {
  static const RE2 opener(R"(^(\d+)([.)](?: |$))|^([-+#=\[]))");
  std::string line = markdown_text(text);
  RE2::Replace(&line, opener, R"(\1\\\2\3)");
  return line;
}

struct MarkdownWriter {
  void operator()(const Heading& heading) const {
    add("### " + markdown_text(heading.text) + "\n");
    for (const std::string& caution : heading.cautions) (*this)(Paragraph{caution});
  }
  void operator()(const Paragraph& paragraph) const {
    if (trim(paragraph.text).empty()) return;
    add((paragraph.strong ? "**" + markdown_text(paragraph.text) + "**"
                          : markdown_line(paragraph.text)) +
        "\n");
  }
  void operator()(const Answer& answer) const {
    (*this)(Paragraph{answer.sentence, true});
    (*this)(Paragraph{answer.detail + " " + answer.target});
  }
  void operator()(const List& list) const {
    std::string lines;
    for (const std::string& item : list.items) lines += "- " + markdown_line(item) + "\n";
    add(lines);
  }
  void operator()(const Code& code) const {
    const std::string shown = printable_lines(code.text) + "\n";
    std::string fence = "```";
    while (shown.find(fence) != std::string::npos) fence += '`';
    add(fence + "\n" + shown + fence + "\n");
  }

  void operator()(const Grid& grid) const {
    const std::vector<std::size_t> shown = grid.shown_columns();
    if (shown.empty()) return;
    const auto line_of = [&](const auto& row) {
      std::string line = "|";
      for (const std::size_t i : shown) line += " " + markdown_text(Cell(row.at(i)).text) + " |";
      return line + "\n";
    };
    std::string lines = line_of(grid.headings);
    for (const std::size_t i : shown) lines += grid.alignment.at(i) == 'r' ? "|--:" : "|:--";
    lines += "|\n";
    for (const auto& row : grid.rows) lines += line_of(row);
    add(lines);
  }

  /// Of a long table, only the regressions are open.
  void operator()(const Speedups& speedups) const {
    constexpr std::size_t most_open_rows = 25;
    Grid all{"llrrrlll",
             {"case", "variant", speedups.baseline, speedups.subject, "speedup", "95% interval",
              "verdict", "output"}};
    Grid slower = all;
    for (const Speedups::Row& row : speedups.rows) {
      if (row.is_baseline) continue;
      all.rows.push_back({row.case_name, row.variant == speedups.subject ? "" : row.variant,
                          time_cell(row.baseline_time), time_cell(row.time), row.ratio(),
                          row.interval(), row.judged(), row.output});
      if (row.speedup && row.speedup->verdict == stats::Verdict::slower)
        slower.rows.push_back(all.rows.back());
    }
    if (brief && slower.rows.size() > most_open_rows) slower.rows.resize(most_open_rows);
    if (all.rows.size() <= most_open_rows) return (*this)(all);
    (*this)(slower);
    if (brief)
      return add(fmt::format("--format html shows all {} comparisons.\n", all.rows.size()));
    fold(fmt::format("All {} comparisons", all.rows.size()),
         [&](const MarkdownWriter& inner) { inner(all); });
  }

  void operator()(const auto& /*only for a page*/) const {}

  /// The title is ours, and no user's.
  template <class Fill>
  void fold(const std::string& title, const Fill& fill) const {
    std::string inner;
    fill(MarkdownWriter{inner});
    if (!inner.empty())
      add(fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", title, inner));
  }
  void add(const std::string& block) const {
    if (!block.empty()) text += (text.empty() ? "" : "\n") + block;
  }

  std::string& text;
  bool brief = false;  ///< long tables are cut short
};

}  // namespace

std::string write_markdown(const Document& document) {
  std::string text;
  const MarkdownWriter writer{text};
  for_each_block(document.blocks, comment, writer);
  writer.fold("Details",
              [&](const MarkdownWriter& inner) { for_each_block(document.blocks, folded, inner); });
  constexpr std::size_t largest_comment = 65000;  // GitHub's limit, less room for a heading
  bool is_comment = false;
  for_each_block(document.blocks, comment, [&]<class T>(const T&) {
    is_comment = is_comment || std::is_same_v<T, Speedups>;
  });
  if (!is_comment || text.size() <= largest_comment) return text;
  text.clear();
  for_each_block(document.blocks, comment, MarkdownWriter{text, true});
  if (text.size() <= largest_comment) return text;
  return text.substr(0, text.rfind('\n', largest_comment) + 1) +
         "\n--format html shows the rest.\n";
}

}  // namespace decodebench::reports
