#include "vae/hip/backend.hpp"

#include <fmt/core.h>

#include "vae/hip/compile.hpp"
#include "vae/runtime/caching_allocator.hpp"

namespace vae::hip {
namespace {

class HipBackend final : public Backend {
 public:
  HipBackend(const plugin::Job& job, const std::string& dtype, const Optimisations& optimisations)
      : precision_(dtype),
        index_(job.inputs[0].raw().device_id),
        keeps_weights_(optimisations.cache) {
    gpu::use_device(index_);
    setup_.stream = job.stream;
    setup_.card = probe_card(index_, job.stream);
    setup_.channels_last = optimisations.blocked_layout;
    setup_.fuses_norms = optimisations.fused_norm;
    setup_.dtype = dtype_named(dtype);
    if (job.options.has("attention_scores")) {
      setup_.max_scores = job.options.integer("attention_scores");
    } else if (optimisations.plans_memory && !setup_.card.has_warpgroups) {
      // Use fused attention, except on Hopper, whose faster products need the scores stored.
      setup_.max_scores = 0;
    }
    open_engine(job.options.text("engine"));
  }

  [[nodiscard]] Traits traits() const override {
    return {.dtype = setup_.dtype,
            .precision = precision_,
            .identity = fmt::format("hip {} {}", index_, library_ != nullptr),
            .is_gpu = true,
            // This covers the kernels' code, the graphs, and the driver's rounding of allocations.
            .fixed_bytes = 8U << 20U};
  }

  void report(const plugin::Host& host, bool monitoring) const override {
    if (!engine_remark_.empty()) host.remark(engine_remark_);
    if (monitoring) host.counter("library_convolutions", library_ != nullptr);
  }

  void take_weights(Graph& graph, const LayerShapes& shapes,
                    const plugin::Arguments& settings) override {
    for (const Layer& layer : graph.layers) {
      if (layer.op != Op::conv || !settings.has(shapes.prefix_of(layer) + "block")) continue;
      setup_.blocks[layer.output] =
          BlockShape::named(settings.text(shapes.prefix_of(layer) + "block"));
    }
    weights_ = upload_weights(graph, setup_);
    if (!keeps_weights_) unpacked_graph_ = graph;
    for (Layer& layer : graph.layers) {
      if (layer.op == Op::conv) layer.weight = std::vector<float>();
    }
  }

  void repack_weights() override {
    gpu::synchronize();  // The previous call may still be reading the old weights.
    weights_ = upload_weights(unpacked_graph_, setup_);
  }

  Program compile(const Graph& graph, Extent extent, std::int64_t images) override {
    return hip::compile(graph, weights_, extent, images, setup_);
  }

  Footprint footprint(const Graph& graph, Extent extent, std::int64_t images) override {
    return {arena_bound(graph, weights_, extent, images, setup_)};
  }

  std::function<void()> capture(const std::function<void()>& work) override {
    // Run the work once first, since a library cannot set itself up while it is being captured.
    if (library_) work();
    return gpu::capture(setup_.stream, work);
  }

  Allocation allocate_temporary(std::size_t bytes) override { return temporaries_.allocate(bytes); }

  Allocation allocate(std::size_t bytes, bool on_host) override {
    if (on_host) return gpu::allocate_on_host(bytes);
    Allocation block = gpu::allocate(bytes);
    clear(block.get(), bytes);
    return block;
  }

  void clear(void* data, std::size_t bytes) override {
    gpu::fill_zeros(data, bytes, setup_.stream);
  }
  void copy(const StridedCopy& spec, const void* from, void* to) override {
    hip::copy(spec, from, to, setup_.stream);
  }
  void blend(const Blend& spec) override { hip::blend(spec, setup_.stream); }

  void compute_statistics(const Layer& norm, Shape shape, const void* from, void* state) override {
    group_statistics({const_cast<void*>(from), setup_.dtype, shape}, norm_of(norm, weights_), state,
                     setup_.stream);
  }
  [[nodiscard]] std::size_t statistics_bytes(const Layer& norm, Shape /*shape*/) const override {
    return group_norm_scratch_bytes(norm.channels, norm.groups);
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    gpu::synchronize();
    gpu::upload_to(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    gpu::download(to, from, bytes);
  }
  void wait() override { gpu::synchronize(); }

 private:
  void open_engine(const std::string& engine) {
    const bool tf32 = precision_ == "tf32";
    if (engine == "own") {
      if (tf32) throw plugin::Unsupported("tf32 needs 'engine: cudnn'");
      return;
    }
    // Our patch kernel fuses the norms, which saves more than cuDNN's faster convolutions do.
    if (engine == "auto" && setup_.card.has_patches && setup_.channels_last &&
        size_of(setup_.dtype) == 2) {
      return;
    }
    try {
      library_ = open_library_engine(tf32, setup_.stream);
      setup_.library = library_.get();
    } catch (const plugin::Error& reason) {
      if (engine == "cudnn" || tf32) throw;
      engine_remark_ = std::string("engine auto: our own kernels, since ") + reason.what();
    }
  }

  std::string precision_;
  std::int32_t index_;
  bool keeps_weights_;
  std::string engine_remark_;
  std::unique_ptr<LibraryEngine> library_;
  Setup setup_;
  Graph unpacked_graph_;
  Weights weights_;
  CachingAllocator temporaries_{gpu::allocate};
};

}  // namespace

OpenBackend backend_for(const plugin::Job& job, const Optimisations& optimisations) {
  return [job, optimisations](const std::string& dtype) {
    return std::make_unique<HipBackend>(job, dtype, optimisations);
  };
}

}  // namespace vae::hip
