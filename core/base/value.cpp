#include "core/base/value.hpp"

#include <fmt/core.h>

namespace decodebench {

double& find_or_append(NumberList& list, const std::string& name) {
  for (auto& [key, number] : list) {
    if (key == name) return number;
  }
  return list.emplace_back(name, 0).second;
}

std::string to_text(const Value& value) {
  return std::visit([](const auto& alternative) { return fmt::format("{}", alternative); }, value);
}

std::string to_text(const Values& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, to_text(value));
  }
  return text;
}

std::vector<std::string> describe_differences(const Texts& before, const Texts& after) {
  Texts all = before;
  all.insert(after.begin(), after.end());
  std::vector<std::string> found;
  for (const auto& [name, either] : all) {
    const auto text = [&, &key = name](const Texts& side) {
      return side.contains(key) ? side.at(key) : "none";
    };
    if (text(before) != text(after))
      found.push_back(fmt::format("{}: {}, then {}", name, text(before), text(after)));
  }
  return found;
}

}  // namespace decodebench
