// Caches the descriptions of the shipped plugins. Asking each of them every time would add a tenth
// of a second to every command, and seconds for each that imports PyTorch. Other plugins are always
// asked, since what they offer may depend on anything.
#pragma once

#include <functional>

#include "core/campaign/inspector.hpp"

namespace decodebench::workers {

bool is_shipped(const std::string& library);

class DescriptionCache {
 public:
  /// Caches with different names share no entries.
  explicit DescriptionCache(std::string name) : name_(std::move(name)) {}

  /// Returns the library's cached description, or else calls `ask`. A cached one is used only if
  /// the library, all that it loads, and the search paths of the loader and of Python are
  /// unchanged. Its `start_up` is the time that `ask` took.
  LibraryInfo describe(const std::string& library, const campaign::Interpreter& interpreter,
                       const std::function<LibraryInfo()>& ask);

 private:
  std::string name_;
  /// A hash of the packages that each interpreter would find, or nullopt if it does not say.
  std::map<std::pair<std::string, Texts>, std::optional<std::string>> python_states_;
};

}  // namespace decodebench::workers
