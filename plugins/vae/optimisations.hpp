// The options of `optimized` that every device has, and the counters that show them at work.
#pragma once

#include <array>

#include "vae/program.hpp"
#include "vae/request.hpp"

namespace vae {

/// An optimisation, on by default.
constexpr dcb_parameter switch_option(const char* name, const char* help) {
  return {.name = name, .type = DCB_TYPE_BOOL, .help = help, .default_text = "true"};
}

/// A device's own options, and then those of Optimisations.
template <class... Own>
constexpr auto with_optimisations(const Own&... own) {
  return std::array{
      own...,
      switch_option("memory_pool", "One arena, planned from lifetimes, holds every tensor"),
      switch_option("adaptive_tiles", "tile_size auto is the largest that fits memory_budget"),
      switch_option("blocked_layout", "Tensors stay in the convolutions' own layout, end to end"),
      switch_option("cache", "Packed weights, plans and blend masks are kept for each shape"),
      switch_option("fold_upsampling", "An upsample and a 3x3 become four 2x2 convolutions"),
      switch_option("fused_norm", "GroupNorm and its activation share one vectorised pass"),
      switch_option("fused_epilogue", "Convolutions add the skip and apply the ReLU"),
      switch_option("monitoring", "Time by layer kind, and pool and cache counters, are reported")};
}

struct Optimisations {
  static Optimisations from(const plugin::Arguments& options);
  /// Applies the passes that are on.
  void rewrite(Graph& graph) const;

  bool memory_pool = false;
  bool adaptive_tiles = false;
  bool blocked_layout = false;
  bool cache = false;
  bool fold_upsampling = false;
  bool fused_norm = false;
  bool fused_epilogue = false;
  bool monitoring = false;
};

struct CacheCounters {
  void report(const plugin::Host& host, const std::string& name) const;

  std::int64_t hits = 0;
  std::int64_t misses = 0;
};

struct Counters {
  /// For one run of the program.
  void count_buffers(const Program& program, bool pooled) {
    (pooled ? pool.hits : pool.misses) += static_cast<std::int64_t>(program.buffer_count());
  }
  void report(const plugin::Host& host, const TileSchedule& schedule, const Program& largest,
              std::size_t pool_bytes) const;

  CacheCounters pool;
  CacheCounters plans;
  CacheCounters masks;
};

}  // namespace vae
