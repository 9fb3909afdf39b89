#include "core/campaign/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"
#include "core/campaign/ranges.hpp"

namespace decodebench::campaign {
namespace {

std::vector<Node> read_axis_file(const Node& file) {
  const std::filesystem::path path = resolve_path(file.as_text("file"), file.where.source->folder);
  std::istringstream lines;
  try {
    lines.str(read_text(path, max_file_bytes));
  } catch (const InputError& error) {
    file.where.refuse(error.what());
  }
  Location where{std::make_shared<Source>(Source{file.text, path.parent_path()}), 0, 1};
  std::vector<Node> values;
  std::set<std::string> seen;
  for (std::string line; std::getline(lines, line);) {
    ++where.line;
    const std::string text(trim(line));
    if (text.empty() || text.starts_with('#') || !seen.insert(text).second) continue;
    values.push_back({.kind = Node::Kind::scalar, .where = where, .text = text});
  }
  return values;
}

Node with_key_and_text(Node node, const std::string& key, const std::string& text) {
  node.name = key;
  node.text = text;
  return node;
}

}  // namespace

std::vector<Node> axis_values(const Node& axis) {
  const Node* file =
      axis.kind == Node::Kind::map && axis.items.size() == 1 ? axis.find("file") : nullptr;
  std::vector<Node> values = file != nullptr                ? read_axis_file(*file)
                             : axis.kind == Node::Kind::map ? values_in_range(axis)
                                                            : axis.as_list(axis.name);
  if (values.empty()) {
    axis.where.refuse(fmt::format("{} is empty in the matrix; list its values", axis.name));
  }
  for (Node& value : values) {
    value.name = axis.name;
    value.name_where = value.where;
  }
  return values;
}

std::size_t count_combinations(const std::vector<Node>& axes, std::size_t limit) {
  std::size_t count = 1;
  for (const Node& axis : axes) count = std::min(count * axis.items.size(), limit + 1);
  return count;
}

std::vector<Node> nth_combination(const std::vector<Node>& axes, std::size_t number,
                                  std::size_t count) {
  std::vector<Node> values;
  for (const Node& axis : axes) {
    count /= axis.items.size();
    values.push_back(axis.items[number / count % axis.items.size()]);
  }
  return values;
}

bool Exclusion::applies(const std::function<bool(const Node&)>& has_value) const {
  return std::ranges::all_of(
      conditions, [&](const Node& axis) { return std::ranges::any_of(axis.items, has_value); });
}

std::vector<Exclusion> read_exclusions(const Node& exclude) {
  std::vector<Exclusion> all;
  for (const Node& item :
       exclude.kind == Node::Kind::map ? std::vector{exclude} : exclude.as_list("exclude")) {
    Exclusion& exclusion = all.emplace_back();
    for (Node entry : item.as_map("an item of exclude")) {
      if (entry.name == "skip") {
        exclusion.reason = entry.as_text("skip");
      } else if (entry.name == "variant") {
        exclusion.variants = axis_values(entry);
      } else {
        entry.items = axis_values(entry);
        exclusion.conditions.push_back(entry);
      }
    }
    if (exclusion.conditions.empty() && exclusion.variants.empty()) {
      item.where.refuse("this would exclude everything; name some values, such as {height: 256}");
    }
  }
  return all;
}

std::vector<Node> expand_variant(const Node& variant, std::size_t limit) {
  const Node* matrix = variant.kind == Node::Kind::map ? variant.find("matrix") : nullptr;
  const Node* use =
      matrix == nullptr ? nullptr : variant.find(variant.find("use") != nullptr ? "use" : "name");
  if (use == nullptr) return {variant};
  std::vector<Node> axes;
  std::vector<Exclusion> exclusions;
  for (Node axis : matrix->as_map("matrix")) {
    if (axis.name == "exclude") {
      exclusions = read_exclusions(axis);
    } else {
      axis.items = axis_values(axis);
      axes.push_back(axis);
    }
  }
  for (const Exclusion& exclusion : exclusions) {
    if (exclusion.reason || !exclusion.variants.empty()) {
      matrix->where.refuse("in a variant's matrix, exclude takes only values of its axes");
    }
    for (const Node& condition : exclusion.conditions) {
      if (find_named(axes, condition.name) == nullptr)
        condition.refuse_key(fmt::format("'{}' is no axis of this matrix", condition.name),
                             names_of(axes));
    }
  }
  const std::size_t count = count_combinations(axes, limit);
  if (count > limit)
    matrix->where.refuse(fmt::format("this makes over {} variants, which is the limit", limit));

  std::vector<Node> all;
  for (std::size_t number = 0; number < count; ++number) {
    const std::vector<Node> values = nth_combination(axes, number, count);
    const auto has_value = [&](const Node& value) {
      return lower_case(find_named(values, value.name)->text) == lower_case(value.text);
    };
    if (std::ranges::any_of(exclusions,
                            [&](const Exclusion& rule) { return rule.applies(has_value); }))
      continue;
    Node& expanded = all.emplace_back(variant);
    std::erase_if(expanded.items, [](const Node& item) { return item.name == "matrix"; });
    Node options{.kind = Node::Kind::map, .where = matrix->where, .name = "options"};
    if (const Node* given = variant.find("options")) options.items = given->as_map("options");
    std::string name =
        (variant.find("name") != nullptr ? variant.find("name") : use)->as_text("name");
    for (const Node& value : values) {
      name += fmt::format(" {}={}", value.name, value.as_text(value.name));
      set_entry(value.name == "device" ? expanded.items : options.items, value);
    }
    set_entry(expanded.items, options);
    set_entry(expanded.items, with_key_and_text(*use, "use", use->text));
    set_entry(expanded.items, with_key_and_text(*use, "name", name));
  }
  if (all.empty()) matrix->where.refuse("exclude leaves nothing of this matrix");
  return all;
}

}  // namespace decodebench::campaign
