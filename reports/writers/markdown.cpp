// Writes a Document as GitHub's Markdown.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "core/base/text.hpp"
#include "reports/plot/markup.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

std::string escape_word(const std::string& word) {
  // GitHub finds mentions, issue references, links and emoji after it has undone the escapes. Only
  // a code span stops them from notifying someone or becoming a link.
  static const RE2 autolink(
      R"(@\w|#\d|://|(?i:www\.|gh-\d)|:[a-z_+][\w+-]*:[^:]|:[a-z_+][\w+-]*:$)");
  const bool is_autolink = RE2::PartialMatch(word, autolink);
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char character = word[i];
    const auto alnum = [&](std::size_t at) {
      return at < word.size() && std::isalnum(static_cast<unsigned char>(word[at])) != 0;
    };
    const bool breaks_span = std::string_view("`|\\<>").find(character) != std::string_view::npos;
    if (is_autolink && !breaks_span) {
      const std::size_t end = std::min(word.find_first_of("`|\\<>", i), word.size());
      escaped += "`" + word.substr(i, end - i) + "`";
      i = end - 1;
    } else if (character == '<' || character == '>' || character == '&' || character == '`') {
      escaped += character == '`' ? "&#96;" : Markup::escape({&character, 1}).source();
    } else {
      const bool special = std::string_view("\\*|~$").find(character) != std::string_view::npos ||
                           (character == '_' && !(alnum(i - 1) && alnum(i + 1))) ||
                           (i > 0 && word[i - 1] == ']' && (character == '(' || character == ':'));
      if (special) escaped += '\\';
      escaped += character;
    }
  }
  return escaped;
}

std::string escape_text(const std::string& text) {
  std::vector<std::string> words = split(printable(text), ' ');
  for (std::string& word : words) word = escape_word(word);
  return join(words, " ");
}

/// Escapes text that starts a line, where it could also pass for a heading, a list or a rule.
std::string escape_line(const std::string& text) {
  static const RE2 block_marker(R"(^(\d+)([.)](?: |$))|^([-+#=\[]))");
  std::string line = escape_text(text);
  RE2::Replace(&line, block_marker, R"(\1\\\2\3)");
  return line;
}

struct MarkdownWriter {
  void operator()(const Heading& heading) const { add("### " + escape_text(heading.text) + "\n"); }
  void operator()(const Paragraph& paragraph) const {
    if (trim(paragraph.text).empty()) return;
    add((paragraph.strong ? "**" + escape_text(paragraph.text) + "**"
                          : escape_line(paragraph.text)) +
        "\n");
  }
  void operator()(const Conclusion& conclusion) const {
    (*this)(Paragraph{conclusion.sentence, true});
    (*this)(Paragraph{std::string(trim(conclusion.detail + " " + conclusion.target))});
  }
  void operator()(const List& list) const {
    std::string lines;
    for (const std::string& item : list.items) lines += "- " + escape_line(item) + "\n";
    add(lines);
  }
  void operator()(const Failures& failures) const {
    List list;
    for (const Failures::Entry& failure : failures.entries)
      list.items.push_back(fmt::format("{}: {}; {}", failure.subject, name_of(failure.status),
                                       join(split(failure.message, '\n'), " ")));
    (*this)(list);
  }
  void operator()(const Code& code) const {
    const std::string shown = printable_lines(code.text) + "\n";
    std::string fence = "```";
    while (shown.find(fence) != std::string::npos) fence += '`';
    add(fence + "\n" + shown + fence + "\n");
  }

  void operator()(const Table& table) const {
    const std::vector<std::size_t> shown = table.visible_columns();
    if (shown.empty()) return;
    const auto line_of = [&](const auto& row) {
      std::string line = "|";
      for (const std::size_t i : shown) line += " " + escape_text(Cell(row.at(i)).text) + " |";
      return line + "\n";
    };
    std::string lines = line_of(table.headings);
    for (const std::size_t i : shown) lines += table.alignment.at(i) == 'r' ? "|--:" : "|:--";
    lines += "|\n";
    for (const auto& row : table.rows) lines += line_of(row);
    add(lines);
  }

  /// Writes the main table. A long one is collapsed, and only its regressions stay visible.
  void operator()(const SpeedupTable& speedups) const {
    constexpr std::size_t max_open_rows = 25;
    Table all{"llrrrlll",
              {"case", "variant", speedups.baseline, speedups.time_heading, "speedup",
               "95% interval", "verdict", "output"}};
    Table slower = all;
    for (const SpeedupTable::Row& row : speedups.rows) {
      if (row.is_baseline) continue;
      all.rows.push_back({row.case_name, row.variant == speedups.time_heading ? "" : row.variant,
                          time_cell(row.baseline_time), time_cell(row.time), row.ratio(),
                          row.interval(), row.speedup_verdict(), row.output});
      if (row.speedup && row.speedup->verdict == stats::Verdict::slower)
        slower.rows.push_back(all.rows.back());
    }
    if (truncate_tables && slower.rows.size() > max_open_rows) slower.rows.resize(max_open_rows);
    if (all.rows.size() <= max_open_rows) return (*this)(all);
    (*this)(slower);
    if (truncate_tables)
      return add(fmt::format("--format html shows all {} comparisons.\n", all.rows.size()));
    add_details(fmt::format("All {} comparisons", all.rows.size()),
                [&](const MarkdownWriter& inner) { inner(all); });
  }

  void operator()(const auto& /*HTML-only block*/) const {}

  /// Adds a collapsed block. `title` is not escaped, so it must not hold a user's text.
  template <class Fill>
  void add_details(const std::string& title, const Fill& fill) const {
    std::string inner;
    fill(MarkdownWriter{inner});
    if (!inner.empty())
      add(fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n", title, inner));
  }
  void add(const std::string& block) const {
    if (!block.empty()) text += (text.empty() ? "" : "\n") + block;
  }

  std::string& text;
  bool truncate_tables = false;
};

}  // namespace

std::string write_markdown(const Document& document) {
  std::string text;
  const MarkdownWriter writer{text};
  for_each_block(document.blocks, markdown, writer);
  writer.add_details("Details", [&](const MarkdownWriter& inner) {
    for_each_block(document.blocks, markdown_details, inner);
  });
  // GitHub allows 65,536 characters in a comment. This leaves room for a heading.
  constexpr std::size_t max_comment_bytes = 65000;
  bool is_pull_request_comment = false;
  for_each_block(document.blocks, markdown, [&]<class T>(const T&) {
    is_pull_request_comment = is_pull_request_comment || std::is_same_v<T, SpeedupTable>;
  });
  if (!is_pull_request_comment || text.size() <= max_comment_bytes) return text;
  text.clear();
  for_each_block(document.blocks, markdown, MarkdownWriter{text, true});
  if (text.size() <= max_comment_bytes) return text;
  return text.substr(0, text.rfind('\n', max_comment_bytes) + 1) +
         "\n--format html shows the rest.\n";
}

}  // namespace decodebench::reports
