// Defines the variants `original` and `optimized` for the `hip` device.
#include "vae/hip/backend.hpp"
#include "vae/hip/variants.hpp"
#include "vae/runtime/decoder.hpp"

namespace vae::hip {
namespace {

constexpr dcb_parameter gpu_dtype_option{
    "dtype", DCB_TYPE_TEXT,
    "The tensors' type. tf32 is fp32 with cuDNN's tensor-core convolutions, and auto the fastest "
    "within the case's tolerance",
    "fp32", "fp32|tf32|fp16|bf16|auto"};
constexpr dcb_parameter engine_option{
    "engine", DCB_TYPE_TEXT,
    "Whose convolutions. auto takes ours for NHWC in 16 bits, and otherwise cuDNN and cuBLASLt "
    "where they load",
    "auto", "auto|own|cudnn"};

struct Original : Decoder {
  static constexpr std::array options{gpu_dtype_option, engine_option};

  explicit Original(const plugin::Job& job)
      : Decoder(job, eager_on_gpu, backend_for(job, eager_on_gpu)) {}
};

struct Optimized : Decoder, Tunable, Reusable<Optimized> {
  static constexpr auto options = with_optimisations(
      gpu_dtype_option, engine_option,
      dcb_parameter{"attention_scores", DCB_TYPE_INTEGER,
                    "The most that attention stores at once; if not given, 0, or 2^26 on Hopper",
                    nullptr, nullptr, 0, 1 << 30},
      switch_option("graph", "One captured graph for each shape; needs memory_pool and cache"));

  explicit Optimized(const plugin::Job& job)
      : Decoder(job, Optimisations::from(job.options),
                backend_for(job, Optimisations::from(job.options))) {}
};

}  // namespace

dcb_variant describe_original() {
  return plugin::variant<Original>(
      "vae_decode", "original", "hip",
      "As eager PyTorch does it: NCHW, one operation and one cached allocation at a time");
}

dcb_variant describe_optimized() {
  return plugin::variant<Optimized>("vae_decode", "optimized", "hip",
                                    "NHWC, pooled, folded, fused and captured as a graph");
}

}  // namespace vae::hip
