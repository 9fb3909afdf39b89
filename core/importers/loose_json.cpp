#include "core/importers/loose_json.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace decodebench::importers {
namespace {

/// Returns whether a line is an object that a benchmark printed. Such a line starts like a record,
/// but neither continues on the next line nor has a record's keys.
bool is_printed_object(std::string_view line) {
  static const RE2 record_sign(
      R"re([,:{\[]\s*$|"(?:\w*times?|command|stats|big_o|rms|run_name|skipped|error_occurred|parameters)")re",
      RE2::Latin1);
  return line.starts_with('{') && !RE2::PartialMatch(std::string(line), record_sign);
}

/// Copies one JSON object from the text, and repairs it. It remembers the last position at which
/// the copy could be closed without a partial record, in case the text is cut off.
class JsonRepairer {
 public:
  explicit JsonRepairer(std::string_view text) : rest_(text) {
    while (!rest_.empty() && step()) {
    }
  }

  [[nodiscard]] bool cut_off() const { return !brackets_.empty(); }
  [[nodiscard]] std::string text() const {
    return cut_off() ? copy_.substr(0, checkpoint_length_) + checkpoint_closers_ : copy_;
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// Returns whether the remaining text starts with another document, which cut this object off.
  [[nodiscard]] bool at_next_document() const { return at_next_document_; }
  [[nodiscard]] bool had_records() const { return had_records_; }
  [[nodiscard]] bool lost_record() const { return lost_record_; }

 private:
  struct Bracket {
    char closer;
    bool holds_records;
    bool in_record;
  };

  /// Copies one token. Returns false at the end of the object, or at text that cannot be JSON.
  bool step() {
    if (!brackets_.empty() && brackets_.back().holds_records && !brackets_.back().in_record &&
        !find_record())
      return false;
    const char letter = rest_.front();
    if (letter == '"') return copy_string();
    for (const std::string_view word :
         {"-Infinity", "Infinity", "-NaN", "NaN", "-nan", "nan", "-inf", "inf"}) {
      if (!rest_.starts_with(word)) continue;
      copy_ += "null";
      rest_.remove_prefix(word.size());
      return true;
    }
    constexpr std::string_view allowed = "{}[]:, \t\n0123456789+-.Eaeflnrstu";
    constexpr std::size_t max_depth = 64;
    if (allowed.find(letter) == std::string_view::npos || brackets_.size() > max_depth)
      return false;
    copy_ += letter;
    rest_.remove_prefix(1);
    if (letter == '{' || letter == '[') {
      const bool inside =
          !brackets_.empty() && (brackets_.back().holds_records || brackets_.back().in_record);
      const bool list =
          letter == '[' && (key_ == "benchmarks" || key_ == "results" || key_ == "test_cases");
      brackets_.push_back({letter == '{' ? '}' : ']', list, inside});
      had_records_ = had_records_ || list;
      if (list) mark_checkpoint();
    } else if (letter == '}' || letter == ']') {
      brackets_.pop_back();
      if (brackets_.empty()) return false;
      mark_checkpoint();
    }
    return true;
  }

  /// Advances to the list's next record or its end, past whatever a benchmark printed in between.
  /// Returns false at the end of the text or at the start of another document.
  bool find_record() {
    static const RE2 record(R"(\{\s*["}]|\{\s*$)", RE2::Latin1);
    static const RE2 document(
        R"re(\{\s*"(?:context|machine_info|metadata|results|benchmarks)"\s*:)re", RE2::Latin1);
    static const RE2 list_end(R"(\]\s*(?:\}|,\s*"[^"]*"\s*:|$))", RE2::Latin1);
    static const RE2 name_key(R"re("(?:name|command)"\s*:)re", RE2::Latin1);
    const auto starts_with = [&](const RE2& pattern) {
      constexpr std::size_t lookahead = 256;
      const std::string_view start = rest_.substr(0, lookahead);
      re2::StringPiece text(start.data(), start.size());
      return RE2::Consume(&text, pattern);
    };
    constexpr std::size_t max_printed_length = 4096;
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n,"), rest_.size()));
      at_next_document_ = starts_with(document);
      if (rest_.empty() || at_next_document_) return false;
      if (starts_with(list_end)) return true;
      const std::size_t end = rest_.substr(0, max_printed_length).find('\n');
      if (end != std::string_view::npos && is_printed_object(rest_.substr(0, end))) {
        rest_.remove_prefix(end);
        continue;
      }
      if (starts_with(record)) {
        if (copy_.back() != '[') copy_ += ',';
        return true;
      }
      const std::string line(rest_.substr(0, rest_.find('\n')));
      lost_record_ = lost_record_ || RE2::PartialMatch(line, name_key);
      rest_.remove_prefix(line.size());
    }
  }

