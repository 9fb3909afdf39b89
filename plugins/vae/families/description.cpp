#include "vae/families/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace vae {

using nlohmann::json;

Description::Description(const decodebench::tensorfile::Reader& weights)
    : origin_(weights.path().string() + "'s header") {
  json keys = json::object();
  // A file without diffusers' own name may lie beside another model's config.json.
  const std::filesystem::path config_file = weights.path().parent_path() / "config.json";
  std::error_code ignored;
  if (weights.path().filename().string().starts_with("diffusion_pytorch_model") &&
      std::filesystem::exists(config_file, ignored)) {
    origin_ = file_ = config_file;
    keys = json::parse(std::ifstream(config_file), nullptr, false);
    if (!keys.is_object())
      throw decodebench::tensorfile::Error(origin_ + " is not valid JSON in UTF-8; save it again");
  } else if (weights.metadata().contains("config")) {
    // The config of a whole checkpoint describes its other models too.
    json all = json::parse(weights.metadata().at("config"), nullptr, false);
    if (all.contains("vae") && all["vae"].is_object()) {
      keys = std::move(all["vae"]);
    } else if (all.contains("_class_name") && all["_class_name"].is_string() &&
               all["_class_name"].get<std::string>().starts_with("Autoencoder")) {
      keys = std::move(all);
    }
  }
  keys_ = std::make_shared<const json>(std::move(keys));
}

const json* Description::find(const std::string& key) {
  known_keys_.insert(key);
  const auto found = keys_->find(key);
  return found == keys_->end() || found->is_null() ? nullptr : &*found;
}

void Description::refuse(const std::string& key, const std::string& why) const {
  const json& value = keys_->at(key);
  const bool is_flat =
      std::all_of(value.begin(), value.end(), [](const json& item) { return item.is_primitive(); });
  throw decodebench::tensorfile::Error(
      fmt::format("{} has '{}: {}', {}", origin_, key, is_flat ? value.dump() : "...", why));
}

std::optional<std::int64_t> Description::count(const std::string& key) {
  const std::vector<double> all = numbers(key);
  if (all.empty()) return std::nullopt;
  if (all.size() > 1 || all[0] < 1 || all[0] > 1e9 || std::floor(all[0]) != all[0])
    refuse(key, "which is no count");
  return static_cast<std::int64_t>(all[0]);
}

std::optional<bool> Description::flag(const std::string& key) {
  const json* value = find(key);
  if (value != nullptr && !value->is_boolean()) refuse(key, "which is neither true nor false");
  return value != nullptr ? std::optional(value->get<bool>()) : std::nullopt;
}

std::vector<double> Description::numbers(const std::string& key) {
  const json* value = find(key);
  if (value == nullptr) return {};
  std::vector<double> all;
  for (const json& item : *value) {
    if (!item.is_number() && !item.is_boolean()) refuse(key, "where a number belongs");
    all.push_back(item.is_boolean() ? static_cast<double>(item.get<bool>()) : item.get<double>());
  }
  return all;
}

void Description::allow(const std::string& key, std::initializer_list<std::string_view> values) {
  const json* value = find(key);
  if (value == nullptr) return;
  for (const json& item : *value) {
    if (std::ranges::none_of(values,
                             [&](std::string_view text) { return json::parse(text) == item; }))
      refuse(key, fmt::format("which is not supported; it must be {}", fmt::join(values, " or ")));
  }
}

void Description::expect(const std::string& key, std::int64_t value) {
  if (const std::vector<double> stated = numbers(key);
      !stated.empty() && stated != std::vector{static_cast<double>(value)})
    refuse(key, fmt::format("but the weights make it {}", value));
}

void Description::expect(const std::string& key, const std::vector<std::int64_t>& values) {
  if (const std::vector<double> stated = numbers(key);
      !stated.empty() && stated != std::vector<double>(values.begin(), values.end()))
    refuse(key, fmt::format("but the weights make it [{}]", fmt::join(values, ",")));
}

void Description::ignore(std::initializer_list<const char*> keys) {
  known_keys_.insert(keys.begin(), keys.end());
}

std::vector<std::string> Description::unknown_keys() const {
  std::vector<std::string> unknown;
  for (const auto& [key, value] : keys_->items()) {
    if (!key.starts_with('_') && !known_keys_.contains(key)) unknown.push_back(key);
  }
  return unknown;
}

}  // namespace vae
