// `optimized`: each optimisation is an option, so that a campaign can show what it is worth.
#include <malloc.h>

#include "vae/cpu/compile.hpp"
#include "vae/cpu/tile_runner.hpp"
#include "vae/cpu/variants.hpp"

namespace vae::cpu {
namespace {

class Optimized {
 public:
  static constexpr auto options = with_optimisations(dtype_option);

  explicit Optimized(const plugin::Job& job)
      : request_(job),
        chosen_(Optimisations::from(job.options)),
        spans_(chosen_.monitoring),
        weights_([this](const Layer& layer) { release_plain_weights(layer); }) {
    require_fp32(job);
  }

  void load() {
    graph_ = request_.load();
    chosen_.rewrite(graph_);
  }

  void plan() {
    tiling_ = chosen_.adaptive_tiles
                  ? request_.adaptive_tiling([&](const Tiling& tiling) { return need(tiling); })
                  : request_.fixed_tiling();
    make_plans();
  }

  void prepare() {
    if (chosen_.cache) {
      prepare_programs();
      ::malloc_trim(0);
    }
    if (chosen_.memory_pool) {
      for (const auto& [shape, program] : programs_) {
        arena_bytes_ = std::max(arena_bytes_, program.arena_bytes());
      }
      arena_ = allocate_resident(arena_bytes_ + schedule_.scratch_bytes());
    }
    buffers_.resize(picture_buffer + 1 + schedule_.scratch_values.size());
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    if (chosen_.cache) {
      counters_.plans.hits += std::ssize(programs_);
      ++counters_.masks.hits;
    } else {
      spans_.time("plan", [&] {
        weights_.clear();
        make_plans();
        prepare_programs();
      });
    }
    const Memory own = arena_ ? nullptr : allocate(schedule_.scratch_bytes());
    schedule_.place_scratch(arena_ ? arena_.get() + arena_bytes_ / sizeof(float) : own.get(),
                            buffers_);
    for (std::int64_t image = 0; image < request_.batch(); ++image) {
      buffers_[latent_buffer] = &inputs[0].values<float>()[image * request_.latent_values()];
      buffers_[picture_buffer] = &outputs[0].values<float>()[image * request_.picture_values()];
      run_schedule(schedule_, buffers_, spans_, [&](const float* from, Extent extent, float* to) {
        Program& program = programs_.at(extent);
        program.bind(from, to, arena_.get());
        program.run_steps(0, program.step_count(), spans_, allocate);
        counters_.count_buffers(program, arena_ != nullptr);
      });
    }
  }

  void report(plugin::Host host) {
    request_.report_tiling(host, tiling_, chosen_.adaptive_tiles);
    if (!chosen_.monitoring) return;
    spans_.report(host);
    counters_.report(host, schedule_, programs_.rbegin()->second,
                     arena_ ? arena_bytes_ + schedule_.scratch_bytes() : 0);
    weights_.counters().report(host, "weight_cache");
  }

 private:
  /// Layer by layer, so that the weights are never held twice.
  void release_plain_weights(const Layer& layer) {
    if (chosen_.cache) graph_.layers[&layer - graph_.layers.data()].weight = std::vector<float>();
  }

  Program compile_for(Extent shape) {
    return compile(graph_, weights_, shape, chosen_.blocked_layout);
  }

  std::size_t need(const Tiling& tiling) {
    // oneDNN's generated code and descriptors, and the threads' stacks. It takes the most with
    // AVX-512: about 5 MiB for each shape, and up to as much again.
    constexpr std::size_t for_each_shape = 6U << 20U;
    const TileSchedule schedule = schedule_tiles(graph_, request_.latent(), tiling);
    std::size_t arena = 0;
    for (const Extent shape : schedule.shapes) {
      arena = std::max(arena, compile_for(shape).arena_bytes());
    }
    return arena + schedule.scratch_bytes() + (schedule.shapes.size() + 1) * for_each_shape;
  }

  void make_plans() {
    schedule_ = schedule_tiles(graph_, request_.latent(), tiling_);
    ++counters_.masks.misses;
    programs_.clear();
    for (const Extent shape : schedule_.shapes) programs_.emplace(shape, compile_for(shape));
    counters_.plans.misses += std::ssize(programs_);
  }

  void prepare_programs() {
    for (auto& [shape, program] : programs_) program.prepare();
  }

  Request request_;
  Optimisations chosen_;
  Spans spans_;
  Graph graph_;
  Tiling tiling_;
  TileSchedule schedule_;
  WeightCache weights_;
  std::map<Extent, Program> programs_;
  Memory arena_;  // the programs' part, then the tiles
  std::size_t arena_bytes_ = 0;
  std::vector<float*> buffers_;
  Counters counters_;
};

}  // namespace

dcb_variant describe_optimized() {
  return plugin::variant<Optimized>("vae_decode", "optimized", "cpu",
                                    "Planned, pooled, blocked, folded and fused");
}

}  // namespace vae::cpu
