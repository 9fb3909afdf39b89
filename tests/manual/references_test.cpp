// Checks that what the manual names exists: pages, headings, commands, flags and files.
#include <cctype>
#include <regex>
#include <set>

#include "core/base/text.hpp"
#include "tests/manual/pages.hpp"
#include "tests/support/tools.hpp"

namespace decodebench::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;

/// Returns what the pattern's first group holds in each match.
std::vector<std::string> captures(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

struct Markdown {
  std::string prose;              ///< all that is outside the fenced blocks
  std::vector<std::string> code;  ///< the lines of the shell blocks, and the spans in backquotes
};

Markdown read_markdown(const fs::path& file) {
  Markdown page;
  std::string fence;
  for (const std::string& line : split(replaced(read_file(file), "\\\n", ""), '\n')) {
    if (trim(line).starts_with("```")) {
      fence = fence.empty() ? trim(line) : "";
    } else if (fence.empty()) {
      page.prose += line + "\n";
    } else if (fence == "```sh") {
      page.code.push_back(line.substr(0, line.find(" # ")));
    }
  }
  for (const std::string& span : captures(page.prose, "`([^`]+)`"))
    page.code.push_back(replaced(span, "\n", " "));
  return page;
}

/// Returns the anchors of the page's headings, spelt as GitHub spells them.
std::set<std::string> anchors_of(const fs::path& file) {
  std::set<std::string> anchors;
  for (const std::string& heading : captures("\n" + read_markdown(file).prose, "\n#+ (.*)")) {
    std::string anchor = replaced(lower_case(heading), " ", "-");
    std::erase_if(anchor,
                  [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '_'; });
    anchors.insert(anchor);
  }
  return anchors;
}

/// Returns each page with each capture of the pattern in that page's code.
std::set<std::pair<std::string, std::string>> mentions_of(const char* pattern) {
  std::set<std::pair<std::string, std::string>> mentions;
  for (const std::string& page : manual_pages()) {
    const std::string code = "\n" + join(read_markdown(source_file(page)).code, "\n") + "\n";
    for (const std::string& name : captures(code, pattern)) mentions.emplace(page, name);
  }
  EXPECT_FALSE(mentions.empty()) << pattern;
  return mentions;
}

using Manual = ShellTest;

TEST_F(Manual, EveryLinkLeadsToAFileAndAHeading) {
  std::vector<std::string> pages = manual_pages();
  pages.insert(pages.end(), {"CHANGELOG.md", "CONTRIBUTING.md"});
  for (const std::string& page : pages) {
    const fs::path file = source_file(page);
    for (const std::string& link : captures(read_markdown(file).prose, R"(\]\(([^):]+)\))")) {
      const std::size_t hash = link.find('#');
      const fs::path target = hash == 0 ? file : file.parent_path() / link.substr(0, hash);
      if (!fs::exists(target)) {
        ADD_FAILURE() << page << " links to " << link << ", but there is no such file";
      } else if (hash != std::string::npos) {
        EXPECT_THAT(anchors_of(target), Contains(link.substr(hash + 1))) << page << ": " << link;
      }
    }
  }
}

TEST_F(Manual, TheReadmeLinksToEveryPage) {
  const std::string readme = read_file(source_file("README.md"));
  for (const std::string& page : manual_pages()) {
    EXPECT_TRUE(page == "README.md" || readme.find("](" + page + ")") != std::string::npos) << page;
  }
}

TEST_F(Manual, EveryCommandHasTheFlagsThatItIsGiven) {
  const std::regex quoted(R"('[^']*'|"[^"]*")");
  for (const auto& [page, line] : mentions_of(R"((?:\n|&& |/)decodebench ([a-z][^\n&|]*))")) {
    const Ran help = decodebench({split(line, ' ').front(), "--help"});
    EXPECT_EQ(help.code, 0) << page << ": " << line;
    const std::vector<std::string> known = captures(help.out, R"(\s(--?[a-zA-Z][a-z-]*))");
    for (const std::string& flag :
         captures(std::regex_replace(line, quoted, ""), " (--?[a-zA-Z][a-z-]*)")) {
      EXPECT_THAT(known, Contains(flag)) << page << ": " << line;
    }
  }
}

TEST_F(Manual, EveryCommandOfDevExists) {
  const std::vector<std::string> known =
      captures(shell(shell_quote(source_file("dev"))).out, "\n  ([a-z][a-z-]*)");
  for (const auto& [page, command] : mentions_of(R"(\./dev ([a-z][a-z-]*))"))
    EXPECT_THAT(known, Contains(command)) << page;
}

TEST_F(Manual, EveryFileOfTheSourceThatItNamesExists) {
  for (const auto& [page, path] : mentions_of(
           R"(\s((?:benchmarks|configs|core|reports|scripts|tests)/[a-z0-9_./-]+)(?=\s))")) {
    EXPECT_TRUE(fs::exists(source_file(path))) << page << ": " << path;
  }
  for (const auto& [page, name] : mentions_of(R"(decodebench (?:run|tune) ([a-z][\w-]*)\s)"))
    EXPECT_TRUE(fs::exists(source_file("configs/" + name + ".yaml"))) << page << ": " << name;
}

}  // namespace
}  // namespace decodebench::test
