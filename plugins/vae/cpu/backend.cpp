#include "vae/cpu/backend.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/folding.hpp"

namespace vae::cpu {
namespace {

// These estimate the memory of oneDNN's generated code and descriptors, and of the threads' stacks.
// They are for AVX-512, which takes the most.
constexpr std::size_t library_bytes = 6U << 20U;
constexpr std::size_t bytes_for_each_conv = 150U << 10U;

bool prefers_winograd(const Layer& conv, const LayerShapes& shapes) {
  return winograd_is_faster(conv.in_channels, conv.result(shapes.source_of(conv)));
}

bool suits_pointwise(const Layer& conv) {
  return conv.kernel == 1 && !conv.folded && conv.activation == Activation::none &&
         Int16Pointwise::supports(conv.in_channels, conv.channels);
}

/// Returns the type of the tensors. Winograd's kernel needs fp32, and is faster than any direct
/// convolution in 16 bits except that of AMX.
Dtype tensor_type(Dtype requested, const Optimisations& optimisations) {
  const bool uses_amx =
      requested == Dtype::bf16 && has_instruction_set(dnnl::cpu_isa::avx512_core_amx);
  return optimisations.winograd && !uses_amx ? Dtype::fp32 : requested;
}

bool may_use_vnni() {
  return has_instruction_set(dnnl::cpu_isa::avx512_core_vnni) ||
         has_instruction_set(dnnl::cpu_isa::avx2_vnni);
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const std::string& dtype, const Optimisations& optimisations, OfferLayer offer)
      : name_(dtype),
        setup_{tensor_type(dtype_named(dtype), optimisations), optimisations.blocked_layout,
               optimisations.cache, optimisations.fused_norm && optimisations.blocked_layout},
        may_use_winograd_(optimisations.winograd && setup_.dtype == Dtype::fp32),
        weights_(setup_.dtype),
        offer_(std::move(offer)) {
    if (dtype == "tf32") throw plugin::Unsupported("tf32 is for GPUs");
    fit_threads_to_quota();
  }

  [[nodiscard]] Traits traits() const override {
    return {
        .dtype = setup_.dtype,
        .precision = has_native_arithmetic(setup_.dtype) ? name_ : name_ + "-storage",
        .identity = fmt::format("cpu {} {}", static_cast<unsigned>(dnnl::get_effective_cpu_isa()),
                                omp_get_max_threads()),
        .fixed_bytes = library_bytes};
  }

  void report(const plugin::Host& host, bool monitoring) const override {
    if (!has_native_arithmetic(setup_.dtype)) {
      host.remark(fmt::format(
          "{0} storage with fp32 arithmetic: there are no {0} products on this CPU", name_));
    }
    const std::int64_t int16_layers = std::ssize(setup_.pointwise) +
                                      std::ranges::count_if(setup_.winograd, [](const auto& layer) {
                                        return layer.second.is_int16();
                                      });
    if (setup_.dtype != dtype_named(name_)) {
      host.remark(int16_layers > 0
                      ? name_ + " multiplies in int16 and keeps its tensors in fp32"
                      : name_ + " runs in fp32, as nothing faster here meets the tolerance");
    }
    if (!monitoring) return;
    weights_.counters().report(host, "weight_cache");
    host.counter("winograd_layers", setup_.winograd.size());
    host.counter("int16_layers", int16_layers);
  }

  void take_weights(Graph& graph, const LayerShapes& shapes,
                    const plugin::Arguments& settings) override {
    for (Layer& layer : graph.layers) {
      if (Substitute substitute = offer_ ? offer_(layer) : nullptr) {
        setup_.substitutes[layer.output] = std::move(substitute);
      }
      if (layer.op != Op::conv) continue;
      const std::string tuned = shapes.prefix_of(layer);
      const Blocking blocking = Blocking::from(settings, tuned)
                                    .for_precision(dtype_named(name_), settings, may_use_vnni());
      if (may_use_winograd_ && blocking.products != simd::Products::fp32 &&
          suits_pointwise(layer)) {
        setup_.pointwise.try_emplace(layer.output, std::exchange(layer.weight, {}), layer.bias,
                                     layer.in_channels, blocking.products);
        continue;
      }
      const bool suits =
          settings.has(tuned + "algorithm")
              ? settings.is(tuned + "algorithm", "winograd") && winograd_supports(layer.in_channels)
              : prefers_winograd(layer, shapes);
      if (!may_use_winograd_ || layer.kernel != 3 || !suits) {
        weights_.take(layer);
        continue;
      }
      layer.pads_itself = true;
      std::vector<float> weight = std::exchange(layer.weight, {});
      if (layer.folded) weight = unfolded_weights(weight);
      setup_.winograd.try_emplace(layer.output, weight, layer.bias, shapes.source_of(layer),
                                  layer.folded, blocking);
    }
  }

  [[nodiscard]] std::vector<bool> packing_choices(const Graph& graph,
                                                  const LayerShapes& shapes) const override {
    std::vector<bool> choices;
    for (const Layer& layer : graph.layers) {
      if (may_use_winograd_ && layer.op == Op::conv && layer.kernel == 3)
        choices.push_back(prefers_winograd(layer, shapes));
    }
    return choices;
  }

  Program compile(const Graph& graph, Extent extent, std::int64_t images) override {
    return cpu::compile(graph, weights_, extent, images, setup_);
  }

  Footprint footprint(const Graph& graph, Extent extent, std::int64_t images) override {
    const Program program = compile(graph, extent, images);
    return {program.arena_bytes(), program.count_steps(kind_name(Op::conv)) * bytes_for_each_conv};
  }

  Allocation allocate_temporary(std::size_t bytes) override { return cpu::allocate(bytes); }
  Allocation allocate(std::size_t bytes, bool /*on_host*/) override {
    return allocate_resident(bytes);
  }

  void clear(void* data, std::size_t bytes) override { std::memset(data, 0, bytes); }
  void copy(const StridedCopy& spec, const void* from, void* to) override {
    cpu::copy(spec, from, to);
  }
  void blend(const Blend& spec) override { cpu::blend(spec); }

  void compute_statistics(const Layer& norm, Shape shape, const void* from, void* state) override {
    group_statistics(norm.norm(), {const_cast<void*>(from), shape, 1, setup_.dtype}, state);
  }
  [[nodiscard]] std::size_t statistics_bytes(const Layer& /*norm*/, Shape shape) const override {
    return group_norm_scratch_bytes({nullptr, shape});
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

 private:
  std::string name_;
  Setup setup_;
  bool may_use_winograd_;
  WeightStore weights_;
  OfferLayer offer_;
};

}  // namespace

OpenBackend backend_for(const Optimisations& optimisations, OfferLayer offer) {
  return [optimisations, offer = std::move(offer)](const std::string& dtype) {
    return std::make_unique<CpuBackend>(dtype, optimisations, offer);
  };
}

}  // namespace vae::cpu
