#include "core/campaign/command_line.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/commands.hpp"
#include "core/campaign/matrix.hpp"
#include "core/campaign/secrets.hpp"
#include "core/campaign/variants.hpp"

namespace decodebench::campaign {
namespace {

Node flag_text(const std::string& key, const std::string& text) {
  return scalar_node(key, text, flag_location("race"));
}

Node flag_group(Node::Kind kind, const std::string& key, std::vector<Node> items) {
  return group_node(kind, key, std::move(items), flag_location("race"));
}

Node make_axis(const CommandLine::List& list, const CommandLine& line) {
  const Location where = flag_location("-L " + list.name);
  const std::string key = placeholder_key(list.name);
  const auto has_placeholder = [&](const std::string& text) {
    return fill_placeholders(text, {{key, std::string()}}) != text;
  };
  bool is_used = has_placeholder(line.input.value_or(""));
  for (const auto* texts : {&line.commands, &line.setups, &line.prepares})
    is_used = is_used || std::ranges::any_of(*texts, has_placeholder);
  if (!is_used)
    where.refuse(fmt::format("no command has {{{}}}, where its values would go", list.name));
  if (std::ranges::count(line.lists, list.name, &CommandLine::List::name) > 1)
    where.refuse("it is given twice; list all its values at once");
  const std::string& values = list.values;
  Node axis = group_node(Node::Kind::list, key, {scalar_node(key, "", where)}, where);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == ',') {
      axis.items.push_back(scalar_node(key, "", where));
      continue;
    }
    const bool escapes = values[i] == '\\' && values.find_first_of(",\\", i + 1) == i + 1;
    axis.items.back().text += values[escapes ? ++i : i];
  }
  return axis;
}

void require_one_or_one_each(const std::vector<std::string>& given, std::size_t variants,
                             const char* flag) {
  if (given.size() <= 1 || given.size() == variants) return;
  throw InputError(fmt::format("{} is given {} times for {}; give it once, or once for each", flag,
                               given.size(), count_of(variants, "command")));
}

/// Builds item `index` of the campaign's `variants`. `values` fill in the command's placeholders.
Node make_variant(const CommandLine& line, std::size_t index, const std::vector<Node>& values) {
  const auto for_this_variant = [&](const std::vector<std::string>& all) {
    return all[std::min(index, all.size() - 1)];
  };
  Values placeholders;
  for (const Node& value : values) placeholders[value.name] = value.text;
  const std::string command = for_this_variant(line.commands);
  const bool is_named = index < line.names.size() || (line.names.size() == 1 && !values.empty());
  const std::string name = is_named ? for_this_variant(line.names) : command;
  std::string filled = fill_placeholders(name, placeholders);
  if (filled == name && !values.empty() && line.names.size() <= 1)
    filled += " " + to_text(placeholders);

  std::vector<Node> items{flag_text("name", hide_in_command(filled)),
                          flag_text("command", command)};
  if (!line.setups.empty()) items.push_back(flag_text("setup", for_this_variant(line.setups)));
  if (!line.prepares.empty())
    items.push_back(flag_text("prepare", for_this_variant(line.prepares)));
  if (line.shell) items.push_back(flag_text("shell", *line.shell));
  if (!line.compares) items.push_back(flag_text("compare", "false"));
  if (line.ignores_failure) items.push_back(flag_text("ignore_failure", "true"));
  if (line.exit_codes) items.push_back(flag_text("exit_codes", *line.exit_codes));
  if (line.input) items.push_back(flag_text("stdin", *line.input));
  std::vector<std::string> outputs;
  std::ranges::transform(line.outputs, std::back_inserter(outputs), shell_quote);
  if (!outputs.empty()) items.push_back(flag_text("outputs", join(outputs, " ")));
  if (!values.empty()) items.push_back(flag_group(Node::Kind::map, "options", values));
  return flag_group(Node::Kind::map, "", std::move(items));
}

void emit(YAML::Emitter& out, const Node& node) {
  if (node.kind == Node::Kind::scalar) {
    out << node.text;
    return;
  }
  const bool is_map = node.kind == Node::Kind::map;
  out << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& item : node.items) {
    if (is_map) out << item.name;
    emit(out, item);
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

Node campaign_from_flags(const CommandLine& line, bool lists_may_be_variants) {
  std::vector<Node> axes;
  axes.reserve(line.lists.size());
  for (const CommandLine::List& list : line.lists) axes.push_back(make_axis(list, line));
  const bool lists_are_variants = lists_may_be_variants && line.commands.size() == 1;
  const std::size_t count =
      lists_are_variants ? count_combinations(axes, max_variants) : line.commands.size();
  if (count > max_variants)
    throw InputError(fmt::format("at most {} commands can race", max_variants));
  require_one_or_one_each(line.setups, count, "--setup");
  require_one_or_one_each(line.prepares, count, "--prepare");
  if (line.names.size() > count)
    throw InputError(fmt::format("--command-name is given {} times for {}", line.names.size(),
                                 count_of(count, "command")));

  std::vector<Node> variants;
  std::map<std::string, int> name_counts;
  for (std::size_t index = 0; index < count; ++index) {
    variants.push_back(make_variant(
        line, index,
        lists_are_variants ? nth_combination(axes, index, count) : std::vector<Node>{}));
    std::string& name = variants.back().items.front().text;
    if (const int number = ++name_counts[name]; number > 1) name += fmt::format(" ({})", number);
  }
  Node defaults = flag_group(Node::Kind::map, "defaults", {flag_text("time_budget", "10s")});
  if (!lists_are_variants && !axes.empty())
    defaults.items.push_back(flag_group(Node::Kind::map, "matrix", axes));
  const std::string name = line.commands.size() == 1
                               ? shortened(hide_in_command(line.commands.front()), 60)
                               : "Commands";
  return flag_group(
      Node::Kind::map, "",
      {flag_text("name", name), flag_group(Node::Kind::list, "variants", variants), defaults});
}

std::string to_yaml(const Node& root) {
  YAML::Emitter out;
  emit(out, root);
  return std::string(out.c_str()) + "\n";
}

}  // namespace decodebench::campaign
