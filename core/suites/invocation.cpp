#include "core/suites/invocation.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/suites/capture.hpp"

namespace decodebench::suites {
namespace {

namespace fs = std::filesystem;

/// The programs that run the command which follows their own arguments.
bool is_wrapper(const std::string& name) {
  static const std::set<std::string> names{
      "chrt",   "conda",  "env",     "exec",   "hatch",   "ionice", "nice",    "numactl", "pdm",
      "pipenv", "poetry", "setarch", "stdbuf", "taskset", "time",   "timeout", "uv"};
  return names.contains(fs::path(name).filename());
}

/// A simple command, and the operator that ends it.
struct Segment {
  std::vector<Word> words;
  std::string typed;
  std::string ending;
};

/// Splits a line into simple commands. Returns none for syntax that is not understood here.
std::vector<Segment> split_segments(const std::string& line) {
  static const std::string word_pattern =
      R"re((?:\$\([^()]*\)|[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:\\.|[^"\\])*")+)re";
  static const RE2 output_redirection(R"(((?:[ \t]|\\\n)*[\d&]?>+&?\s*)" + word_pattern + ")",
                                      RE2::Latin1);
  static const RE2 word(R"(((?:[ \t]|\\\n)*((?:<\s*)?)" + word_pattern + "))", RE2::Latin1);
  static const RE2 separator(R"((\s*(&&|\|\||[;|&\n])\s*))", RE2::Latin1);
  std::vector<Segment> segments(1);
  for (re2::StringPiece rest(line); !rest.empty();) {
    Segment& last = segments.back();
    std::string typed;
    std::string part;
    if (RE2::Consume(&rest, word, &typed, &part) && !rest.starts_with(">")) {
      last.words.push_back({part, join(shell_split(part).value_or(std::vector{part}), " ")});
    } else if (std::string more; RE2::Consume(&rest, output_redirection, &more)) {
      // A word that touches a ">" is kept, unless it is the number of a descriptor.
      if (!part.empty() && !parse_integer(part)) last.words.push_back({part, part});
      typed += more;
    } else if (RE2::Consume(&rest, separator, &typed, &last.ending)) {
      last.typed += typed;
      if (!rest.empty()) segments.emplace_back();
      continue;
    } else {
      return {};
    }
    last.typed += typed;
  }
  return segments;
}

/// Returns the word as the shell would pass it on, if it holds a variable, a tilde or a pattern.
std::string expand(const campaign::Command& command, const fs::path& folder, const Word& word) try {
  if (word.typed.find_first_of("$~*?") == std::string::npos ||
      word.typed.find("$(") != std::string::npos)
    return word.text;
  campaign::Command in_folder = command;
  in_folder.folder = folder;
  const std::string first_line =
      capture(suite_launch(in_folder, "printf '%s\\n' " + word.typed, std::chrono::minutes(1)))
          .printed;
  return first_line.substr(0, first_line.find('\n'));
} catch (const Failure&) {
  return word.text;
}

fs::path find_program(const campaign::Command& command, const fs::path& folder,
                      const std::string& name) {
  Texts env = command.env;
  env.merge(environment());
  const bool is_bare = name.find('/') == std::string::npos;
  for (const std::string& place :
       is_bare ? split(env["PATH"], ':') : std::vector<std::string>{""}) {
    fs::path file = folder / place / name;
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored) && ::access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

std::string flag_name(const Word& word) { return word.text.substr(0, word.text.find('=')); }

}  // namespace

std::string with_arguments(std::string line, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) line += " " + shell_quote(argument);
  return line;
}

std::string Invocation::line(const std::vector<std::string>& more) const {
  std::string text = before + wrappers + program.typed;
  for (const Word& argument : arguments) text += " " + argument.typed;
  return with_arguments(std::move(text), more);
}

Invocation Invocation::without(const FlagNames& flags) const {
  Invocation rest = *this;
  rest.arguments.clear();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string name = flag_name(arguments[i]);
    if (flags.with_value.contains(arguments[i].text)) {
      ++i;
    } else if (!flags.with_value.contains(name) && !flags.alone.contains(name)) {
      rest.arguments.push_back(arguments[i]);
    }
  }
  return rest;
}

std::optional<std::string> Invocation::value_of(const std::set<std::string>& names) const {
  std::optional<std::string> value;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& text = arguments[i].text;
    if (names.contains(text)) {
      if (i + 1 < arguments.size()) value = arguments[i + 1].text;
    } else if (names.contains(flag_name(arguments[i]))) {
      value = text.substr(text.find('=') + 1);
    }
  }
  return value;
}

std::vector<Word> Invocation::take_operands(const std::set<std::string>& with_value) {
  std::vector<Word> operands;
  bool is_value = false;
  for (const Word& word : std::exchange(arguments, {})) {
    (is_value || word.text.starts_with('-') || word.typed.starts_with('<') ? arguments : operands)
        .push_back(word);
    is_value = !is_value && with_value.contains(word.text);
  }
  return operands;
}

std::vector<Invocation> invocations_in(const campaign::Command& command) {
  static const RE2 assignment(R"(\w+=.*)", RE2::Latin1);
  const std::vector<Segment> segments = split_segments(command.text);
  std::vector<Invocation> found;
  std::string before;
  fs::path folder = command.folder;
  for (auto segment = segments.begin(); segment != segments.end();
       before += segment->typed, ++segment) {
    const std::vector<Word>& words = segment->words;
    if (words.size() == 2 && words[0].text == "cd") {
      folder /= expand(command, folder, words[1]);
      continue;
    }
    const bool is_followed = std::any_of(segment, segments.end() - 1,
                                         [](const Segment& part) { return part.ending != "|"; });
    std::string wrappers;
    bool is_wrapped = false;
    for (auto word = words.begin(); word != words.end(); wrappers += word->typed + " ", ++word) {
      is_wrapped = is_wrapped || is_wrapper(word->text);
      if (RE2::FullMatch(word->typed, assignment) || is_wrapper(word->text)) continue;
      found.push_back({before,
                       wrappers,
                       *word,
                       {word + 1, words.end()},
                       find_program(command, folder, expand(command, folder, *word)),
                       is_followed});
      if (!is_wrapped) break;
    }
  }
  return found;
}

}  // namespace decodebench::suites
