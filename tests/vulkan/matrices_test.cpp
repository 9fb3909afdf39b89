// Which products go to cooperative matrices, and the options and drivers that decide it.
#include <fstream>
#include <regex>
#include <set>

#include "core/base/text.hpp"
#include "tests/vulkan/on_vulkan.hpp"

namespace decodebench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class VulkanMatrices : public OnLavapipe {
 protected:
  /// Plans and records one bf16 call on a posed driver, which runs nothing.
  Ran record(const std::string& poses, const std::string& workload, const std::string& sets) {
    pose("idle " + poses);
    std::vector<std::string> words{"debug", workload, "optimized"};
    for (const std::string& set : split("device=vulkan dtype=bf16 " + sets, ' '))
      words.push_back("--set=" + set);
    return decodebench(words);
  }
  Ran record_decode(const std::string& poses, const std::string& weights,
                    const std::string& sets = "") {
    return record(poses, "vae_decode", "height=64 width=64 weights=" + golden(weights) + sets);
  }
  Ran record_convolution(const std::string& poses, const std::string& sets = "") {
    return record(poses, "conv2d", "channels=8 filters=8 height=8 width=8" + sets);
  }

  /// Returns the remarks on a bf16 decode, which `debug` does not print.
  std::string remarks(const std::string& poses, const std::string& option) {
    pose(poses);
    return exec("optimized", golden("taesd.diffusers"), "",
                {"device=vulkan", "dtype=bf16", "height=8", "width=8", option})
        .err;
  }

  static double counter(const Ran& ran, const std::string& name) {
    std::smatch found;
    if (!std::regex_search(ran.err, found, std::regex("\\b" + name + ": (\\S+)")))
      throw std::runtime_error("there is no counter " + name + " in: " + ran.err);
    return std::stod(found[1]);
  }

  /// Returns the subgroup sizes that a convolution's shaders ask for.
  std::set<std::uint32_t> subgroups(const std::string& poses, const std::string& sets) {
    const std::filesystem::path folder = scratch_ / (poses + sets);
    std::filesystem::create_directory(folder);
    env_["VULKAN_SHADERS"] = folder;
    EXPECT_EQ(record_convolution(poses, sets).code, 0);
    std::set<std::uint32_t> sizes;
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      std::uint32_t size = 0;
      std::ifstream(file.path()).read(reinterpret_cast<char*>(&size), sizeof size);
      sizes.insert(size);
    }
    return sizes;
  }
};

TEST_F(VulkanMatrices, TakeEveryProductOfEveryFamilyInBf16) {
  for (const char* weights :
       {"kl4.diffusers", "kl16.original", "taesd.diffusers", "qwen21.diffusers", "taeqi.comfyui",
        "wan.diffusers", "wan22.diffusers", "ltx.diffusers", "ltx2.diffusers", "ltx23.diffusers",
        "taehv.original", "taeltx.original"}) {
    const bool is_video = std::regex_search(weights, std::regex("wan|ltx|taehv"));
    const Ran ran = record_decode("", weights, is_video ? " frames=9" : "");
    EXPECT_GT(counter(ran, "matrix_flop"), 0) << weights;
    EXPECT_EQ(counter(ran, "plain_flop"), 0) << weights;
  }
}

TEST_F(VulkanMatrices, TakeBf16InEveryVendorsShapeAndMoveHardlyMoreBytesThanFp16) {
  for (const char* vendor : {"wave32", "wave64", "warp", "xe"}) {
    const Ran ran = record_decode(vendor, "kl16.original");
    EXPECT_GT(counter(ran, "matrix_flop"), 0) << vendor;
    EXPECT_EQ(counter(ran, "plain_flop"), 0) << vendor;
  }
  EXPECT_LT(counter(record_decode("", "kl16.original"), "activation_bytes"),
            1.01 * counter(record_decode("", "kl16.original", " dtype=fp16"), "activation_bytes"));
}

TEST_F(VulkanMatrices, AreOffByDefaultOnlyOnTheDriversWhereTheyArePoor) {
  for (const char* driver : {"arc", "amdvlk", "amdpro"})
    EXPECT_EQ(counter(record_convolution(driver), "matrices"), 0) << driver;
  for (const char* driver : {"xe", "radv", "amdvlk rdna3", "amdpro rdna3"})
    EXPECT_EQ(counter(record_convolution(driver), "matrices"), 1) << driver;
  EXPECT_EQ(counter(record_decode("arc", "kl16.original"), "matrix_flop"), 0);
  EXPECT_THAT(remarks("arc", "matrices=auto"), HasSubstr("'matrices: true' tries them"));
}

TEST_F(VulkanMatrices, FollowTheirOption) {
  EXPECT_EQ(counter(record_decode("arc", "kl16.original", " matrices=true"), "plain_flop"), 0);
  const Ran off = record_decode("", "kl16.original", " matrices=false");
  EXPECT_EQ(counter(off, "matrix_flop"), 0);
  EXPECT_GT(counter(off, "plain_flop"), 0);
  EXPECT_THAT(
      remarks("", "matrices=false"),
      testing::AllOf(HasSubstr("without cooperative matrices"), Not(HasSubstr("tries them"))));
  EXPECT_EQ(counter(record_convolution("plain", " matrices=true"), "matrices"), 0);
}

TEST_F(VulkanMatrices, AreHeldByTheSubgroupThatIsAskedFor) {
  EXPECT_THAT(subgroups("wave32", ""), ElementsAre(32));
  EXPECT_THAT(subgroups("wave32", " subgroup=64"), ElementsAre(64));
  EXPECT_THAT(subgroups("wave64", ""), ElementsAre(64));
  EXPECT_THAT(subgroups("xe", ""), ElementsAre(16));
  for (const std::string size : {"16", "48", "128"}) {
    EXPECT_THAT(record_convolution("wave32", " subgroup=" + size).err,
                HasSubstr("no subgroups of " + size));
  }
}

}  // namespace
}  // namespace decodebench::test
