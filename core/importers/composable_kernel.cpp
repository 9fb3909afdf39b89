// Parses the logs and standard output of Composable Kernel's profiler. Each data type is a variant.
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/importers/formats.hpp"

namespace decodebench::importers {
namespace {

/// One kernel that the profiler timed.
struct Instance {
  std::string name;
  double seconds = 0;
  bool wrong = false;
};

/// The log's lines about one invocation of the profiler or of an example program.
struct Record {
  Entry entry;
  /// The tensors' shapes, which name the problem if no command does.
  std::vector<std::string> shapes;
  std::vector<Instance> tried;
  std::optional<Instance> best;
  bool saw_best_heading = false;  ///< Whether the heading of the best instance has been seen.
  std::string best_name;
  bool is_profiler = false;  ///< Whether the command line is the profiler's.
  bool is_example = false;   ///< Whether the command line is an example program's.

  /// An example program times one kernel and names no best, whereas the profiler tries many.
  [[nodiscard]] bool is_whole_example() const {
    return !is_profiler && !best && !saw_best_heading && tried.size() == 1;
  }
  [[nodiscard]] bool has_content() const {
    return !entry.name.empty() || saw_best_heading || best || !tried.empty();
  }
};

double seconds_of(const std::string& milliseconds) {
  if (milliseconds.find(',') != std::string::npos) {
    throw InputError(
        fmt::format("the profiler's time '{}' has a comma; write a decimal point", milliseconds));
  }
  return parse_real(milliseconds).value_or(0) / 1e3;
}

std::string data_type_name(const std::string& operation, const std::string& code) {
  const Texts common{{"0", "fp32"}, {"1", "fp16"}, {"2", "bf16"}};
  if (common.contains(code)) return common.at(code);
  const Texts int8{{"grouped_conv_fwd", "3"}, {"gemm", "3"}, {"grouped_conv_bwd_weight", "4"}};
  return int8.contains(operation) && int8.at(operation) == code ? "int8" : "type " + code;
}

/// Reads a convolution's name, parameters and FLOP count from the profiler's arguments. Five or six
/// flags are followed by the number of dimensions and G N K C. Then come the filter, image,
/// strides, dilations and two paddings, each for every dimension. A weight gradient ends with its
/// split.
void describe_convolution(Entry& entry, const std::string& operation,
                          std::span<const std::int64_t> args) {
  if (operation.ends_with("bwd_weight") && !args.empty()) args = args.first(args.size() - 1);
  for (const std::size_t flags : {5, 6}) {
    if (args.size() <= flags || args[flags] < 1 || args[flags] > 3) continue;
    const auto rank = static_cast<std::size_t>(args[flags]);
    const auto sizes = args.subspan(flags + 1);
    if (sizes.size() != 4 + 6 * rank) continue;
    const auto group = [&](std::size_t i) { return sizes.subspan(4 + i * rank, rank); };
    const auto text = [&](std::size_t i) { return fmt::format("{}", fmt::join(group(i), "x")); };
    entry.parameters.insert({{"G", sizes[0]},
                             {"N", sizes[1]},
                             {"K", sizes[2]},
                             {"C", sizes[3]},
                             {"filter", text(0)},
                             {"image", text(1)},
                             {"stride", text(2)},
                             {"dilation", text(3)},
                             {"left_pad", text(4)},
                             {"right_pad", text(5)}});
    entry.name = fmt::format("{} G{} N{} K{} C{} {} on {}, stride {}", operation, sizes[0],
                             sizes[1], sizes[2], sizes[3], text(0), text(1), text(2));
    double flop = 2;
    for (const std::int64_t size : sizes.first(4)) flop *= static_cast<double>(size);
    for (std::size_t d = 0; d < rank; ++d) {
      const auto at = [&](std::size_t i) { return static_cast<double>(group(i)[d]); };
      flop *= at(0) * (std::floor((at(1) + at(4) + at(5) - at(3) * (at(0) - 1) - 1) / at(2)) + 1);
    }
    if (std::isfinite(flop) && flop > 0) entry.flop = flop;
    return;
  }
}

Entry entry_of_command(const std::string& operation, const std::string& type,
                       const std::string& rest) {
  std::vector<std::int64_t> numbers;
  std::string spaced = rest;
  std::ranges::replace(spaced, '\t', ' ');
  for (const std::string& word : split(spaced, ' '))
    numbers.push_back(parse_integer(word).value_or(0));
  const std::string arguments = fmt::format("{}", fmt::join(numbers, " "));
  Entry entry{.name = operation + " " + arguments,
              .key = operation + " " + arguments,
              .variant = data_type_name(operation, type),
              .parameters = {{"operation", operation}, {"arguments", arguments}}};
  if (operation.find("conv") != std::string::npos) describe_convolution(entry, operation, numbers);
  return entry;
}

/// Sets the result from the fastest correct instance. The profiler's own best may be incorrect,
/// because it is picked before it is checked.
void choose_instance(Record& record) {
  ResultRecord& result = record.entry.result;
  std::optional<Instance> best = record.best;
  if (record.is_whole_example() && is_time(record.tried[0].seconds)) best = record.tried[0];
  const bool best_is_wrong =
      best && std::ranges::any_of(record.tried, [&](const Instance& instance) {
        return instance.wrong && (best->name.empty() ? instance.seconds == best->seconds
                                                     : instance.name == best->name);
      });
  const bool any_wrong = std::ranges::count(record.tried, true, &Instance::wrong) > 0;
  if (!best || best_is_wrong) {
    std::erase_if(record.tried, [](const Instance& instance) {
      return instance.wrong || !is_time(instance.seconds);
    });
    best.reset();
    if (!record.tried.empty()) {
      best = std::ranges::min(record.tried, {}, &Instance::seconds);
      result.remarks.emplace_back(
          best_is_wrong
              ? "the profiler's best gave incorrect results, so this is the best of the others"
              : "the profiler named no best, so this is the best that it printed");
    }
  }
  if (best) add_sample(result, best->seconds);
  if (!result.samples.empty()) {
    result.status = Status::ok;
    if (!best->name.empty()) result.used["instance"] = best->name;
  } else if (any_wrong) {
    result.status = Status::wrong;
    result.message = "no instance gave correct results";
  } else if (record.best) {
    result.message = "no time: the profiler had no instance for it";
  } else {
    result.status = Status::crashed;
    result.message = "no time: the log has the command and no result";
  }
}

class LogParser {
 public:
  void read(const std::string& line) {
    static const RE2 command(
        R"((?:^|\s)([a-z][a-z0-9]*(?:_[a-z0-9]+)*)\s+(\d+)((?:\s+-?\d+){6,})$)", RE2::Latin1);
    static const RE2 example(R"((?:^|[\s/])((?:tile_)?example_\w+(?:\s+[-\w=.]+)*)$)", RE2::Latin1);
    static const RE2 shape(R"(^(input|weight|output|a_m_k|b_k_n): dim \d+, lengths (\{[^}]*\}))",
                           RE2::Latin1);
    std::string first;
    std::string second;
    std::string third;
    if (read_result(line)) {
      recognised_ = true;
    } else if (RE2::PartialMatch(line, example, &first)) {
      finish_record();
      current_ = {.entry = {.name = first}, .is_example = true};
    } else if (RE2::PartialMatch(line, command, &first, &second, &third)) {
      finish_record();
      current_ = {.entry = entry_of_command(first, second, third), .is_profiler = true};
      recognised_ = recognised_ || first.starts_with("grouped_conv") || first.starts_with("gemm");
    } else if (RE2::PartialMatch(line, shape, &first, &second)) {
      if (current_.best || !current_.tried.empty()) finish_record();
      current_.shapes.push_back(first + " " + second);
    } else if (line.find("Error: Incorrect results!") != std::string::npos &&
               !current_.tried.empty()) {
      current_.tried.back().wrong = true;
    }
  }

