#include "vae/runtime/choose_approach.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vae/graph/stream_steps.hpp"
#include "vae/runtime/executor.hpp"

namespace vae {
namespace {

// Libraries index a tensor with 32 bits.
constexpr std::size_t max_tensor_values = std::size_t{1} << 30U;

std::string mebibytes(std::size_t bytes) {
  return fmt::format("{} MiB", bytes / (1U << 20U) + (bytes % (1U << 20U) > 0 ? 1 : 0));
}

/// Bisects for the largest number in [good, bad) that fits. `good` must fit.
template <class Fits>
std::int64_t largest_fitting(std::int64_t good, std::int64_t bad, const Fits& fits) {
  while (good + 1 < bad) {
    const std::int64_t middle = (good + bad) / 2;
    (fits(middle) ? good : bad) = middle;
  }
  return good;
}

std::int64_t power_of_two_below(std::int64_t number) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(number - 1)));
}

class ApproachChooser {
 public:
  ApproachChooser(const Request& request, const Graph& graph, const Optimisations& optimisations,
                  Backend& backend)
      : request_(request),
        graph_(graph),
        optimisations_(optimisations),
        backend_(backend),
        traits_(backend.traits()),
        latent_(request.shape().latent),
        requested_(request.requested_tiling()) {}

  Approach choose() {
    if (!optimisations_.plans_memory) return with_tiling(request_.fixed_tiling());
    Approach approach = choose_tiles();
    approach.together = choose_together(approach);
    return approach;
  }

 private:
  [[nodiscard]] Approach with_tiling(const Tiling& tiling) const {
    const Approach streamed{.tiling = effective_tiling(tiling, latent_),
                            .chunk = optimisations_.chunk.value_or(1),
                            .caches_tiles = optimisations_.tile_cache > 0};
    const std::int64_t frames = request_.shape().latent_frames;
    if (optimisations_.chunk || frames == 1 || !can_decode_whole_clip(graph_) ||
        largest_tensor(latent_) * frames > max_tensor_values) {
      return streamed;
    }
    // A short clip's tensors are smaller than the frames that a stream carries from step to step.
    Approach whole = streamed;
    whole.chunk = whole_clip;
    return bytes_needed(whole) < bytes_needed(streamed) ? whole : streamed;
  }

  /// Returns the most values that a tensor has for one image or latent frame.
  [[nodiscard]] std::size_t largest_tensor(Extent latent) const {
    return std::ranges::max(graph_.shapes(latent), {}, &Shape::size).size();
  }

  [[nodiscard]] std::size_t bytes_needed(const Approach& approach) const {
    return working_bytes(backend_, make_schedule(graph_, traits_.dtype, request_.shape(), approach),
                         optimisations_);
  }

  [[nodiscard]] Approach with_tile(std::int64_t tile) const {
    return with_tiling({requested_.scheme, tile, requested_.overlap});
  }

  bool fits(const Approach& approach) {
    const std::size_t need = bytes_needed(approach);
    min_bytes_needed_ = std::min(min_bytes_needed_, need);
    return need <= std::min(request_.budget(), traits_.max_allocation);
  }

  [[noreturn]] void throw_out_of_memory(const std::string& how, const std::string& remedy) const {
    if (min_bytes_needed_ <= request_.budget()) {
      throw plugin::OutOfMemory(fmt::format("needs {} {}, and a buffer here holds {} at most; {}",
                                            mebibytes(min_bytes_needed_), how,
                                            mebibytes(traits_.max_allocation), remedy));
    }
    throw plugin::Error(
        DCB_OUT_OF_MEMORY,
        fmt::format("needs {} {}, and memory_budget is {}; raise it, or {}",
                    mebibytes(min_bytes_needed_), how, mebibytes(request_.budget()), remedy),
        "memory_budget");
  }

  Approach choose_tiles() {
    if (requested_.scheme == Scheme::exact && requested_.tile > 0) {
      if (const std::optional<Approach> found = exact()) return *found;
      throw_out_of_memory("with exact tiling", "leave 'tiling' out and use 'tile_size: auto'");
    }
    if (!request_.is_auto() || !optimisations_.adaptive_tiles) {
      const Approach fixed = with_tiling(requested_);
      if (request_.has_budget() && !fits(fixed)) {
        throw_out_of_memory(fixed.tiling.tile == 0 ? "untiled" : "with these tiles",
                            "use 'tile_size: auto'");
      }
      return fixed;
    }
    if (fits(with_tile(0))) return with_tile(0);
    if (!request_.names_tiling()) {
      try {
        if (const std::optional<Approach> found = exact()) return *found;
      } catch (const plugin::Unsupported&) {  // NOLINT(bugprone-empty-catch): blend instead
      }
    }
    if (!optimisations_.blend)
      throw_out_of_memory("with exact tiling", "allow blended tiles with 'blend'");
    // With tiles smaller than twice the overlap, nearly all the work would be done many times over.
    const std::int64_t smallest = std::max<std::int64_t>(2 * requested_.overlap, 2);
    if (!fits(with_tile(smallest))) {
      throw_out_of_memory(fmt::format("even with {} px tiles", smallest * graph_.scale()),
                          "lower the overlap");
    }
    return with_tile(largest_fitting(smallest, std::max(latent_.height, latent_.width),
                                     [&](std::int64_t tile) { return fits(with_tile(tile)); }));
  }

