// `optimized`: each optimisation is an option, so that a campaign can show what it is worth.
#include <malloc.h>

#include <numeric>
#include <utility>

#include "vae/cpu/program.hpp"
#include "vae/cpu/tile_runner.hpp"
#include "vae/cpu/variants.hpp"
#include "vae/model/passes.hpp"

namespace vae::cpu {
namespace {

std::size_t scratch_bytes(const TileSchedule& schedule) {
  return std::reduce(schedule.scratch_values.begin(), schedule.scratch_values.end()) *
         sizeof(float);
}

class Optimized {
 public:
  static constexpr std::array options{
      dtype_option,
      switch_option("memory_pool", "One arena, planned from lifetimes, holds every tensor"),
      switch_option("adaptive_tiles", "tile_size auto is the largest that fits memory_budget"),
      switch_option("blocked_layout", "Tensors stay in oneDNN's preferred layout, end to end"),
      switch_option("cache", "Packed weights, plans and blend masks are kept for each shape"),
      switch_option("fold_upsampling", "An upsample and a 3x3 become four 2x2 convolutions"),
      switch_option("fused_norm", "GroupNorm and its activation share one vectorised pass"),
      switch_option("fused_epilogue", "Convolutions add the skip and apply the ReLU"),
      switch_option("monitoring", "Time by layer kind, and pool and cache counters, are reported"),
  };

  explicit Optimized(const plugin::Job& job)
      : request_(job),
        chosen_(job.options),
        pooled_(chosen_.flag("memory_pool")),
        cached_(chosen_.flag("cache")),
        spans_(chosen_.flag("monitoring")),
        weights_([this](const Layer& layer) { release_plain_weights(layer); }) {
    require_fp32(job);
  }

  void load() {
    graph_ = request_.load();
    if (chosen_.flag("fold_upsampling")) fold_upsampling(graph_);
    if (chosen_.flag("fused_norm")) fuse_norm_activations(graph_);
    if (chosen_.flag("fused_epilogue")) fuse_conv_epilogues(graph_);
  }

  void plan() {
    tiling_ = chosen_.flag("adaptive_tiles")
                  ? request_.adaptive_tiling([&](const Tiling& tiling) { return need(tiling); })
                  : request_.fixed_tiling();
    make_plans();
  }

  void prepare() {
    if (cached_) {
      prepare_programs();
      ::malloc_trim(0);
    }
    if (pooled_) {
      for (const auto& [shape, program] : programs_) {
        arena_bytes_ = std::max(arena_bytes_, program.arena_bytes());
      }
      arena_ = allocate_resident(arena_bytes_ + scratch_bytes(schedule_));
    }
    buffers_.resize(picture_buffer + 1 + schedule_.scratch_values.size());
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    if (cached_) {
      plans_.hits += std::ssize(programs_);
      ++masks_.hits;
    } else {
      spans_.time("plan", [&] {
        weights_.clear();
        make_plans();
        prepare_programs();
      });
    }
    const Memory own = pooled_ ? nullptr : allocate(scratch_bytes(schedule_));
    float* next = pooled_ ? arena_.get() + arena_bytes_ / sizeof(float) : own.get();
    for (std::size_t i = 0; i < schedule_.scratch_values.size(); ++i) {
      buffers_[picture_buffer + 1 + i] = std::exchange(next, next + schedule_.scratch_values[i]);
    }
    for (std::int64_t image = 0; image < request_.batch(); ++image) {
      buffers_[latent_buffer] = &inputs[0].values<float>()[image * request_.latent_values()];
      buffers_[picture_buffer] = &outputs[0].values<float>()[image * request_.picture_values()];
      run_schedule(schedule_, buffers_, spans_, [&](const float* from, Extent extent, float* to) {
        Program& program = programs_.at(extent);
        program.run(from, to, arena_.get(), spans_);
        (pooled_ ? pool_.hits : pool_.misses) += static_cast<std::int64_t>(program.buffer_count());
      });
    }
  }

  void report(plugin::Host host) {
    request_.report_tiling(host, tiling_, chosen_.flag("adaptive_tiles"));
    if (!chosen_.flag("monitoring")) return;
    spans_.report(host);
    host.counter("tiles", schedule_.tiles);
    host.counter("reorders", programs_.rbegin()->second.count_steps("reorder"));
    host.counter("pool_bytes", pooled_ ? arena_bytes_ + scratch_bytes(schedule_) : 0);
    const auto note = [&](const std::string& name, const CacheCounters& counters) {
      host.counter((name + "_hits").c_str(), counters.hits);
      host.counter((name + "_misses").c_str(), counters.misses);
    };
    note("pool", pool_);
    note("plan_cache", plans_);
    note("mask_cache", masks_);
    note("weight_cache", weights_.counters());
  }

 private:
  /// Layer by layer, so that the weights are never held twice.
  void release_plain_weights(const Layer& layer) {
    if (cached_) graph_.layers[&layer - graph_.layers.data()].weight = std::vector<float>();
  }

  [[nodiscard]] Program compile_for(Extent shape) const {
    return compile(graph_, shape, chosen_.flag("blocked_layout"));
  }

  [[nodiscard]] std::size_t need(const Tiling& tiling) const {
    // oneDNN's generated code and descriptors, and the threads' stacks.
    constexpr std::size_t for_each_shape = 3U << 20U;
    const TileSchedule schedule = schedule_tiles(graph_, request_.latent(), tiling);
    std::size_t arena = 0;
    for (const Extent shape : schedule.shapes) {
      arena = std::max(arena, compile_for(shape).arena_bytes());
    }
    return arena + scratch_bytes(schedule) + (schedule.shapes.size() + 1) * for_each_shape;
  }

  void make_plans() {
    schedule_ = schedule_tiles(graph_, request_.latent(), tiling_);
    ++masks_.misses;
    programs_.clear();
    for (const Extent shape : schedule_.shapes) programs_.emplace(shape, compile_for(shape));
    plans_.misses += std::ssize(programs_);
  }

  void prepare_programs() {
    for (auto& [shape, program] : programs_) program.prepare(weights_);
  }

  Request request_;
  plugin::Arguments chosen_;
  bool pooled_;
  bool cached_;
  Spans spans_;
  Graph graph_;
  Tiling tiling_;
  TileSchedule schedule_;
  WeightCache weights_;
  std::map<Extent, Program> programs_;
  Memory arena_;  // the programs' part, then the tiles
  std::size_t arena_bytes_ = 0;
  std::vector<float*> buffers_;
  CacheCounters pool_;
  CacheCounters plans_;
  CacheCounters masks_;
};

}  // namespace

dcb_variant describe_optimized() {
  return plugin::variant<Optimized>("vae_decode", "optimized", "cpu",
                                    "Planned, pooled, blocked, folded and fused");
}

}  // namespace vae::cpu
