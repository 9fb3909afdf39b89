#include "core/campaign/commands.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/secrets.hpp"

namespace decodebench::campaign {
namespace {

constexpr const char* command_workload_name = "command";

const RE2& placeholder_pattern() {
  static const RE2 pattern(R"((\{[A-Za-z_][\w-]*\}))", RE2::Latin1);
  return pattern;
}

std::string key_of_placeholder(re2::StringPiece placeholder) {
  return placeholder_key(std::string(placeholder.substr(1, placeholder.size() - 2)));
}

void find_placeholders(const Node& node, std::set<std::string>& keys) {
  re2::StringPiece rest(node.text);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, placeholder_pattern(), &found);)
    keys.insert(key_of_placeholder(found));
  for (const Node& item : node.items) find_placeholders(item, keys);
}

/// Rewrites {command: TEXT, ...} as a use of the built-in variant, with those keys as its options.
void rewrite_command(Node& variant) {
  if (variant.kind != Node::Kind::map || variant.find("command") == nullptr)
    variant.where.refuse("a command can race only other commands; give this variant a 'command'");
  for (const char* key :
       {"use", "plugin", "python", "interpreter", "device", "tuned", "min_psnr_db"}) {
    if (const Node* given = variant.find(key))
      given->name_where.refuse(fmt::format("a command has no '{}'", key));
  }
  Node options{.kind = Node::Kind::map, .where = variant.where, .name = "options"};
  if (const Node* given = variant.find("options")) options.items = given->as_map("options");
  Node text = *variant.find("command");
  if (trim(text.as_text("command")).empty()) text.where.refuse("the command is empty");
  std::erase_if(variant.items, [&](const Node& item) {
    const bool is_option = find_named(command_options(), item.name) != nullptr;
    if (is_option) set_entry(options.items, item);
    return is_option;
  });
  set_entry(variant.items, options);
  text.name = "name";
  text.text = hide_in_command(text.text);
  if (variant.find("name") == nullptr) variant.items.push_back(text);
  variant.items.push_back(scalar_node("use", command_workload_name, text.where));
}

std::vector<std::string> split_or_throw(const std::string& line) {
  const auto words = shell_split(line);
  if (!words) throw InputError(fmt::format("a quote is not closed in: {}", line));
  return *words;
}

/// Refuses unquoted shell operators in a command that runs without a shell. A redirection or a
/// pipe would become an argument, and the command would do other work than was meant.
void refuse_shell_syntax(const std::string& line) {
  static const RE2 quoted(R"(\\.|'[^']*'|"(\\.|[^"\\])*")", RE2::Latin1);
  std::string unquoted = line;
  RE2::GlobalReplace(&unquoted, quoted, "");
  const std::size_t position = unquoted.find_first_of("<>|&;$`");
  if (position == std::string::npos) return;
  throw InputError(
      fmt::format("'{}' needs a shell in: {}; leave -N out, {}or quote it if it is an argument",
                  unquoted[position], line, unquoted[position] == '<' ? "use --input FILE, " : ""));
}

std::set<int> parse_exit_codes(const std::string& list) {
  std::set<int> codes;
  for (const std::string& word : split(list, ',')) {
    const std::int64_t code = parse_integer(trim(word)).value_or(-1);
    if (code < 0 || code > 255)
      throw InputError(fmt::format("'{}' is no list of exit codes, such as 1,2", list));
    codes.insert(static_cast<int>(code));
  }
  return codes;
}

/// Returns the path for a command's `stdin`. Refuses a pipe or a device, since every run must be
/// able to read the input from its start.
std::string resolve_stdin(const std::string& name, const std::filesystem::path& folder) {
  if (name.empty()) return "";
  if (name == "null") return "/dev/null";
  const std::filesystem::path path = resolve_path(name, folder);
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored) &&
      path != "/dev/null") {
    throw InputError(
        fmt::format("the input {} is no plain file, so not every run could read it; pipe it to "
                    "decodebench instead",
                    name));
  }
  return path;
}

}  // namespace

const std::vector<ParameterInfo>& command_options() {
  static const std::vector<ParameterInfo> table{
      {.name = "command", .help = "What is timed"},
      {.name = "setup", .help = "Runs before the first run"},
      {.name = "prepare", .help = "Runs before each run"},
      {.name = "shell", .help = "The shell, or none", .default_text = "sh"},
      {.name = "folder", .type = DCB_TYPE_PATH, .help = "Where it runs"},
      {.name = "stdin", .help = "The file on its standard input, or null"},
      {.name = "exit_codes", .help = "The codes other than 0 that it may exit with, as in 1,2"},
      {.name = "outputs", .help = "Files to compare, in place of its standard output"},
      {.name = "compare",
       .type = DCB_TYPE_BOOL,
       .help = "Whether its output is checked",
       .default_text = "true"},
      {.name = "ignore_failure",
       .type = DCB_TYPE_BOOL,
       .help = "Allows any exit code",
       .default_text = "false"}};
  return table;
}

