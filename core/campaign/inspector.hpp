// The interface through which planning queries plugins. Worker processes answer the queries, since
// the runner never loads plugin code.
#pragma once

#include "core/protocol/messages.hpp"

namespace decodebench::campaign {

/// The Python that loads a Python plugin. It is empty for a shared library.
struct Interpreter {
  std::string program;
  Texts env;
};

/// Every member throws a Failure if the plugin refuses, fails or crashes.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual LibraryInfo describe(const std::string& library, const Interpreter& interpreter) = 0;
  virtual Notes open_device(const DeviceChoice& device) = 0;
  virtual Problem resolve(const protocol::Resolve& request) = 0;
};

}  // namespace decodebench::campaign