  bool copy_string() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    if (end >= rest_.size() || rest_[end] != '"') return false;
    key_ = rest_.substr(1, end - 1);
    // Tools copy names from command lines, in whatever encoding those had.
    copy_ += valid_utf8(std::string(rest_.substr(0, end + 1)));
    rest_.remove_prefix(end + 1);
    return true;
  }

  void mark_checkpoint() {
    if (brackets_.back().in_record) return;
    checkpoint_length_ = copy_.size();
    checkpoint_closers_.clear();
    for (const Bracket& bracket : brackets_) checkpoint_closers_.insert(0, 1, bracket.closer);
  }

  std::string_view rest_;
  std::string_view key_;  // The latest string, which is the key if a value follows.
  std::string copy_;
  std::vector<Bracket> brackets_;
  std::size_t checkpoint_length_ = 0;
  std::string checkpoint_closers_;
  bool had_records_ = false;
  bool at_next_document_ = false;
  bool lost_record_ = false;
};

}  // namespace

std::vector<LooseJson> find_json(std::string_view text) {
  std::vector<LooseJson> found;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
    if (text.empty()) return found;
    if (text.front() != '{') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
      continue;
    }
    const JsonRepairer repairer(text);
    Json document = Json::parse(repairer.text(), nullptr, false);
    if (document.is_object())
      found.push_back({std::move(document), repairer.cut_off(), repairer.lost_record()});
    else if (repairer.had_records())
      found.push_back({Json::object(), false, true});
    text = repairer.rest();
    if (repairer.cut_off() && !repairer.at_next_document())
      text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

const Json& member(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

const Json& list_at(const Json& object, const char* key) {
  static const Json none = Json::array();
  const Json& list = member(object, key);
  return list.is_array() ? list : none;
}

std::string text_at(const Json& object, const char* key) {
  const Json& text = member(object, key);
  return text.is_string() ? text.get<std::string>() : "";
}

double number_in(const Json& value) {
  if (value.is_string()) return parse_real(value.get_ref<const std::string&>()).value_or(NAN);
  return value.is_number() ? value.get<double>() : NAN;
}

std::int64_t count_at(const Json& object, const char* key) {
  const double number = number_at(object, key);
  return number > 0 && number < 0x1p62 ? static_cast<std::int64_t>(number) : 0;
}

Values values_at(const Json& object, const char* key) {
  Values values;
  if (!member(object, key).is_object()) return values;
  for (const auto& [name, value] : member(object, key).items()) {
    if (value.is_boolean()) {
      values[name] = value.get<bool>();
    } else if (value.is_number_integer()) {
      values[name] = value.get<std::int64_t>();
    } else if (value.is_number()) {
      values[name] = value.get<double>();
    } else {
      values[name] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  return values;
}

std::optional<Times> reported_times(double median, double mean, double min, double max,
                                    double deviation, std::int64_t count) {
  const auto known = [](double seconds) {
    return is_time(seconds) ? std::optional(Seconds(seconds)) : std::nullopt;
  };
  if (!is_time(median) && !is_time(mean)) return std::nullopt;
  return Times{Seconds(is_time(median) ? median : mean),      known(mean), known(min), known(max),
               deviation == 0 ? Seconds{} : known(deviation), count};
}

}  // namespace decodebench::importers
