// `original` and `optimized`. They run the same kernels: `original` is the decoder with every
// optimisation off but for what PyTorch too keeps between calls (its weights and its algorithms).
#include <optional>
#include <utility>

#include "vae/hip/block_cache.hpp"
#include "vae/hip/compile.hpp"
#include "vae/hip/tile_runner.hpp"
#include "vae/hip/variants.hpp"
#include "vae/optimisations.hpp"

namespace vae::hip {
namespace {

constexpr dcb_parameter gpu_dtype_option{
    "dtype", DCB_TYPE_TEXT, "The tensors' type. tf32 is fp32 with cuDNN's tensor-core convolutions",
    "fp32", "fp32|tf32|fp16|bf16"};
constexpr dcb_parameter engine_option{
    "engine", DCB_TYPE_TEXT, "Whose convolutions: auto takes cuDNN and cuBLASLt where they load",
    "auto", "auto|own|cudnn"};

class Decoder {
 public:
  Decoder(const plugin::Job& job, Optimisations chosen, bool graphs)
      : request_(job),
        chosen_(chosen),
        graphs_(graphs && chosen.memory_pool && chosen.cache),
        precision_(job.options.text("dtype")) {
    gpu::use_device(job.inputs[0].raw().device_id);
    setup_.stream = job.stream;
    setup_.channels_last = chosen.blocked_layout;
    if (precision_ == "fp16") setup_.dtype = Dtype::fp16;
    if (precision_ == "bf16") setup_.dtype = Dtype::bf16;
    if (job.options.has("attention_scores"))
      setup_.most_scores = job.options.integer("attention_scores");
    open_engine(job.options.text("engine"));
  }

  void load() {
    graph_ = request_.load();
    chosen_.rewrite(graph_);
    weights_ = upload_weights(graph_, setup_);
  }

  void plan() {
    tiling_ = chosen_.adaptive_tiles
                  ? request_.adaptive_tiling([&](const Tiling& tiling) { return need(tiling); })
                  : request_.fixed_tiling();
    make_plans();
  }

  void prepare() {
    const TileSchedule& schedule = tiles_->schedule();
    buffers_.resize(picture_buffer + 1 + schedule.scratch_values.size());
    if (!chosen_.memory_pool) return;
    for (const auto& [shape, program] : programs_)
      arena_bytes_ = std::max(arena_bytes_, program.arena_bytes());
    arena_ = gpu::allocate(arena_bytes_ + schedule.scratch_bytes());
    gpu::fill_zeros(arena_.get(), arena_bytes_, setup_.stream);
    if (!graphs_) return;
    Spans untimed(false);
    for (auto& entry : programs_) {
      Program& program = entry.second;
      program.bind(nullptr, nullptr, arena());
      const auto middle = [&] { program.run_steps(1, program.step_count() - 1, untimed, {}); };
      // Once for real, since a library may not set itself up while it is being captured.
      if (library_) middle();
      replays_[entry.first] = gpu::capture(setup_.stream, middle);
    }
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    if (chosen_.cache) {
      counters_.plans.hits += std::ssize(programs_);
      ++counters_.masks.hits;
    } else {
      gpu::synchronize();  // the previous call may still be reading what is replaced here
      weights_ = upload_weights(graph_, setup_);
      make_plans();
    }
    Spans untimed(false);
    for (std::int64_t image = 0; image < request_.batch(); ++image) {
      decode(&inputs[0].values<float>()[image * request_.latent_values()],
             &outputs[0].values<float>()[image * request_.picture_values()], untimed, graphs_);
    }
    gpu::check_launches();
    images_since_report_ += request_.batch();
  }

  void report(plugin::Host host) {
    request_.report_tiling(host, tiling_, chosen_.adaptive_tiles);
    host.precision(precision_);
    if (!engine_remark_.empty()) host.remark(engine_remark_);
    if (!chosen_.monitoring) return;
    counters_.report(host, tiles_->schedule(), programs_.rbegin()->second,
                     arena_ ? arena_bytes_ + tiles_->schedule().scratch_bytes() : 0);
    host.counter("graphs", replays_.size());
    host.counter("library_convolutions", library_ != nullptr);
    profile(host);
  }

 private:
  void open_engine(const std::string& engine) {
    const bool tf32 = precision_ == "tf32";
    if (engine == "own") {
      if (tf32) throw plugin::Unsupported("tf32 needs 'engine: cudnn'");
      return;
    }
    try {
      library_ = open_library_engine(tf32, setup_.stream);
      setup_.library = library_.get();
    } catch (const plugin::Unsupported& reason) {
      if (engine == "cudnn" || tf32) throw;
      engine_remark_ = std::string("engine auto: our own kernels, since ") + reason.what();
    }
  }

