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
  // Inside braces, "0,5" is the value 0 and then a key 5.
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

Node parse_assignment(const std::string& assignment) {
  Node node;
  node.where.source =
      std::make_shared<Source>(Source{"--set " + assignment, std::filesystem::current_path()});
  node.name_where = node.where;
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) node.where.refuse("write it as KEY=VALUE");
  node.name = assignment.substr(0, equals);
  node.text = assignment.substr(equals + 1);
  node.kind = node.text.empty() ? Node::Kind::null : Node::Kind::scalar;
  return node;
}

}  // namespace decodebench::campaign
