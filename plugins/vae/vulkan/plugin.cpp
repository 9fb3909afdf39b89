// Defines `original` and `optimized` for the `vulkan` device, and the entry point of their library.
#include "kernels/vulkan/product.hpp"
#include "vae/runtime/decoder.hpp"
#include "vae/vulkan/backend.hpp"
#include "vae/vulkan/reference.hpp"

namespace vae::vulkan {
namespace {

using namespace kernels::vulkan;

struct Original : Decoder {
  static constexpr std::array options{dtype_option, matrices_option, subgroup_option};

  explicit Original(const plugin::Job& job)
      : Decoder(job, eager_on_gpu, backend_for(job, eager_on_gpu)) {}
};

struct Optimized : Decoder, Tunable, Reusable<Optimized> {
  static constexpr auto options = with_optimisations(
      dtype_option, matrices_option, subgroup_option,
      switch_option("graph",
                    "Commands are recorded once for each shape; needs memory_pool and cache"));

  explicit Optimized(const plugin::Job& job)
      : Decoder(job, Optimisations::from(job.options),
                backend_for(job, Optimisations::from(job.options))) {}
};

}  // namespace
}  // namespace vae::vulkan

DECODEBENCH_PLUGIN(
    "vae_vulkan", DECODEBENCH_VERSION,
    variant<vae::vulkan::Original>(
        "vae_decode", "original", "vulkan",
        "As eager PyTorch does it: NCHW, one operation and one cached allocation at a time"),
    variant<vae::vulkan::Optimized>("vae_decode", "optimized", "vulkan",
                                    "NHWC, pooled, folded, fused and recorded"),
    vae::vulkan::describe_reference())