  /// Ends the log. `tail` is any unterminated last line, whose number may have lost digits.
  std::optional<ParsedFile> finish(const std::string& tail) {
    if (!recognised_) return std::nullopt;
    if (!tail.empty() || (current_.has_content() && !current_.best && !is_from_examples())) {
      parsed_.warnings.emplace_back(tail.empty()
                                        ? "ends in the middle of a record, by a crash or a cut"
                                        : "ends in the middle of a line, which is left out; if "
                                          "that line is whole, add a line break");
    }
    if (current_.best || (!current_.tried.empty() && !current_.saw_best_heading)) finish_record();
    return std::move(parsed_);
  }

 private:
  bool read_result(const std::string& line) {
    static const RE2 heading(R"(CK best configuration:|Best configuration parameters:)",
                             RE2::Latin1);
    static const RE2 field(R"((?:^|\s)(name|avg_time|SplitK):\s*(.*)$)", RE2::Latin1);
    static const RE2 timed(
        R"((?:^|\s)(Perf:|Best Perf:|Best Perf for (.*?)\s*:|best perf =)\s*(\S+)\s*ms\b)"
        R"((?:,\s*\S+\s*(?:TFlops|GB/s))*,?\s*(.*)$)",
        RE2::Latin1);
    std::string key;
    std::string problem;
    std::string time;
    std::string text;
    if (RE2::PartialMatch(line, heading)) {
      if (current_.best || current_.saw_best_heading) finish_record();
      current_.saw_best_heading = true;
    } else if (RE2::PartialMatch(line, timed, &key, &problem, &time, &text)) {
      if (current_.best) finish_record();
      if (key == "Perf:") {
        current_.tried.push_back({text, seconds_of(time)});
      } else {
        current_.best = {text, seconds_of(time)};
      }
      if (!problem.empty() && current_.entry.name.empty()) parse_problem(problem);
    } else if (current_.saw_best_heading && RE2::PartialMatch(line, field, &key, &text)) {
      if (key == "name") current_.best_name = text;
      if (key == "SplitK") current_.entry.result.used["split_k"] = text;
      if (key == "avg_time" && !current_.best)
        current_.best = {current_.best_name, seconds_of(text)};
    } else {
      return false;
    }
    return true;
  }

