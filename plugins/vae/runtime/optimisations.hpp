// Declares the options that `optimized` has on every device, and the counters of their effect.
#pragma once

#include <array>

#include "vae/workload/request.hpp"

namespace vae {

inline constexpr std::int64_t max_together = 1024;

inline constexpr dcb_parameter dtype_option{
    "dtype", DCB_TYPE_TEXT, "The tensors' type; auto is the fastest within the case's tolerance",
    "fp32", "fp32|fp16|bf16|auto"};

/// Declares a boolean option that is on by default.
constexpr dcb_parameter switch_option(const char* name, const char* help) {
  return {.name = name, .type = DCB_TYPE_BOOL, .help = help, .default_text = "true"};
}

/// Lists a device's own options, followed by those that Optimisations reads.
template <class... Own>
constexpr auto with_optimisations(const Own&... own) {
  return std::array{
      own...,
      switch_option("memory_pool", "One arena, planned from lifetimes, holds every tensor"),
      switch_option("adaptive_tiles", "tile_size auto tiles only as far as memory_budget requires"),
      switch_option("blend", "tile_size auto blends tiles where exact ones do not fit"),
      switch_option("blocked_layout", "Tensors stay in the convolutions' own layout, end to end"),
      switch_option("cache", "Packed weights, plans and blend masks are kept for each shape"),
      switch_option("fold_upsampling", "An upsample and a 3x3 become four 2x2 convolutions"),
      switch_option("fused_norm", "A norm and its activation share one vectorised loop"),
      switch_option("fused_epilogue", "Convolutions add the skip and apply the ReLU"),
      switch_option("flat_stills", "A video decoder decodes a lone frame with 2-D convolutions"),
      switch_option("monitoring",
                    "Time by layer and kind, and pool and cache counters, are reported"),
      dcb_parameter{"together", DCB_TYPE_INTEGER, "The most images, or equal tiles at once", "auto",
                    "auto", 1, max_together},
      dcb_parameter{"window", DCB_TYPE_INTEGER,
                    "The tile_size that exact tiling tries first, where the case leaves it open",
                    "auto", "auto", 32, 32768},
      dcb_parameter{"chunk", DCB_TYPE_INTEGER, "A video's latent frames at once", "auto", "auto", 1,
                    256},
      dcb_parameter{"tile_cache", DCB_TYPE_BYTES,
                    "Memory for decoded tiles, which are used again if their latents recur",
                    nullptr, nullptr, 0, 1e15}};
}

/// The knobs that `optimized` offers the tuner. Its convolutions are tuned as the workload's tasks.
struct Tunable {
  static constexpr std::array<dcb_knob, 1> knobs{
      {{"window", "64|96|128|192|256|384|512|768|1024"}}};
  static bool allows(const plugin::Arguments& parameters, const plugin::Arguments& options);
};

struct Optimisations {
  static Optimisations from(const plugin::Arguments& options);
  /// Applies the passes that are on.
  void apply_passes(Graph& graph, const JobShape& job) const;

  bool memory_pool = false;
  bool adaptive_tiles = false;
  bool blend = true;
  bool blocked_layout = false;
  bool cache = false;
  bool fold_upsampling = false;
  bool fused_norm = false;
  bool fused_epilogue = false;
  bool flat_stills = false;
  bool monitoring = false;
  bool winograd = false;
  bool captures_graph = false;  ///< The option `graph`.
  /// The decoder keeps within memory_budget, and has exact tiling.
  bool plans_memory = false;
  std::optional<std::int64_t> together = 1;  ///< Here and in the next two, nullopt means auto.
  std::optional<std::int64_t> window = {};
  std::optional<std::int64_t> chunk = 1;
  std::size_t tile_cache = 0;
};

/// On a GPU, `original` keeps its weights and algorithms between calls, as PyTorch does.
inline constexpr Optimisations eager_on_gpu{.cache = true, .monitoring = true};

struct CacheCounters {
  void report(const plugin::Host& host, const std::string& name) const;

  std::int64_t hits = 0;
  std::int64_t misses = 0;
};

struct Counters {
  void report(const plugin::Host& host) const;

  CacheCounters pool;
  CacheCounters plans;
  CacheCounters masks;
  CacheCounters tiles;
};

}  // namespace vae
