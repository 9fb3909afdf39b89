#include "core/campaign/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace decodebench::campaign {
namespace {

template <class Number>
std::optional<Value> within_bounds(const ParameterInfo& parameter, std::optional<Number> number) {
  if (!number) return std::nullopt;
  const auto real = static_cast<double>(*number);
  const bool bounded = parameter.minimum != parameter.maximum;
  if (bounded && (real < parameter.minimum || real > parameter.maximum)) return std::nullopt;
  return *number;
}

std::optional<Value> try_parse(const ParameterInfo& parameter, const std::string& text,
                               const Location& where) {
  for (const std::string& word : parameter.words) {
    if (lower_case(word) == lower_case(trim(text))) return word;
  }
  switch (parameter.type) {
    case DCB_TYPE_BOOL: return parse_bool(text);
    case DCB_TYPE_INTEGER: return within_bounds(parameter, parse_integer(text));
    case DCB_TYPE_REAL: return within_bounds(parameter, parse_real(text));
    case DCB_TYPE_BYTES: return within_bounds(parameter, parse_bytes(text));
    case DCB_TYPE_SECONDS: {
      const std::optional<Seconds> time = parse_duration(text);
      return time ? within_bounds(parameter, std::optional(time->count())) : std::nullopt;
    }
    case DCB_TYPE_PATH:
      if (text.empty()) return std::nullopt;
      return resolve_path(text, where.source->folder).string();
    default: return parameter.words.empty() ? std::optional<Value>(text) : std::nullopt;
  }
}

std::string describe_bounds(const ParameterInfo& parameter) {
  if (parameter.minimum == parameter.maximum) return "";
  const auto show = [&](double bound) {
    if (parameter.type == DCB_TYPE_BYTES) return format_bytes(static_cast<std::int64_t>(bound));
    return fmt::format("{}{}", bound, parameter.type == DCB_TYPE_SECONDS ? " s" : "");
  };
  // An upper bound this high guards against overflow, and is not worth the reader's time.
  if (parameter.maximum >= 1e12) return fmt::format(" of at least {}", show(parameter.minimum));
  return fmt::format(" from {} to {}", show(parameter.minimum), show(parameter.maximum));
}

}  // namespace

std::string describe_type(const ParameterInfo& parameter) {
  const std::string bounds = describe_bounds(parameter);
  const std::string words = join(parameter.words, ", ");
  const std::string or_words = words.empty() ? "" : ", or " + words;
  switch (parameter.type) {
    case DCB_TYPE_BOOL: return "true or false" + or_words;
    case DCB_TYPE_INTEGER: return "a whole number" + bounds + or_words;
    case DCB_TYPE_REAL: return "a number" + bounds + or_words;
    case DCB_TYPE_BYTES: return "a size (512MiB, 2GB)" + bounds + or_words;
    case DCB_TYPE_SECONDS: return "a duration (500ms, 30s, 2min)" + bounds + or_words;
    case DCB_TYPE_PATH: return "a path" + or_words;
    default: return words.empty() ? "text" : "one of " + words;
  }
}

Value parse_value(const ParameterInfo& parameter, const Node& node) {
  if (node.kind == Node::Kind::list) {
    node.where.refuse(fmt::format(
        "{0} must be a single value, not a list; to try several, write 'matrix: {{{0}: [...]}}'",
        parameter.name));
  }
  const std::string& text = node.as_text(parameter.name);
  if (std::optional<Value> value = try_parse(parameter, text, node.where)) return *value;
  const bool comma = parameter.type != DCB_TYPE_TEXT && text.find(',') != std::string::npos;
  node.where.refuse(
      fmt::format("{} must be {}, not '{}'{}", parameter.name, describe_type(parameter), text,
                  comma ? "; write a decimal point, not a comma, and no thousands separator" : ""));
}

Value parse_plugin_value(const ParameterInfo& parameter, const std::string& text,
                         const Location& error_location) {
  if (std::optional<Value> value = try_parse(parameter, text, error_location)) return *value;
  error_location.refuse(
      fmt::format("the plugin declares '{}' for {}, which must be {}; mend the plugin", text,
                  parameter.name, describe_type(parameter)));
}

Arguments bind_arguments(std::span<const ParameterInfo> table, const std::vector<Node>& entries,
                         const Location& owner) {
  Arguments arguments;
  for (const ParameterInfo& parameter : table) {
    if (const Node* entry = find_named(entries, parameter.name)) {
      arguments.values[parameter.name] = parse_value(parameter, *entry);
      arguments.given.insert(parameter.name);
    } else if (parameter.default_text) {
      arguments.values[parameter.name] =
          parse_plugin_value(parameter, *parameter.default_text, owner);
    } else if (parameter.required) {
      owner.refuse(fmt::format("{} is missing; give {}", parameter.name, describe_type(parameter)));
    }
  }
  return arguments;
}

void set_entry(std::vector<Node>& entries, const Node& entry) {
  if (Node* existing = find_named(entries, entry.name)) {
    *existing = entry;
  } else {
    entries.push_back(entry);
  }
}

}  // namespace decodebench::campaign
