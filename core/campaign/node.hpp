// A campaign's YAML as a plain tree in which everything knows where it was written. Aliases and
// merge keys are already expanded, and scalars are still text.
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
/// These two count what aliases expand to.
inline constexpr std::size_t max_nodes = 250000;
inline constexpr std::size_t max_text_bytes = 32U << 20U;

struct Source {
  std::string name;              ///< a file, or a flag of the command line
  std::filesystem::path folder;  ///< that relative paths start from
};

struct Location {
  std::shared_ptr<const Source> source;
  int line = 0;  ///< from 1; 0 where there are no lines
  int column = 0;

  /// Throws an InputError that reads "file:line:column: message".
  [[noreturn]] void refuse(const std::string& message) const;
};

struct Node {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Location where;
  std::string text;
  std::vector<Node> items;  ///< of a list or a map
  std::string name;         ///< the key, in an item of a map
  Location name_where;

  [[nodiscard]] const Node* find(std::string_view key) const;

  /// These refuse a node of another kind. `what` is its name in the message.
  [[nodiscard]] const std::string& as_text(std::string_view what) const;
  [[nodiscard]] const std::vector<Node>& as_map(std::string_view what) const;
  /// A lone scalar counts as a list of one.
  [[nodiscard]] std::vector<Node> as_list(std::string_view what) const;

  /// Refuses any key of this map that is not one of `known`.
  void allow_only(const std::vector<std::string>& known, std::string_view what) const;
  /// Refuses this item's key, saying `what` and then a remedy drawn from `known`.
  [[noreturn]] void refuse_key(const std::string& what,
                               const std::vector<std::string>& known) const;
};

Node parse_yaml(const std::string& text, Source source);

/// "KEY=VALUE" from `--set`, as an item of a map.
Node parse_assignment(const std::string& assignment);

}  // namespace decodebench::campaign
