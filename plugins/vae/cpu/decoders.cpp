// Defines the variants `original` and `optimized` for the CPU.
#include "vae/cpu/backend.hpp"
#include "vae/cpu/variants.hpp"
#include "vae/runtime/decoder.hpp"

namespace vae::cpu {
namespace {

struct Original : Decoder {
  static constexpr std::array options{dtype_option};

  explicit Original(const plugin::Job& job) : Decoder(job, eager, backend_for(eager)) {}
};

struct Optimized : Decoder, Tunable, Reusable<Optimized> {
  static constexpr auto options = with_optimisations(
      dtype_option, switch_option("winograd", "3x3 convolutions take a fifth of the products"));

  explicit Optimized(const plugin::Job& job)
      : Decoder(job, Optimisations::from(job.options),
                backend_for(Optimisations::from(job.options))) {}
};

}  // namespace

dcb_variant describe_original() {
  return plugin::variant<Original>(
      "vae_decode", "original", "cpu",
      "As eager PyTorch does it: oneDNN, NCHW, one operation and one allocation at a time");
}

dcb_variant describe_optimized() {
  return plugin::variant<Optimized>("vae_decode", "optimized", "cpu",
                                    "Planned, pooled, blocked, folded and fused");
}

}  // namespace vae::cpu
