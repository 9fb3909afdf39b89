// Finds the plugin's own file.
#pragma once

#include <dlfcn.h>

#include <filesystem>

namespace vae {

/// Returns the path of the shared library that this code is linked into.
inline std::filesystem::path this_library() {
  Dl_info library{};
  ::dladdr(reinterpret_cast<const void*>(&this_library), &library);
  return library.dli_fname;
}

}  // namespace vae
