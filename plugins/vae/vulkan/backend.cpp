#include "vae/vulkan/backend.hpp"

#include <fmt/core.h>

#include <utility>

#include "vae/runtime/caching_allocator.hpp"
#include "vae/vulkan/compile.hpp"

namespace vae::vulkan {
namespace {

class VulkanBackend final : public Backend {
 public:
  VulkanBackend(const plugin::Job& job, const std::string& dtype,
                const Optimisations& optimisations)
      : gpu_(job),
        precision_(dtype),
        index_(job.inputs[0].raw().device_id),
        keeps_weights_(optimisations.cache),
        setup_{.dtype = dtype_named(dtype),
               .channels_last = optimisations.blocked_layout,
               .fuses_norms = optimisations.fused_norm},
        temporaries_([this](std::size_t bytes) { return gpu_.stream.allocate(bytes); }) {
    if (dtype == "tf32") throw plugin::Unsupported("Vulkan has no tf32");
  }

  [[nodiscard]] Traits traits() const override {
    return {.dtype = setup_.dtype,
            .precision = precision_,
            .identity = fmt::format("vulkan {} {}", index_, gpu_.fragments(gpu_.info.fp16).threads),
            .is_gpu = true,
            // This covers the shaders' code, the commands, and the allocator's rounding.
            .fixed_bytes = 8U << 20U,
            .max_allocation = gpu_.info.largest_buffer};
  }

  void report(const plugin::Host& host, bool /*monitoring*/) const override {
    if (setup_.dtype == Dtype::fp32 || gpu_.fragments(gpu_.info.fp16).are_matrices()) return;
    host.remark(fmt::format(
        "it multiplies without cooperative matrices{}",
        gpu_.avoids_matrices()
            ? ", since this driver's are known to be slow or wrong; 'matrices: true' tries them"
            : ""));
  }

  std::map<std::string, double> take_work_counters() override {
    const Work work = std::exchange(gpu_.total_work, {});
    return {{"activation_bytes", work.bytes},
            {"reordered_bytes", std::exchange(gpu_.reordered_bytes, 0)},
            {"matrix_flop", work.matrix_flop},
            {"plain_flop", work.flop}};
  }

  void take_weights(Graph& graph, const LayerShapes& shapes,
                    const plugin::Arguments& settings) override {
    for (const Layer& layer : graph.layers) {
      const std::string tuned = layer.op == Op::conv ? shapes.prefix_of(layer) + "block" : "";
      if (settings.has(tuned)) setup_.tiles[layer.output] = BlockShape::named(settings.text(tuned));
    }
    weights_ = upload_weights(gpu_, graph, setup_);
    if (!keeps_weights_) unpacked_graph_ = graph;
    for (Layer& layer : graph.layers) {
      if (layer.op == Op::conv) layer.weight = std::vector<float>();
    }
  }

  void repack_weights() override { weights_ = upload_weights(gpu_, unpacked_graph_, setup_); }

  Program compile(const Graph& graph, Extent extent, std::int64_t images) override {
    return vulkan::compile(gpu_, graph, weights_, setup_, extent, images);
  }
  Footprint footprint(const Graph& graph, Extent extent, std::int64_t images) override {
    return {compile(graph, extent, images).arena_bytes()};
  }
  std::function<void()> capture(const std::function<void()>& work) override {
    return gpu_.stream.record(work);
  }

  Allocation allocate_temporary(std::size_t bytes) override { return temporaries_.allocate(bytes); }
  Allocation allocate(std::size_t bytes, bool on_host) override {
    Allocation block = gpu_.stream.allocate(round_up(bytes, 4), on_host);
    if (!on_host) clear(block.get(), round_up(bytes, 4));
    return block;
  }

  void clear(void* data, std::size_t bytes) override { gpu_.stream.clear(data, bytes); }
  void copy(const StridedCopy& spec, const void* from, void* to) override {
    vulkan::copy(gpu_, spec, from, to);
  }
  void blend(const Blend& spec) override { vulkan::blend(gpu_, spec); }

  /// `state` holds the statistics, followed by scratch space for the moments.
  void compute_statistics(const Layer& norm, Shape shape, const void* from, void* state) override {
    void* const moments = advance_bytes(state, statistics_stride(norm));
    gather_moments(gpu_, {const_cast<void*>(from), setup_.dtype, shape}, moments);
    group_statistics(gpu_, shape, moments, moment_parts(shape.extent),
                     weights_.at(norm.output).norm(norm), state, 0);
  }
  [[nodiscard]] std::size_t statistics_bytes(const Layer& norm, Shape shape) const override {
    return statistics_stride(norm) + moment_parts(shape.extent) * norm.channels * moments_bytes;
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    gpu_.stream.upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    gpu_.stream.download(to, from, bytes);
  }
  void wait() override { gpu_.stream.wait(); }

 private:
  Gpu gpu_;
  std::string precision_;
  std::int32_t index_;
  bool keeps_weights_;
  Setup setup_;
  Graph unpacked_graph_;
  Weights weights_;
  CachingAllocator temporaries_;
};

}  // namespace

OpenBackend backend_for(const plugin::Job& job, const Optimisations& optimisations) {
  return [job, optimisations](const std::string& dtype) {
    return std::make_unique<VulkanBackend>(job, dtype, optimisations);
  };
}

}  // namespace vae::vulkan
