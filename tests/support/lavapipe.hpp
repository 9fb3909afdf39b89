// Mesa's software Vulkan driver, as `./dev setup-tests` installs it.
#pragma once

#include "tests/support/program.hpp"

namespace decodebench::test {

/// CI installs it, so there a missing one fails the test.
inline bool lacks_lavapipe() {
  return std::getenv("CI") == nullptr &&
         !(std::filesystem::exists(source_file("build/lavapipe/installed.txt")) &&
           std::filesystem::exists(build_file("lib/decodebench/plugins/libvulkan.so")));
}

/// Makes it the only driver, with the validation layer on, so that any message fails the variant.
inline void use_lavapipe(Texts& env) {
  const std::string prefix = source_file("build/lavapipe");
  env["VK_DRIVER_FILES"] = prefix + "/share/vulkan/icd.d";
  env["VK_LAYER_PATH"] = prefix + "/share/vulkan/explicit_layer.d";
  // It needs a newer C++ runtime than the system may have.
  env["LD_LIBRARY_PATH"] = prefix + "/lib";
  env["MESA_SHADER_CACHE_DIR"] = build_file("tests/cache");
  env["DECODEBENCH_VULKAN_VALIDATE"] = "1";
}

}  // namespace decodebench::test