std::optional<LibraryInfo> rewrite_commands_as_variants(Node& root) {
  Node* variants = find_named(root.items, "variants");
  if (variants == nullptr || variants->kind != Node::Kind::list ||
      std::ranges::none_of(variants->items,
                           [](const Node& variant) { return variant.find("command") != nullptr; }))
    return std::nullopt;
  for (Node& variant : variants->items) rewrite_command(variant);
  if (const Node* workload = root.find("workload");
      workload != nullptr && workload->text != command_workload_name)
    workload->name_where.refuse("a campaign of commands has no workload; leave this line out");
  if (const Node* device = root.find("device"))
    device->name_where.refuse("a campaign of commands has no device; leave this line out");
  std::set<std::string> keys;
  find_placeholders(root, keys);
  set_entry(root.items, scalar_node("workload", command_workload_name, root.where));
  set_entry(root.items, scalar_node("device", "cpu", root.where));

  WorkloadInfo workload{.name = command_workload_name, .reference = command_workload_name};
  for (const std::string& key : keys) workload.parameters.push_back({.name = key});
  VariantInfo variant{"", command_workload_name, command_workload_name, "cpu",
                      "", command_options()};
  variant.options.insert(variant.options.end(), workload.parameters.begin(),
                         workload.parameters.end());
  return LibraryInfo{.name = command_workload_name,
                     .version = std::string(version()),
                     .workloads = {workload},
                     .variants = {variant}};
}

std::string placeholder_key(const std::string& name) {
  const bool taken = is_reserved(name) || name == "device" || name == "exclude" ||
                     find_named(command_options(), name) != nullptr;
  return taken ? "{" + name + "}" : name;
}

std::string fill_placeholders(const std::string& text, const Values& values) {
  std::string filled;
  re2::StringPiece rest(text);
  const char* copied_to = text.data();
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, placeholder_pattern(), &found);) {
    const auto value = values.find(key_of_placeholder(found));
    if (value == values.end()) continue;
    filled.append(copied_to, found.data()).append(to_text(value->second));
    copied_to = rest.data();
  }
  return filled.append(copied_to, text.data() + text.size());
}

std::vector<std::string> Command::argv(const std::string& line) const {
  std::vector<std::string> all = shell.empty() ? split_or_throw(line) : shell;
  if (!shell.empty()) all.insert(all.end(), {"-c", line});
  return all;
}

Command make_command(const Plan& plan, const PlannedCase& item, const PlannedVariant& variant) {
  const Values& options = variant.options.values;
  Values values = options;
  values.insert(item.parameters.values.begin(), item.parameters.values.end());
  const auto raw = [&](const char* key) {
    return find_value<std::string>(options, key).value_or("");
  };
  const auto filled = [&](const char* key) {
    return std::string(trim(fill_placeholders(raw(key), values)));
  };
  const std::filesystem::path campaign_folder = std::filesystem::path(plan.path).parent_path();
  Command command{
      .text = filled("command"),
      .setup = filled("setup"),
      .prepare = filled("prepare"),
      .shell = split_or_throw(raw("shell") == "none"      ? ""
                              : raw("shell") == "default" ? "sh"
                                                          : filled("shell")),
      .folder = options.contains("folder") ? std::filesystem::path(raw("folder")) : campaign_folder,
      .env = variant.env,
      .stdin_file = resolve_stdin(filled("stdin"), campaign_folder),
      .ignores_failure = find_value<bool>(options, "ignore_failure").value_or(false),
      .allowed_exit_codes = parse_exit_codes(raw("exit_codes")),
      .compares_output = find_value<bool>(options, "compare").value_or(true),
      .outputs = split_or_throw(raw("outputs")),
      .tree = variant.tree};
  if (variant.tree) command.folder = variant.tree->relocate(command.folder);
  for (std::string& name : command.outputs) name = fill_placeholders(name, values);
  for (auto& [name, text] : command.env) {
    command.env_assignments.push_back(shell_quote(name) + "=" +
                                      shell_word_for(name, text, plan.path, values));
    text = fill_placeholders(text, values);
  }
  if (variant.tree) command.env = variant.tree->redirect_env(command.env);
  if (command.text.empty())
    throw InputError(fmt::format("{} is empty on {}", variant.name, item.name));
  for (const std::string& line : {command.text, command.setup, command.prepare}) {
    std::ignore = command.argv(line);  // This throws if a quote is not closed.
    if (command.shell.empty()) refuse_shell_syntax(line);
  }
  for (const char* setting :
       {"calls_per_sample", "tolerance", "input", "inputs", "cache", "stage"}) {
    if (item.settings.arguments.given.contains(setting)) {
      throw InputError(
          fmt::format("'{0}' is a setting that commands do not have; to fill in {{{0}}}, write the "
                      "key as '{{{0}}}'",
                      setting));
    }
  }
  return command;
}

}  // namespace decodebench::campaign
