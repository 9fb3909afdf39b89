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

std::vector<Node> lines_of(const Node& file) {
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

Node scalar_like(Node node, const std::string& name, const std::string& text) {
  node.name = name;
  node.text = text;
  return node;
}

}  // namespace

std::vector<Node> values_of_axis(const Node& axis) {
  const Node* file =
      axis.kind == Node::Kind::map && axis.items.size() == 1 ? axis.find("file") : nullptr;
  std::vector<Node> values = file != nullptr                ? lines_of(*file)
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

std::size_t count_combinations(const std::vector<Node>& axes, std::size_t most) {
  std::size_t count = 1;
  for (const Node& axis : axes) count = std::min(count * axis.items.size(), most + 1);
  return count;
}

std::vector<Node> combination_of(const std::vector<Node>& axes, std::size_t number,
                                 std::size_t count) {
  std::vector<Node> values;
  for (const Node& axis : axes) {
    count /= axis.items.size();
    values.push_back(axis.items[number / count % axis.items.size()]);
  }
  return values;
}

bool Exclusion::applies(const std::function<bool(const Node&)>& holds) const {
  return std::ranges::all_of(
      conditions, [&](const Node& axis) { return std::ranges::any_of(axis.items, holds); });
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
        exclusion.variants = values_of_axis(entry);
      } else {
        entry.items = values_of_axis(entry);
        exclusion.conditions.push_back(entry);
      }
    }
    if (exclusion.conditions.empty() && exclusion.variants.empty()) {
      item.where.refuse("this would exclude everything; name some values, such as {height: 256}");
    }
  }
  return all;
}

std::vector<Node> expand_variant(const Node& variant, std::size_t most) {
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
      axis.items = values_of_axis(axis);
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
  const std::size_t count = count_combinations(axes, most);
  if (count > most)
    matrix->where.refuse(fmt::format("this makes over {} variants, which is the limit", most));

  std::vector<Node> all;
  for (std::size_t number = 0; number < count; ++number) {
    const std::vector<Node> values = combination_of(axes, number, count);
    const auto holds = [&](const Node& value) {
      return lower_case(find_named(values, value.name)->text) == lower_case(value.text);
    };
    if (std::ranges::any_of(exclusions, [&](const Exclusion& one) { return one.applies(holds); }))
      continue;
    Node& one = all.emplace_back(variant);
    std::erase_if(one.items, [](const Node& item) { return item.name == "matrix"; });
    Node options{.kind = Node::Kind::map, .where = matrix->where, .name = "options"};
    if (const Node* given = variant.find("options")) options.items = given->as_map("options");
    std::string name =
        (variant.find("name") != nullptr ? variant.find("name") : use)->as_text("name");
    for (const Node& value : values) {
      name += fmt::format(" {}={}", value.name, value.as_text(value.name));
      set_entry(value.name == "device" ? one.items : options.items, value);
    }
    for (const Node& item :
         {options, scalar_like(*use, "use", use->text), scalar_like(*use, "name", name)})
      set_entry(one.items, item);
  }
  if (all.empty()) matrix->where.refuse("exclude leaves nothing of this matrix");
  return all;
}

}  // namespace decodebench::campaign