  /// Chooses the largest exact tiles of a clip that fit, since each tile's halo is decoded again.
  std::optional<Approach> exact_clip() {
    const auto with_side = [&](std::int64_t side) { return with_tiling({Scheme::exact, side}); };
    const std::int64_t longest = std::max(latent_.height, latent_.width);
    // With more than eight tiles along a side, nearly all the work would be halo.
    const std::int64_t least = request_.is_auto() ? (longest + 7) / 8 : requested_.tile;
    if (request_.is_auto() && fits(with_side(0))) return with_side(0);
    if (!fits(with_side(least))) return std::nullopt;
    if (!request_.is_auto()) return with_side(least);
    return with_side(
        largest_fitting(least, longest, [&](std::int64_t side) { return fits(with_side(side)); }));
  }

  /// Chooses the fastest exact tiling that fits. It first shrinks the windows, which costs least,
  /// then stores fewer levels, which widens the halos, and last uses the host's memory.
  std::optional<Approach> exact() {
    if (graph_.is_streamed()) return exact_clip();
    // Larger windows are seldom faster, and smaller ones are mostly halo.
    const std::int64_t widest = optimisations_.window.value_or(traits_.is_gpu ? 512 : 96);
    const auto levels =
        static_cast<std::int64_t>(std::countr_zero(static_cast<std::uint64_t>(graph_.scale())));
    const bool is_auto = request_.is_auto();
    for (const bool on_host : {false, true}) {
      if (on_host && !traits_.is_gpu) break;
      for (std::int64_t stored = std::max<std::int64_t>(levels, 1); stored >= 1; --stored) {
        for (std::int64_t side = widest; side >= (stored < levels ? 64 : 32);
             side = power_of_two_below(side)) {
          const std::int64_t cells = std::max<std::int64_t>(side / graph_.scale(), 1);
          Approach approach = with_tiling({Scheme::exact, is_auto ? cells : requested_.tile});
          approach.stored_levels = stored;
          approach.on_host = on_host;
          if (fits(approach)) return approach;
          if (!is_auto) break;
        }
      }
    }
    return std::nullopt;
  }

  /// Returns how many images or equal tiles may go together, however much memory there is.
  [[nodiscard]] std::int64_t together_limit(const Approach& approach) const {
    const Tiling& tiling = approach.tiling;
    if (graph_.is_streamed() || approach.caches_tiles || (tiling.tile > 0 && !tiling.blends()))
      return 1;
    const std::vector<Extent> tiles = tile_extents(latent_, tiling);
    const Extent tile = *std::ranges::max_element(tiles, {}, &Extent::area);
    std::int64_t most =
        std::min({tiling.blends() ? std::ssize(tiles) : request_.shape().batch,
                  optimisations_.together.value_or(max_together),
                  static_cast<std::int64_t>(max_tensor_values / largest_tensor(tile))});
    // A tile size without a budget asks for low memory use, so only small tiles go together.
    if (tiling.blends() && !optimisations_.together && !request_.has_budget()) {
      most = std::min(most, Extent{256, 256}.area() / tile.times(graph_.scale()).area());
    }
    return std::max<std::int64_t>(most, 1);
  }

  std::int64_t choose_together(Approach approach) {
    const auto fit = [&](std::int64_t count) { return approach.together = count, fits(approach); };
    const std::int64_t most = together_limit(approach);
    const std::int64_t count = most == 1 || fit(most) ? most : largest_fitting(1, most, fit);
    if (approach.tiling.blends()) return count;
    // Keep the number of slices but even out their sizes, if that still fits. A shorter last slice
    // needs a program of its own.
    const std::int64_t batch = request_.shape().batch;
    const std::int64_t slices = (batch + count - 1) / count;
    const std::int64_t even = (batch + slices - 1) / slices;
    return even != count && fit(even) ? even : count;
  }

  const Request& request_;
  const Graph& graph_;
  const Optimisations& optimisations_;
  Backend& backend_;
  Backend::Traits traits_;
  Extent latent_;
  Tiling requested_;
  std::size_t min_bytes_needed_ = SIZE_MAX;
};

}  // namespace

Approach choose_approach(const Request& request, const Graph& graph,
                         const Optimisations& optimisations, Backend& backend) {
  return ApproachChooser(request, graph, optimisations, backend).choose();
}

void explain_approach(const plugin::Host& host, const Request& request,
                      const Optimisations& optimisations, const Approach& approach,
                      std::int64_t tiles) {
  const Tiling& tiling = approach.tiling;
  const std::string within = optimisations.plans_memory && request.has_budget()
                                 ? ", within " + mebibytes(request.budget())
                                 : "";
  if (!optimisations.plans_memory && request.requested_tiling().scheme == Scheme::exact) {
    host.remark("it has no exact tiling, so it decoded untiled");
  } else if (request.is_auto() && tiling.tile == 0) {
    host.remark("tile_size auto: untiled" + within);
  } else if (request.is_auto()) {
    host.remark(fmt::format("tile_size auto: {} {}tiles of {} px{}", tiles,
                            tiling.blends() ? "" : "exact ", tiling.tile * request.scale(),
                            within));
  }
  if (approach.chunk == whole_clip) host.remark("the clip was short enough to be decoded whole");
  if (approach.on_host) host.remark("whole activations are kept in the host's memory");
  if (!optimisations.plans_memory && request.has_budget()) host.remark("it ignores memory_budget");
  const std::int64_t batch = request.shape().batch;
  if (optimisations.plans_memory && batch > 1 && tiling.tile == 0) {
    host.remark(approach.together == batch ? "the batch was decoded together" + within
                                           : fmt::format("the batch was decoded {} at a time{}",
                                                         approach.together, within));
  }
}

}  // namespace vae
