// What a model says of itself: diffusers' config.json, or the `config` in a file's header.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>

#include "tensorfile/safetensors.hpp"

namespace vae {

/// A note for the user, such as something that a loader had to assume.
struct Remark {
  std::string text;
  std::string settled_by = {};  ///< The note is dropped if the case gives this parameter.
};

/// A loader asks about every key that it knows. Whatever does not fit throws a tensorfile::Error
/// that names the key. Where there is no description, every key is absent.
class Description {
 public:
  explicit Description(const decodebench::tensorfile::Reader& weights);

  /// Empty unless it is a file of its own.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// A key that is absent or null gives none.
  std::optional<std::int64_t> count(const std::string& key);
  std::optional<bool> flag(const std::string& key);
  /// One number or a list; empty for none.
  std::vector<double> numbers(const std::string& key);

  /// The value, or each value of a list, must be one of these, which are written as JSON.
  void allow(const std::string& key, std::initializer_list<std::string_view> values);
  /// The value must be what the tensors show.
  void expect(const std::string& key, std::int64_t value);
  void expect(const std::string& key, const std::vector<std::int64_t>& values);
  /// These do not change the decoder.
  void ignore(std::initializer_list<const char*> keys);

  /// The keys that nothing has asked about.
  [[nodiscard]] std::vector<std::string> unknown_keys() const;
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;

  /// Null if it is absent.
  const nlohmann::json* find(const std::string& key);

  /// What a loader had to assume.
  std::vector<Remark> remarks;

 private:
  std::filesystem::path file_;
  std::string origin_;
  std::shared_ptr<const nlohmann::json> keys_;
  std::set<std::string> known_keys_;
};

}  // namespace vae