  /// Parses a description such as "datatype = f16 ALayout = RowMajor M = 3840 ...".
  void parse_problem(const std::string& description) {
    static const RE2 pair(R"((\w+)\s*=\s*([^\s,]+))", RE2::Latin1);
    const Texts types{{"f32", "fp32"}, {"f16", "fp16"}, {"f8", "fp8"}};
    Entry& entry = current_.entry;
    re2::StringPiece rest(description);
    std::vector<std::string> parts;
    for (std::string name, text; RE2::FindAndConsume(&rest, pair, &name, &text);) {
      if (name == "datatype") {
        entry.variant = types.contains(text) ? types.at(text) : text;
        continue;
      }
      const std::optional<std::int64_t> number = parse_integer(text);
      entry.parameters[name] = number ? Value(*number) : Value(text);
      parts.push_back(fmt::format("{}={}", name, text));
    }
    entry.name = join(parts, " ");
  }

  /// Returns whether each `Perf:` line of the current record comes from a separate example program.
  /// That is assumed for lines without a command, shapes or a best around them.
  [[nodiscard]] bool is_from_examples() const {
    return !current_.is_profiler && !current_.best && !current_.saw_best_heading &&
           !current_.tried.empty() &&
           (current_.is_example || current_.shapes.empty() || current_.tried.size() == 1);
  }

  void finish_record() {
    if (is_from_examples()) {
      for (const Instance& instance : std::exchange(current_.tried, {})) {
        Record run = current_;
        run.tried = {instance};
        add_record(std::move(run));
      }
    } else if (current_.has_content() &&
               !(current_.is_example && current_.tried.empty() && !current_.best)) {
      add_record(std::move(current_));
    }
    current_ = {};
  }

  void add_record(Record record) {
    Entry& entry = record.entry;
    if (entry.name.empty()) entry.name = join(record.shapes, ", ");
    if (entry.name.empty()) entry.name = fmt::format("problem {}", parsed_.entries.size() + 1);
    choose_instance(record);
    // Nothing in the log says that two examples did the same work in the same types.
    if (record.is_whole_example()) {
      parsed_.entries.push_back(std::move(entry));
    } else {
      add_or_merge(std::move(entry));
    }
  }

  /// Adds an entry, or another sample if its problem has been profiled before.
  void add_or_merge(Entry entry) {
    const auto [index, is_new] =
        entry_indices_.try_emplace({entry.key, entry.name, entry.variant}, parsed_.entries.size());
    if (is_new) {
      parsed_.entries.push_back(std::move(entry));
      return;
    }
    ResultRecord& existing = parsed_.entries[index->second].result;
    if (existing.status != Status::ok) {
      existing = std::move(entry.result);
    } else if (entry.result.status == Status::ok) {
      add_sample(existing, entry.result.samples.front().timing.wall.count());
    }
  }

  ParsedFile parsed_;
  Record current_;
  std::map<std::array<std::string, 3>, std::size_t> entry_indices_;
  bool recognised_ = false;
};

}  // namespace

std::optional<ParsedFile> read_composable_kernel(const std::string& log) {
  const std::size_t end = log.rfind('\n') + 1;
  LogParser reader;
  for (const std::string& line : split(std::string_view(log).substr(0, end), '\n'))
    reader.read(line);
  return reader.finish(log.substr(end));
}

}  // namespace decodebench::importers
