#include "core/importers/detect.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/importers/log_text.hpp"
#include "core/importers/loose_json.hpp"

namespace decodebench::importers {
namespace {

template <class Input>
struct Reader {
  Format format;
  std::optional<ParsedFile> (*read)(const Input&);
};

constexpr std::array<Reader<Json>, 4> json_readers{
    {{{"ninodes", "rocm-ninodes JSON"}, read_ninodes},
     {{"pytest-benchmark", "pytest-benchmark JSON"}, read_pytest_benchmark},
     {{"google-benchmark", "Google Benchmark JSON"}, read_google_benchmark},
     {{"hyperfine", "hyperfine JSON"}, read_hyperfine}}};
constexpr std::array<Reader<std::string>, 2> log_readers{
    {{{"tvm", "TVM MetaSchedule tables"}, read_tvm},
     {{"composable-kernel", "Composable Kernel logs"}, read_composable_kernel}}};

template <class Readers, class Input>
std::optional<Source> try_each(const Readers& readers, const Input& input) {
  for (const auto& reader : readers) {
    if (auto parsed = reader.read(input)) return Source{"", reader.format, std::move(*parsed)};
  }
  return std::nullopt;
}

/// Parses every JSON document in the text as one set of results, since a script may append the
/// output of several programs to one file.
std::optional<Source> read_json(const std::string& path, std::string_view text) {
  std::optional<Source> combined;
  bool lost_record = false;
  for (const LooseJson& json : find_json(text)) {
    lost_record = lost_record || json.lost_record;
    std::optional<Source> source = try_each(json_readers, json.document);
    if (!source) continue;
    if (!combined || combined->parsed.entries.empty()) {
      combined = std::move(source);
    } else if (source->format.id == combined->format.id) {
      std::ranges::move(source->parsed.entries, std::back_inserter(combined->parsed.entries));
    } else if (!source->parsed.entries.empty()) {
      throw InputError(fmt::format("{} holds both {} and {}; give each format a file", path,
                                   combined->format.title, source->format.title));
    }
    std::vector<std::string>& warnings = combined->parsed.warnings;
    if (json.cut_off && warnings.empty())
      warnings.emplace_back("is cut off; its whole records are kept");
  }
  if (combined && lost_record && combined->parsed.warnings.empty())
    combined->parsed.warnings.emplace_back(
        "has records that are not valid JSON, which are left out");
  return combined;
}

/// Throws an InputError for localised numbers, which a program with a global locale writes.
void reject_localised_numbers(const std::string& path, const std::string& text) {
  static const RE2 number(
      R"re(("\w+"\s*:\s*-?\d+(?:(?:(,)|(')|( |\xc2\xa0|\xe2\x80\xaf)|\.\d{3}\.)\d[\d.,']*\d*)))re",
      RE2::Latin1);
  std::string field;
  std::string comma;
  std::string apostrophe;
  std::string space;
  if (!RE2::PartialMatch(text, number, &field, &comma, &apostrophe, &space)) return;
  if (field.ends_with(',')) field.pop_back();
  throw InputError(fmt::format(
      "{} has {}, with {} as a thousands or decimal separator, which JSON does not allow. The "
      "benchmark wrote it under a global locale; run it again with LC_ALL=C",
      path, field,
      !comma.empty()        ? "a comma"
      : !apostrophe.empty() ? "an apostrophe"
      : !space.empty()      ? "a space"
                            : "a point"));
}

std::string why_unreadable(const std::string& text) {
  if (trim(text).empty()) return "is empty";
  if (trim(text).starts_with('{')) {
    try {
      std::ignore =
          Json::parse(text, [](int depth, Json::parse_event_t, const Json&) { return depth == 0; });
    } catch (const Json::exception& error) {
      const std::string message = error.what();
      return "is broken JSON (" + shortened(message.substr(message.find("] ") + 2), 160) + ")";
    }
  }
  return "is in no known format";
}

std::string known_formats() {
  std::vector<std::string> titles;
  titles.reserve(json_readers.size() + log_readers.size());
  for (const auto& reader : json_readers) titles.emplace_back(reader.format.title);
  for (const auto& reader : log_readers) titles.emplace_back(reader.format.title);
  return join(titles, ", ");
}

}  // namespace

Source read_source(const std::string& path, std::string raw_text) {
  const std::string text = strip_escapes(std::move(raw_text));
  // Try JSON before stripping line prefixes, because a line of JSON can look like a prefix.
  std::optional<Source> source = read_json(path, text);
  if (!source || !source->parsed.warnings.empty()) {
    const std::string stripped = strip_prefixes(text);
    if (auto json = read_json(path, stripped);
        json && (!source || json->parsed.entries.size() > source->parsed.entries.size())) {
      source = std::move(json);
    }
    if (!source) source = try_each(log_readers, stripped);
  }
  if (!source || source->parsed.entries.empty() || !source->parsed.warnings.empty())
    reject_localised_numbers(path, text);
  if (!source) {
    throw InputError(
        fmt::format("{} {}; import reads {}", path, why_unreadable(text), known_formats()));
  }
  if (source->parsed.entries.empty()) {
    throw InputError(
        fmt::format("{} looks like {}, but holds no whole record", path, source->format.title));
  }
  source->path = path;
  return std::move(*source);
}

}  // namespace decodebench::importers
