#include "core/importers/log_text.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <vector>

#include "core/base/text.hpp"

namespace decodebench::importers {
namespace {

void drop_known_prefixes(std::string_view& line) {
  static const RE2 prefix(
      R"((?:[ \t]*(?:)"
      R"([A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d \S+ \S+:)"  // syslog
      R"(|\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[-+]\d\d:?\d\d)?:?(?: - )?)"
      R"(|[^\t]*\t[^\t]*\t\d{4}-\d\d-\d\dT\S+)"  // GitHub's job, step and time
      R"(|[IWE]\d{4} [\d:.]+ +\d+ \S+\])"        // glog
      R"(|\d\d:\d\d:\d\d(?:[.,]\d+)?:?)"
      R"(|\[(?:[^\]"{\[]*(?:[:=/]|[A-Za-z]{2})[^\]"{\[]*| *\d+(?:\.\d+)?)\](?::| |$))"
      R"(|(?:TRACE|DEBUG|INFO|WARNING|WARN|ERROR)\b(?::[\w.]+:|:| +- )?)"
      R"(|\[[\d,]+\]<std(?:out|err)>:)"  // mpirun
      R"(|\d+:(?: |$))"                  // a rank
      R"(|#\d+ \d+\.\d+ )"               // a step of a container's build
      R"(|>))+)",
      RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  if (RE2::Consume(&rest, prefix)) line.remove_prefix(line.size() - rest.size());
}

std::string_view first_word(std::string_view line) {
  line = trim(line);
  return line.substr(0, line.find_first_of(" \t"));
}

/// Returns the word that starts most of the lines that are not blank, or "" if there is none.
std::string_view shared_word(const std::vector<std::string_view>& lines) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t total = 0;
  for (const std::string_view line : lines) {
    if (first_word(line).empty()) continue;
    ++counts[first_word(line)];
    ++total;
  }
  for (const auto& [word, count] : counts) {
    // These words are content: a profiler's log may be mostly "Perf:" lines, or crashed commands.
    const bool is_content = word.starts_with("Perf") || lower_case(word) == "best" ||
                            word.starts_with('{') || word.starts_with("grouped_") ||
                            word.starts_with("gemm");
    if (count >= 3 && 3 * count > 2 * total && !is_content) return word;
  }
  return {};
}

}  // namespace

std::string strip_escapes(std::string text) {
  // Concatenated files have byte-order marks in the middle.
  static const RE2 invisible(
      R"(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|\xef\xbb\xbf)",
      RE2::Latin1);
  static const RE2 ending(R"(\r+\n|\r)", RE2::Latin1);
  RE2::GlobalReplace(&text, invisible, "");
  RE2::GlobalReplace(&text, ending, "\n");
  return text;
}

std::string strip_prefixes(const std::string& text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(std::string_view(text).substr(start, end - start));
    start = end + 1;
  }
  constexpr int max_prefix_words = 12;
  for (int words = 0; words < max_prefix_words; ++words) {
    std::ranges::for_each(lines, drop_known_prefixes);
    const std::string_view word = shared_word(lines);
    if (word.empty()) break;
    for (std::string_view& line : lines) {
      if (first_word(line) == word) line = trim(line).substr(word.size());
    }
  }
  std::string stripped;
  for (const std::string_view line : lines) stripped.append(trim(line)) += '\n';
  stripped.pop_back();
  // Web pages and mail use no-break spaces.
  RE2::GlobalReplace(&stripped, RE2("\xc2\xa0", RE2::Latin1), " ");
  return stripped;
}

}  // namespace decodebench::importers
