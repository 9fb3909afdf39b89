// Holds a campaign's YAML as a plain tree, in which every node records where it was written.
// Aliases and merge keys are already expanded, and scalars are still text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace decodebench::campaign {

inline constexpr std::size_t max_file_bytes = 4U << 20U;
inline constexpr std::size_t max_depth = 32;
/// The limits on nodes and on text apply after aliases have been expanded.
inline constexpr std::size_t max_nodes = 250000;
inline constexpr std::size_t max_text_bytes = 32U << 20U;

struct Source {
  std::string name;              ///< Names a file, or a command-line flag.
  std::filesystem::path folder;  ///< Relative paths start from here.
};

struct Location {
  std::shared_ptr<const Source> source;
  int line = 0;  ///< Counts from 1. It is 0 for a source without lines, such as a flag.
  int column = 0;

  /// Throws an InputError that reads "file:line:column: message".
  [[noreturn]] void refuse(const std::string& message) const;
};

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Location where;
  std::string text;
  std::vector<Node> items;  ///< The children of a list or a map.
  std::string name;         ///< The node's key, if it is an entry of a map.
  Location name_where;

  [[nodiscard]] const Node* find(std::string_view key) const;

  /// The as_ functions refuse a node of another kind. The message calls the node `what`.
  [[nodiscard]] const std::string& as_text(std::string_view what) const;
  [[nodiscard]] const std::vector<Node>& as_map(std::string_view what) const;
  /// A lone scalar counts as a list of one.
  [[nodiscard]] std::vector<Node> as_list(std::string_view what) const;

  /// Refuses any key of this map that is not one of `known`.
  void allow_only(const std::vector<std::string>& known, std::string_view what) const;
  /// Refuses this entry's key with the message `what`, followed by a suggestion from `known`.
  [[noreturn]] void refuse_key(const std::string& what,
                               const std::vector<std::string>& known) const;
};

/// Returns the location for values that come from a command-line flag.
Location flag_location(const std::string& flag);

/// These two make nodes that no file holds. `key` is empty unless the node is an entry of a map.
Node scalar_node(std::string key, std::string text, const Location& where);
Node group_node(Node::Kind kind, std::string key, std::vector<Node> items, const Location& where);

Node parse_yaml(const std::string& text, Source source);

/// Parses the "KEY=VALUE" of `--set` into a map entry. An empty VALUE gives a null node.
Node parse_assignment(const std::string& assignment);

}  // namespace decodebench::campaign
