#include "reports/plot/raster.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/locations.hpp"

namespace decodebench::reports::plot {

void require_rasteriser() {
  std::error_code ignored;
  if (!std::filesystem::exists(rasteriser_library(), ignored)) {
    throw InputError(
        "this decodebench was built without librsvg, so it makes no PNG; use --format svg");
  }
}

std::string rasterise(const std::string& svg) {
  require_rasteriser();
  // The wheel bundles Fontconfig, and that copy does not know where the system's settings are.
  const std::filesystem::path fonts = installed_prefix() / "share/decodebench/fonts/fonts.conf";
  if (std::filesystem::exists(fonts)) ::setenv("FONTCONFIG_FILE", fonts.c_str(), 1);
  // The library is never closed, because GLib cannot be unloaded.
  void* library = ::dlopen(rasteriser_library().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != nullptr ? ::dlsym(library, "decodebench_rasterise") : nullptr;
  if (symbol == nullptr) throw MachineError(std::string("cannot make a PNG: ") + ::dlerror());
  std::string result;
  if (!reinterpret_cast<Rasteriser*>(symbol)(svg, result))
    throw MachineError("cannot make a PNG: " + result);
  return result;
}

}  // namespace decodebench::reports::plot
