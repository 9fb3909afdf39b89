// Reads and validates a model's description: diffusers' config.json, or the `config` in the header
// of its weight file.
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

/// A loader asks about every key that it knows, so that the rest can be reported as unknown. A
/// value that does not fit causes a tensorfile::Error that names the key. If the model has no
/// description, every key is absent.
class Description {
 public:
  explicit Description(const decodebench::tensorfile::Reader& weights);

  /// Returns the path of config.json, or an empty path if the description did not come from one.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  /// `count` and `flag` return nullopt if the key is absent or null.
  std::optional<std::int64_t> count(const std::string& key);
  std::optional<bool> flag(const std::string& key);
  /// Reads one number or a list. Returns no numbers if the key is absent.
  std::vector<double> numbers(const std::string& key);

  /// Throws unless the value, or each item of a list, is among `values`, which are JSON texts.
  void allow(const std::string& key, std::initializer_list<std::string_view> values);
  /// Throws if the key is present and disagrees with `value`, which the tensors imply.
  void expect(const std::string& key, std::int64_t value);
  void expect(const std::string& key, const std::vector<std::int64_t>& values);
  /// Marks keys as known that do not affect the decoder.
  void ignore(std::initializer_list<const char*> keys);

  /// Returns the keys that no loader has asked about.
  [[nodiscard]] std::vector<std::string> unknown_keys() const;
  [[noreturn]] void refuse(const std::string& key, const std::string& why) const;

  /// Marks the key as known, and returns its value, or null if it is absent.
  const nlohmann::json* find(const std::string& key);

  /// The loader adds here what it had to assume.
  std::vector<Remark> remarks;

 private:
  std::filesystem::path file_;
  std::string origin_;
  std::shared_ptr<const nlohmann::json> keys_;
  std::set<std::string> known_keys_;
};

}  // namespace vae
