// The same tests run on each emulator of a GPU, and on a real one where there is one.
#pragma once

#include "tests/vae/decoding.hpp"

namespace decodebench::test {

/// The parameter is "gpu", or the folder of an emulator, such as "gfx11".
class OnGpu : public Decoding, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    env_["DECODEBENCH_PLUGIN_PATH"] = build_file("tests/hip/" + GetParam());
    if (!is_real()) return;
    const nlohmann::json listing = decodebench({"plugins", "--format=json"}).json();
    for (const nlohmann::json& device : listing["devices"]) {
      if (device["name"] != "hip") continue;
      if (device["available"] == true) return;
      GTEST_SKIP() << "they take a real GPU; " << device["reason"].get<std::string>();
    }
    GTEST_SKIP() << "this build has neither ROCm nor CUDA";
  }

  static bool is_real() { return GetParam() == "gpu"; }

  /// Our own convolutions, and on a real GPU the vendor's too where there are any.
  std::vector<std::string> engines() {
    if (!is_real()) return {"own"};
    static const bool has_cudnn =
        decodebench({"exec", "vae_decode", "original", "--set=device=hip", "--set=engine=cudnn",
                     "--set=model=taesd", "--set=height=8", "--set=width=8"})
            .code == 0;
    return has_cudnn ? std::vector<std::string>{"own", "cudnn"} : std::vector<std::string>{"own"};
  }

  nlohmann::json race(const std::string& campaign) {
    scratch_.write("c.yaml", "device: hip\n" + campaign);
    return decodebench({"run", "c.yaml", "--format=json"}).json();
  }
};

inline std::string name_of_gpu(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace decodebench::test
