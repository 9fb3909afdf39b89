// Loads a plugin, and validates and looks up its descriptors.
#pragma once

#include <decodebench/tuning.h>

#include <string>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

/// Builds the descriptors of a Python plugin. Only a worker inside Python has such a loader.
using ScriptLoader = dcb_status (*)(const dcb_host* host, const char* path,
                                    const dcb_plugin** plugin);
void use_script_loader(ScriptLoader loader);

/// Returns the descriptor's extension table with this id, or null.
template <class Table, class Descriptor>
const Table* extension_of(const Descriptor& descriptor, const char* id) {
  if (descriptor.extension == nullptr) return nullptr;
  return static_cast<const Table*>(descriptor.extension(descriptor.self, id));
}

inline std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }

/// Returns the variant's tuning table, or an empty table if it has none.
dcb_tuning tuning_of(const dcb_variant& variant);

/// Every member throws a Failure that says what is missing or malformed.
class Library {
 public:
  /// The library stays loaded until the process ends: its threads may outlive any handle.
  explicit Library(std::string path);

  [[nodiscard]] LibraryInfo describe() const;
  [[nodiscard]] const dcb_plugin& plugin() const { return *plugin_; }
  [[nodiscard]] const dcb_device& device(const std::string& name) const;
  [[nodiscard]] const dcb_workload& workload(const std::string& name) const;
  [[nodiscard]] const dcb_variant& variant(const std::string& workload, const std::string& name,
                                           const std::string& device) const;

 private:
  std::string path_;
  const dcb_plugin* plugin_;
};

}  // namespace decodebench::worker
