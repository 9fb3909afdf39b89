// Checks whole decodes against the known answers, inside this process. The usual tests of that
// start the program, which is not built for ARM.
#include <gtest/gtest.h>

#include "kernels/cpu/simd.hpp"
#include "tensorfile/relative_l2.hpp"
#include "tensorfile/safetensors.hpp"
#include "vae/cpu/backend.hpp"
#include "vae/runtime/decoder.hpp"

namespace vae::cpu {
namespace {

namespace tensorfile = decodebench::tensorfile;

constexpr Optimisations all_passes{.memory_pool = true,
                                   .blocked_layout = true,
                                   .cache = true,
                                   .fold_upsampling = true,
                                   .fused_norm = true,
                                   .fused_epilogue = true,
                                   .flat_stills = true,
                                   .winograd = true,
                                   .plans_memory = true};

dcb_argument text(const char* name, const char* value) {
  return {name, {.type = DCB_TYPE_TEXT, .text = value}};
}

/// Returns the relative L2 error of `optimized` for the golden weights called `name`.
double error_of(const std::string& name, const char* dtype) {
  const std::string folder = DECODEBENCH_SOURCE "/tests/golden/";
  const std::string weights = folder + name + ".safetensors";
  tensorfile::Reader known(folder + name.substr(0, name.find('.')) + ".answers.safetensors");
  std::vector<float> latent = known.floats("latent");
  const std::vector<float> want = known.floats("untiled");
  std::vector<float> got(want.size());
  std::vector<std::int64_t> latent_shape = known.entry("latent").shape;
  std::vector<std::int64_t> picture_shape = known.entry("untiled").shape;
  const auto tensor = [](std::vector<float>& values, std::vector<std::int64_t>& shape) {
    const auto axes = static_cast<std::int32_t>(shape.size());
    return dcb_tensor{values.data(), DCB_DEVICE_CPU, 0, axes, plugin::fp32, shape.data()};
  };
  const std::array tensors{tensor(latent, latent_shape), tensor(got, picture_shape)};
  const std::array names{"latent", "output"};
  const std::array parameters{text("weights", weights.c_str()), text("tiling", "feather"),
                              dcb_argument{"tile_size", {.type = DCB_TYPE_INTEGER}},
                              dcb_argument{"overlap", {.type = DCB_TYPE_INTEGER}}};
  const dcb_argument option = text("dtype", dtype);
  const dcb_job job{.parameters = {parameters.data(), parameters.size()},
                    .options = {&option, 1},
                    .inputs = {tensors.data(), names.data(), 1},
                    .outputs = {&tensors[1], &names[1], 1}};
  const dcb_host host{.extension = [](const dcb_host*, const char*) -> const void* { return {}; }};

  Decoder decoder(plugin::Job(&host, job), all_passes, backend_for(all_passes));
  decoder.load();
  decoder.plan();
  decoder.prepare();
  decoder.run(plugin::Tensors(job.inputs), plugin::Tensors(job.outputs));
  return tensorfile::relative_l2(got, want);
}

TEST(Neon, IsTheInstructionSetInUse) { EXPECT_EQ(kernels::cpu::simd::vector_lanes(), 4); }

class NeonDecoders : public testing::TestWithParam<const char*> {};

TEST_P(NeonDecoders, GiveTheKnownAnswerInEveryPrecision) {
  EXPECT_LT(error_of(GetParam(), "fp32"), 1e-4);
  EXPECT_LT(error_of(GetParam(), "fp16"), 1e-2);
  EXPECT_LT(error_of(GetParam(), "bf16"), 5e-2);
}

INSTANTIATE_TEST_SUITE_P(Golden, NeonDecoders,
                         testing::Values("kl16.original", "taesd.diffusers", "ltx2.diffusers",
                                         "taehv.original"));

}  // namespace
}  // namespace vae::cpu
