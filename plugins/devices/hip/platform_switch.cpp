// A build for both vendors has this in the place of each hip plugin. It stands for the plugin of
// the same name in the folder `amd` or `nvidia` beside it.
#include <decodebench/plugin.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace {

namespace fs = std::filesystem;

/// NVIDIA comes first, since AMD's driver is often there only for a processor's small GPU.
std::string_view chosen_platform() {
  const char* const named = std::getenv("DECODEBENCH_GPU");
  for (const std::string_view platform : {"amd", "nvidia"}) {
    if (named != nullptr && named == platform) return platform;
  }
  for (const char* sign :
       {"/dev/nvidiactl", "/proc/driver/nvidia", "/usr/lib/wsl/lib/libcuda.so.1"}) {
    if (std::error_code ignored; fs::exists(sign, ignored)) return "nvidia";
  }
  return "amd";
}

/// Returns the real plugin's descriptor, or an empty one, which every host refuses.
dcb_plugin load_real_plugin() {
  Dl_info self{};
  ::dladdr(reinterpret_cast<void*>(&load_real_plugin), &self);
  const fs::path own = self.dli_fname;
  const fs::path file = own.parent_path() / chosen_platform() / own.filename();
  void* const library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const void* const plugin = library != nullptr ? ::dlsym(library, "decodebench_plugin") : nullptr;
  if (plugin != nullptr) return *static_cast<const dcb_plugin*>(plugin);
  std::fprintf(stderr, "decodebench: %s\n", ::dlerror());
  return {};
}

}  // namespace

const dcb_plugin decodebench_plugin = load_real_plugin();