  [[nodiscard]] float* arena() const { return static_cast<float*>(arena_.get()); }

  [[nodiscard]] std::size_t need(const Tiling& tiling) const {
    // The kernels' code, the graphs, and the driver's rounding of allocations.
    constexpr std::size_t overhead = 8U << 20U;
    const TileSchedule schedule = schedule_tiles(graph_, request_.latent(), tiling);
    std::size_t arena = 0;
    for (const Extent shape : schedule.shapes) {
      arena = std::max(arena, arena_bound(graph_, weights_, shape, setup_));
    }
    return arena + schedule.scratch_bytes() + overhead;
  }

  void make_plans() {
    tiles_.emplace(schedule_tiles(graph_, request_.latent(), tiling_), setup_.stream);
    ++counters_.masks.misses;
    programs_.clear();
    for (const Extent shape : tiles_->schedule().shapes) {
      programs_.emplace(shape, compile(graph_, weights_, shape, setup_));
    }
    counters_.plans.misses += std::ssize(programs_);
  }

  void decode(float* latent, float* picture, Spans& spans, bool replay) {
    const TileSchedule& schedule = tiles_->schedule();
    const gpu::Memory own = arena_ ? nullptr : blocks_.take(schedule.scratch_bytes());
    schedule.place_scratch(
        arena_ ? arena() + arena_bytes_ / sizeof(float) : static_cast<float*>(own.get()), buffers_);
    buffers_[latent_buffer] = latent;
    buffers_[picture_buffer] = picture;
    const Program::Allocate allocate = [this](std::size_t bytes) { return blocks_.take(bytes); };
    tiles_->run(buffers_, spans, [&](const float* from, Extent extent, float* to) {
      Program& program = programs_.at(extent);
      const std::size_t steps = program.step_count();
      program.bind(from, to, arena());
      program.run_steps(0, replay ? 1 : steps - 1, spans, allocate);
      if (replay) replays_.at(extent)();
      program.run_steps(steps - 1, steps, spans, allocate);
      counters_.count_buffers(program, arena_ != nullptr);
    });
  }

  /// Waiting after each layer would slow the timed calls, so spans come from one more, untimed
  /// decode.
  void profile(const plugin::Host& host) {
    const gpu::Memory latent = gpu::allocate(request_.latent_values() * sizeof(float));
    const gpu::Memory picture = gpu::allocate(request_.picture_values() * sizeof(float));
    gpu::fill_zeros(latent.get(), request_.latent_values() * sizeof(float), setup_.stream);
    gpu::synchronize();
    Spans spans(true, gpu::synchronize);
    const Counters before = counters_;
    decode(static_cast<float*>(latent.get()), static_cast<float*>(picture.get()), spans, false);
    counters_ = before;
    spans.report(host, static_cast<double>(std::exchange(images_since_report_, 0)));
  }

  Request request_;
  Optimisations chosen_;
  bool graphs_;
  std::string precision_;
  std::string engine_remark_;
  std::unique_ptr<LibraryEngine> library_;
  Setup setup_;
  Graph graph_;
  Weights weights_;
  Tiling tiling_;
  std::optional<TileRunner> tiles_;
  BlockCache blocks_;
  std::map<Extent, Program> programs_;
  gpu::Memory arena_;  // the programs' part, then the tiles
  std::size_t arena_bytes_ = 0;
  std::map<Extent, std::function<void()>> replays_;
  std::vector<float*> buffers_;
  Counters counters_;
  std::int64_t images_since_report_ = 0;
};

struct Original : Decoder {
  static constexpr std::array options{gpu_dtype_option, engine_option};

  explicit Original(const plugin::Job& job)
      : Decoder(job, {.cache = true, .monitoring = true}, false) {}
};

struct Optimized : Decoder {
  static constexpr auto options = with_optimisations(
      gpu_dtype_option, engine_option,
      dcb_parameter{"attention_scores", DCB_TYPE_INTEGER,
                    "The most that attention stores at once; 2^26 if not given", nullptr, nullptr,
                    1, 1 << 30},
      switch_option("graph", "One captured graph for each shape; needs memory_pool and cache"));

  explicit Optimized(const plugin::Job& job)
      : Decoder(job, Optimisations::from(job.options), job.options.flag("graph")) {}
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
