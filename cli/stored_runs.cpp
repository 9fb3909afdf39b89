#include "cli/stored_runs.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/system/git.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

std::string timestamp_flag(const Invocation& invocation, const std::string& flag) {
  const std::optional<std::string> text = invocation.value(flag.c_str());
  if (!text) return "";
  if (const auto end_of_day = parse_timestamp(*text + "T23:59:59"); end_of_day && flag == "until")
    return *end_of_day;
  if (const auto timestamp = parse_timestamp(*text)) return *timestamp;
  std::optional<Seconds> age = parse_real(*text) ? std::nullopt : parse_duration(*text);
  if (const auto days = parse_real(text->substr(0, text->size() - 1));
      days && text->ends_with('d')) {
    age = *days * std::chrono::days(1);
  }
  if (!age || *age < Seconds{} || *age > std::chrono::years(50)) {
    throw InputError(
        fmt::format("--{} {}: give a date such as 2026-01-31, a time such as 2026-01-31T09:00, or "
                    "an age such as 7d",
                    flag, *text));
  }
  return timestamp_of(std::chrono::system_clock::now() -
                      std::chrono::duration_cast<std::chrono::seconds>(*age));
}

}  // namespace

Flags filter_flags() {
  return Flags()
      .value("campaign", "TEXT", "Only campaigns whose names hold this text")
      .value("case", "TEXT", "Only cases whose names hold this text")
      .value("variant", "NAME", "Only this variant")
      .repeated("parameter", "KEY=VALUE", "Only with this parameter or option; may be repeated")
      .value("label", "NAME", "Only runs with this label")
      .value("machine", "TEXT", "Only machines whose host or CPU holds this text")
      .value("revision", "START", "Only revisions that start so, or the commit of this name")
      .value("series", "START", "Only the series whose id starts so")
      .value("since", "WHEN", "Only runs that started then or later")
      .value("until", "WHEN", "Only runs that started then or earlier");
}

store::Filter parse_filter(const Invocation& invocation) {
  const auto text = [&](const char* flag) { return invocation.value(flag).value_or(""); };
  store::Filter filter{text("campaign"),
                       text("case"),
                       text("machine"),
                       text("variant"),
                       text("label"),
                       text("revision"),
                       text("series"),
                       timestamp_flag(invocation, "since"),
                       timestamp_flag(invocation, "until")};
  if (!filter.revision.empty()) filter.commit = system::resolve_commit(".", filter.revision);
  for (const std::string& pair : invocation.values("parameter")) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--parameter {}: write KEY=VALUE, such as height=512", pair));
    }
    filter.parameters.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return filter;
}

std::int64_t parse_limit(const Invocation& invocation, std::int64_t default_limit) {
  const std::string text = invocation.value("limit").value_or(std::to_string(default_limit));
  const std::int64_t limit = parse_integer(text).value_or(-1);
  if (limit < 0 || limit > INT32_MAX)
    throw InputError("--limit " + text + ": give a whole number, or 0 for all");
  return limit == 0 ? INT32_MAX : limit;
}

std::string validated_label(const std::string& label) {
  if (label == "latest" || label.starts_with("latest~")) {
    throw InputError(fmt::format("'{}' cannot be a label, since it means a run already", label));
  }
  return label;
}

store::Store::Detail detail_for(const Output& output) {
  using Detail = store::Store::Detail;
  return output.format() == Format::html ? Detail::thumbnails : Detail::samples;
}

ExitCode report_gates(const analysis::GateResult& gates) {
  using Conclusion = analysis::GateResult::Conclusion;
  for (const std::string& reason : gates.reasons) {
    if (gates.conclusion == Conclusion::undecided && &reason == &gates.reasons.back())
      throw InputError(reason);
    print_status(reason);
  }
  constexpr std::array codes{ExitCode::done, ExitCode::gate_failed, ExitCode::bad_input,
                             ExitCode::variant_failed, ExitCode::interrupted};
  return codes.at(static_cast<std::size_t>(gates.conclusion));
}

reports::TextOptions text_options(const Invocation& invocation, const RunRecord& run) {
  reports::TextOptions options{.details = invocation.has("details")};
  // For a part of a run, the hint is to repeat the command that chose that part.
  const bool is_part = invocation.command_line.starts_with("decodebench report") &&
                       (invocation.has("case") || invocation.has("variant"));
  if (is_part) return options;
  const std::string store = invocation.store_path();
  std::error_code ignored;
  const bool is_default = std::filesystem::equivalent(store, default_store, ignored);
  options.details_hint = fmt::format("For more: decodebench report {} --details{}", run.id,
                                     is_default ? "" : " --db " + shell_quote(store));
  return options;
}

void write_summary(const Invocation& invocation, const Output& output,
                   const analysis::Summary& summary) {
  if (output.format() == Format::ninodes_json && summary.overall.size() > 1) {
    print_status(
        fmt::format("ninodes-json holds one variant beside the baseline, here {}; 'report "
                    "--variant' picks another.",
                    summary.overall.front().variant));
  }
  output.write(reports::render(summary, output.format(), text_options(invocation, summary.run)));
}

}  // namespace decodebench::cli
