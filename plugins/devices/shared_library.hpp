// Loads a vendor's shared library, which may be absent at run time.
#pragma once

#include <dlfcn.h>

#include <decodebench/plugin.hpp>
#include <string>

namespace gpu {

/// The library is never unloaded. A missing library or function throws plugin::Unsupported.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(::dlopen(name.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw decodebench::plugin::Unsupported(::dlerror());
  }

  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    void* const address = ::dlsym(handle_, name);
    if (address == nullptr) throw decodebench::plugin::Unsupported(::dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace gpu
