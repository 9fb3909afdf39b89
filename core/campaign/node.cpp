#include "core/campaign/node.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace decodebench::campaign {

void Location::refuse(const std::string& message) const {
  if (line == 0) throw InputError(fmt::format("{}: {}", source->name, message));
  throw InputError(fmt::format("{}:{}:{}: {}", source->name, line, column, message));
}

const Node* Node::find(std::string_view key) const { return find_named(items, key); }

const std::string& Node::as_text(std::string_view what) const {
  if (kind == Kind::null) where.refuse(fmt::format("{} has no value; give it one", what));
  if (kind != Kind::scalar) {
    where.refuse(fmt::format("{} must be a single value, not a {}", what,
                             kind == Kind::list ? "list" : "mapping"));
  }
  return text;
}

const std::vector<Node>& Node::as_map(std::string_view what) const {
  if (kind != Kind::map && kind != Kind::null) {
    where.refuse(fmt::format("{} must be a mapping, written as 'key: value'", what));
  }
  return items;
}

std::vector<Node> Node::as_list(std::string_view what) const {
  if (kind == Kind::map) {
    where.refuse(fmt::format("{} must be a list; start each item with '- '", what));
  }
  return kind == Kind::scalar ? std::vector{*this} : items;
}

void Node::allow_only(const std::vector<std::string>& known, std::string_view what) const {
  for (const Node& item : as_map(what)) {
    if (std::ranges::count(known, item.name) == 0) {
      item.refuse_key(fmt::format("unknown key '{}' in {}", item.name, what), known);
    }
  }
}

void Node::refuse_key(const std::string& what, const std::vector<std::string>& known) const {
  // Inside braces, YAML reads "0,5" as the value 0 followed by a key 5.
  if (kind == Kind::null && parse_duration(name)) {
    name_where.refuse(what +
                      "; if the comma before it is part of a number, write a decimal point, "
                      "and no thousands separator");
  }
  if (kind == Kind::null && name.find(':') != std::string::npos) {
    name_where.refuse(what + "; put a space after the colon");
  }
  name_where.refuse(what + "; " + suggest(name, known));
}

Location flag_location(const std::string& flag) {
  return {std::make_shared<Source>(Source{flag, std::filesystem::current_path()})};
}

Node scalar_node(std::string key, std::string text, const Location& where) {
  return {Node::Kind::scalar, where, std::move(text), {}, std::move(key), where};
}

Node group_node(Node::Kind kind, std::string key, std::vector<Node> items, const Location& where) {
  return {kind, where, "", std::move(items), std::move(key), where};
}

Node parse_assignment(const std::string& assignment) {
  const Location where = flag_location("--set " + assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) where.refuse("write it as KEY=VALUE");
  Node node = scalar_node(assignment.substr(0, equals), assignment.substr(equals + 1), where);
  if (node.text.empty()) node.kind = Node::Kind::null;
  return node;
}

}  // namespace decodebench::campaign
