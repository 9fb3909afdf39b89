// The same tests run on lavapipe in several guises, and on a real GPU where there is one.
#pragma once

#include "tests/support/lavapipe.hpp"
#include "tests/vae/decoding.hpp"

namespace decodebench::test {

class OnLavapipe : public Decoding {
 protected:
  void SetUp() override {
    if (lacks_lavapipe()) GTEST_SKIP() << "there is no lavapipe; ./dev setup-tests installs it";
    use_lavapipe(env_);
  }

  /// See stand_in.cpp.
  void pose(const std::string& poses) {
    if (env_.insert_or_assign("VULKAN_POSE", poses).second)
      env_["LD_LIBRARY_PATH"].insert(0, build_file("tests/vulkan/stand-in:"));
  }

  nlohmann::json race(const std::string& campaign) {
    scratch_.write("c.yaml", "device: vulkan\n" + campaign);
    return decodebench({"run", "c.yaml", "--format=json"}).json();
  }
};

/// The parameter is "gpu", "lavapipe", or a pose.
class OnVulkan : public OnLavapipe, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu") return use_real_gpu();
    OnLavapipe::SetUp();
    if (GetParam() != "lavapipe") pose(GetParam());
  }

  static bool is_real() { return GetParam() == "gpu"; }

 private:
  void use_real_gpu() {
    env_.erase("VK_DRIVER_FILES");
    const nlohmann::json device =
        row(decodebench({"plugins", "--format=json"}).json()["devices"], {{"name", "vulkan"}});
    if (device["available"] != true)
      GTEST_SKIP() << "they take a real GPU; " << device["reason"].get<std::string>();
    if (device["identity"].contains("software"))
      GTEST_SKIP() << "they take a real GPU; Vulkan has only a software driver";
  }
};

inline std::string name_of_driver(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace decodebench::test
