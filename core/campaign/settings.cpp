#include "core/campaign/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"

namespace decodebench::campaign {
namespace {

ParameterInfo number_setting(const char* name, std::int32_t type,
                             std::optional<std::string> default_text, double minimum,
                             double maximum, const char* help) {
  return {.name = name,
          .type = type,
          .help = help,
          .default_text = std::move(default_text),
          .minimum = minimum,
          .maximum = maximum};
}

/// Describes a setting that takes one of `words`. The first word is the default.
ParameterInfo choice_setting(const char* name, const std::vector<std::string>& words,
                             const char* help) {
  return {.name = name, .help = help, .default_text = words.front(), .words = words};
}

/// Parses FILE[:TENSOR]. Both names may hold colons, so FILE is the longest prefix that exists.
InputFile parse_input_file(const Node& node) {
  const std::string& text = node.text;
  const auto path_to = [&](std::size_t end) {
    return resolve_path(text.substr(0, end), node.where.source->folder);
  };
  std::error_code ignored;
  for (std::size_t end = text.size(); end != std::string::npos && end > 0;
       end = text.rfind(':', end - 1)) {
    if (std::filesystem::exists(path_to(end), ignored)) {
      return {path_to(end).string(), text.substr(std::min(end + 1, text.size()))};
    }
  }
  node.where.refuse(fmt::format("there is no input file {}", path_to(text.rfind(':')).c_str()));
}

}  // namespace

std::span<const ParameterInfo> settings_table() {
  constexpr auto whole = DCB_TYPE_INTEGER;
  constexpr auto real = DCB_TYPE_REAL;
  constexpr auto time = DCB_TYPE_SECONDS;
  static const std::vector<ParameterInfo> table{
      number_setting("iterations", whole, {}, 1, 1e7, "Timed samples for each variant, in all"),
      number_setting("calls_per_sample", whole, {}, 1, 1e9, "Calls timed together"),
      number_setting("warmup", whole, {}, 0, 1e9, "Untimed calls after each worker's first"),
      number_setting("replicates", whole, {}, 1, 1e5,
                     "Times that workers and buffers are made anew"),
      number_setting("precision_percent", real, "0.5", 0, 100,
                     "Stop at this half-width of the interval"),
      number_setting("time_budget", time, "30s", 0.001, 1e12, "Stop after this long on the case"),
      number_setting("threshold_percent", real, "1", 0, 1000, "The smallest change that counts"),
      number_setting("tolerance", real, {}, 0, 1, "The largest relative L2 error that passes"),
      number_setting("timeout", time, "10min", 0.001, 1e12, "The limit for one call or stage"),
      {.name = "input", .help = "FILE[:TENSOR] in place of seeded inputs"},
      choice_setting("inputs", {"fresh", "repeat"},
                     "New inputs for every sample, or always the same"),
      choice_setting("cache", {"warm", "cold"}, "cold flushes the device's cache before each call"),
      choice_setting("stage", {"run", "load", "plan", "prepare"}, "The stage that is measured"),
      number_setting("case_weight", real, "1", 0, 1e12, "How often the case counts in a total"),
      {.name = "skip", .help = "A reason to leave the case out"},
      number_setting("measure.input_ring", whole, "4", 1, 1024,
                     "The most inputs that one sample uses"),
      {.name = "measure.vary_input",
       .type = DCB_TYPE_BOOL,
       .help = "false uses the input exactly as it is"},
      number_setting("measure.sample_time", time, "1ms", 0, 60,
                     "Calls are grouped to last this long"),
      // The settings below have no default in this table. A default would be stored with each case,
      // and an unfinished run from an earlier release could then not be resumed.
      {.name = "measure.pairing",
       .help = "Whether slow calls take turns in slices; auto does so where that is sound",
       .words = {"auto", "whole", "sliced"}},
      number_setting("measure.slice_time", time, {}, 0.001, 10,
                     "The quickest variant's turn; 20ms"),
      {.name = "measure.metric",
       .help = "For commands: whether the elapsed time or the CPU time is judged",
       .words = {"elapsed", "cpu"}},
      {.name = "measure.suite",
       .help = "For commands: whether they are benchmark suites, or of which framework",
       .words = {"auto", "true", "false", "google-benchmark", "pytest-benchmark", "criterion", "go",
                 "catch2"}},
      {.name = "measure.hard_inputs",
       .help = "Which hard inputs to try: auto, all, none, or kinds; -KIND leaves one out"},
      {.name = "measure.domains",
       .help = "The values that hard inputs may have, as in 'x=0..1, y=positive, z=fixed'"},
      {.name = second_baseline_key, .help = "A variant over which speedups are given too"},
      {.name = "measure.full_pictures",
       .type = DCB_TYPE_BOOL,
       .help = "false stores only the small copies of the pictures"},
  };
  return table;
}

bool is_reserved(const std::string& name) {
  const std::span<const ParameterInfo> settings = settings_table();
  return find_named(settings, name) != nullptr || name == "name" || name == "matrix" ||
         name == "measure";
}

Settings read_settings(const std::vector<Node>& entries, const Location& owner) {
  Settings settings;
  settings.arguments = bind_arguments(settings_table(), entries, owner);
  Values& values = settings.arguments.values;
  const auto real = [&](const char* name) { return std::get<double>(values.at(name)); };
  const auto word = [&](const char* name) { return std::get<std::string>(values.at(name)); };

  settings.iterations = find_value<std::int64_t>(values, "iterations");
  settings.calls_per_sample = find_value<std::int64_t>(values, "calls_per_sample");
  settings.warmup = find_value<std::int64_t>(values, "warmup");
  settings.replicates = find_value<std::int64_t>(values, "replicates");
  settings.precision_percent = real("precision_percent");
  settings.time_budget = Seconds(real("time_budget"));
  settings.threshold_percent = real("threshold_percent");
  settings.tolerance = find_value<double>(values, "tolerance");
  settings.timeout = Seconds(real("timeout"));
  settings.varies_input = find_value<bool>(values, "measure.vary_input").value_or(true);
  settings.repeat_inputs = word("inputs") == "repeat";
  settings.cold_cache = word("cache") == "cold";
  settings.stage =
      static_cast<Stage>(std::ranges::find(stage_names, word("stage")) - stage_names.begin());
  settings.case_weight = real("case_weight");
  settings.input_ring =
      static_cast<std::size_t>(std::get<std::int64_t>(values.at("measure.input_ring")));
  settings.sample_time = Seconds(real("measure.sample_time"));
  if (values.contains("measure.pairing") && word("measure.pairing") != "auto")
    settings.pairing = word("measure.pairing") == "whole" ? Pairing::whole : Pairing::sliced;
  if (values.contains("measure.slice_time"))
    settings.slice_time = Seconds(real("measure.slice_time"));
  settings.judges_cpu_time = find_value<std::string>(values, "measure.metric") == "cpu";
  settings.suite = find_value<std::string>(values, "measure.suite").value_or("auto");
  settings.full_pictures = find_value<bool>(values, "measure.full_pictures").value_or(true);
  const Node* hard = find_named(entries, "measure.hard_inputs");
  settings.hard_inputs = hard != nullptr ? read_hard_selection(*hard)
                                         : HardSelection{.is_off = !settings.varies_input};
  if (const Node* domains = find_named(entries, "measure.domains"))
    settings.domains = read_domains(*domains);

  // `skip` holds a reason, or a boolean. `skip: false` does not skip.
  if (values.contains("skip") && parse_bool(word("skip")).value_or(true)) {
    settings.skip = parse_bool(word("skip")) ? "the campaign skips it" : word("skip");
  }
  if (const Node* input = find_named(entries, "input"); input != nullptr && !settings.skip) {
    settings.input = parse_input_file(*input);
  }
  if (settings.iterations && settings.replicates && *settings.replicates > *settings.iterations) {
    find_named(entries, "replicates")
        ->name_where.refuse(fmt::format(
            "replicates ({}) cannot exceed iterations ({}), which counts the samples of all "
            "replicates together",
            *settings.replicates, *settings.iterations));
  }
  return settings;
}

}  // namespace decodebench::campaign
