// Defines the `reference` variant for the CPU.
#include "vae/cpu/reference_layers.hpp"
#include "vae/cpu/variants.hpp"

namespace vae::cpu {
namespace {

struct OnCpu : Reference {
  explicit OnCpu(const plugin::Job& job) : Reference(job, reference_device()) {}

  void run(plugin::Tensors inputs, plugin::Tensors outputs) const {
    decode_batch(inputs[0].values<float>(), outputs[0].values<float>());
  }
};

}  // namespace

dcb_variant describe_reference() {
  return plugin::variant<OnCpu>("vae_decode", "reference", "cpu", reference_help);
}

}  // namespace vae::cpu
