// Parses YAML into Nodes. It uses yaml-cpp's events, so that limits apply before memory is spent.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "core/campaign/node.hpp"

namespace decodebench::campaign {
namespace {

// yaml-cpp accepts a quote that is still open at the end of the file. To detect that, this comment
// is appended to the input: it shows up inside a scalar only if a quote was left open.
constexpr std::string_view end_sentinel = "#\x7f the end \x7f";

/// Refuses repeated keys, and expands `<<`. A map's own keys win over merged keys, and an earlier
/// merged map wins over a later one.
void expand_merge_keys(Node& map) {
  std::set<std::string> seen;
  for (const Node& item : map.items) {
    if (!seen.insert(item.name).second) {
      item.name_where.refuse(fmt::format("'{}' is repeated; it was first given on line {}",
                                         item.name, map.find(item.name)->name_where.line));
    }
  }
  const auto merge = std::ranges::find(map.items, "<<", &Node::name);
  if (merge == map.items.end()) return;
  const std::vector<Node> sources =
      merge->kind == Node::Kind::list ? merge->items : std::vector{*merge};
  map.items.erase(merge);
  for (const Node& source : sources) {
    for (const Node& item : source.as_map("what '<<' merges")) {
      if (seen.insert(item.name).second) map.items.push_back(item);
    }
  }
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {
    root_.where = {source_, 1, 1};
  }

  Node take() { return std::move(root_); }
  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {source_, mark.line + 1, mark.column + 1};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { ++documents_; }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (documents_ > 1) return;  // A trailing "---" starts an empty document.
    finish(begin(Node::Kind::null, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = begin(Node::Kind::scalar, mark);
    if (value.find('\0') != std::string::npos) node.where.refuse("this text holds a zero byte");
    if (value.find(end_sentinel) != std::string::npos)
      node.where.refuse("this quote is never closed");
    node.text = value;
    finish(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) at(mark).refuse("this alias refers to what contains it");
    count_against_limits(found->second, open_.size(), at(mark));
    finish(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(Node::Kind::list, mark), anchor, std::nullopt});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({begin(Node::Kind::map, mark), anchor, std::nullopt});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    expand_merge_keys(open_.back().node);
    close();
  }

 private:
  struct OpenCollection {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;  ///< A key whose value has not been parsed yet.
  };

  void count_against_limits(const Node& node, std::size_t depth, const Location& where) {
    if (depth > max_depth) {
      where.refuse(fmt::format("nested more than {} deep, which is the limit", max_depth));
    }
    text_bytes_ += node.text.size() + node.name.size();
    if (++nodes_ > max_nodes || text_bytes_ > max_text_bytes) {
      where.refuse(
          fmt::format("with its aliases expanded, the file passes the limit of {} values "
                      "or {} MiB; a matrix says more in less",
                      max_nodes, max_text_bytes >> 20U));
    }
    for (const Node& item : node.items) count_against_limits(item, depth + 1, where);
  }

  Node begin(Node::Kind kind, const YAML::Mark& mark) {
    if (documents_ > 1) at(mark).refuse("a second YAML document; keep one campaign in a file");
    Node node;
    node.kind = kind;
    node.where = at(mark);
    count_against_limits(node, open_.size(), node.where);
    return node;
  }

  void close() {
    OpenCollection done = std::move(open_.back());
    open_.pop_back();
    finish(std::move(done.node), done.anchor);
  }

  void finish(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_against_limits(node, 0, node.where);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    OpenCollection& parent = open_.back();
    if (parent.node.kind == Node::Kind::map) {
      if (!parent.key) {
        parent.key = std::move(node);
        return;
      }
      node.name = parent.key->as_text("a key");
      node.name_where = parent.key->where;
      // yaml-cpp locates a missing value at the next token, so use the key's location.
      if (node.kind == Node::Kind::null) node.where = node.name_where;
      parent.key.reset();
    }
    parent.node.items.push_back(std::move(node));
  }

  std::shared_ptr<const Source> source_;
  Node root_;
  std::vector<OpenCollection> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t nodes_ = 0;
  std::size_t text_bytes_ = 0;
  int documents_ = 0;
};

/// Refuses zero bytes, bare CRs, and tabs or no-break spaces where YAML needs plain spaces.
/// yaml-cpp would report these at a later line, or misread them.
void refuse_bad_whitespace(const std::string& text, const std::shared_ptr<const Source>& source) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line.erase(line.find_last_not_of('\r') + 1);
    if (line.find('\0') != std::string::npos) {
      Location{source, number, 1}.refuse(
          "a zero byte, so this is not UTF-8; save the file as that");
    }
    if (line.find('\r') != std::string::npos) {
      Location{source, number, 1}.refuse("a line ends in CR alone; save the file with LF or CRLF");
    }
    const std::size_t content = line.find_first_not_of(" \t");
    if (content == std::string::npos || line[content] == '#') continue;
    if (const std::size_t tab = line.find('\t'); tab < content) {
      Location{source, number, static_cast<int>(tab) + 1}.refuse(
          "a tab in the indentation; YAML takes only spaces there");
    }
    if (line.compare(content, 2, "\u00a0") == 0) {
      Location{source, number, static_cast<int>(content) + 1}.refuse(
          "a no-break space in the indentation; replace it with a plain space");
    }
    if (const std::size_t colon = line.find(':');
        colon != std::string::npos && line.compare(colon + 1, 2, "\u00a0") == 0) {
      Location{source, number, static_cast<int>(colon) + 2}.refuse(
          "a no-break space after the colon; replace it with a plain space");
    }
  }
}

}  // namespace

Node parse_yaml(const std::string& text, Source source) {
  const auto shared = std::make_shared<const Source>(std::move(source));
  refuse_bad_whitespace(text, shared);
  TreeBuilder builder(shared);
  try {
    std::istringstream stream(fmt::format("{}\n{}\n", text, end_sentinel));
    YAML::Parser parser(stream);
    // The loop is bounded, because some stray characters make yaml-cpp yield endless documents.
    for (int document = 0; parser.HandleNextDocument(builder); ++document) {
      if (document == 8) Location{shared}.refuse("not valid YAML: look for a stray ',' or '---'");
    }
  } catch (const YAML::Exception& error) {
    Location where = builder.at(error.mark);
    where.line = std::min(where.line, static_cast<int>(std::ranges::count(text, '\n')) + 1);
    where.refuse("not valid YAML: " + error.msg +
                 "; check the indentation and brackets, and quote any text that holds ': '");
  }
  return builder.take();
}

}  // namespace decodebench::campaign
