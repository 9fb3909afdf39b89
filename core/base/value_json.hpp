// Lets nlohmann/json read and write Value, Seconds and std::optional.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "core/base/units.hpp"
#include "core/base/value.hpp"

template <>
struct nlohmann::adl_serializer<decodebench::Value> {
  template <class Json>
  static void to_json(Json& json, const decodebench::Value& value) {
    std::visit([&](const auto& alternative) { json = alternative; }, value);
  }
  template <class Json>
  static void from_json(const Json& json, decodebench::Value& value) {
    if (json.is_boolean()) {
      value = json.template get<bool>();
    } else if (json.is_number_integer()) {
      value = json.template get<std::int64_t>();
    } else if (json.is_number()) {
      value = json.template get<double>();
    } else {
      value = json.template get<std::string>();
    }
  }
};

template <>
struct nlohmann::adl_serializer<decodebench::Seconds> {
  template <class Json>
  static void to_json(Json& json, decodebench::Seconds time) {
    json = time.count();
  }
  template <class Json>
  static void from_json(const Json& json, decodebench::Seconds& time) {
    time = decodebench::Seconds(json.template get<double>());
  }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json(nullptr);
  }
  template <class Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.template get<T>());
  }
};
