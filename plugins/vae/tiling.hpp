// Tiling, above any executor: a decode becomes a list of steps on numbered NCHW buffers.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "vae/model/graph.hpp"

namespace vae {

enum class Scheme : std::uint8_t { feather, comfyui, diffusers };
inline constexpr std::array<std::string_view, 3> scheme_names{"feather", "comfyui", "diffusers"};

/// In latent cells. A tile of 0 is untiled.
struct Tiling {
  Scheme scheme = Scheme::feather;
  std::int64_t tile = 0;
  std::int64_t overlap = 0;
};

/// What `tiling` comes to on this latent: untiled if one tile would hold it, and with the overlap
/// capped as ComfyUI caps it.
Tiling effective_tiling(Tiling tiling, Extent latent);

/// One image's latent and picture. Scratch buffers are numbered after them.
inline constexpr std::size_t latent_buffer = 0;
inline constexpr std::size_t picture_buffer = 1;

/// Fills the picture with zeros.
struct ClearPicture {
  std::size_t values = 0;
};

struct DecodeTile {
  std::size_t from = 0;
  std::size_t to = 0;
  Extent latent;
};

/// Moves a rectangle of every channel. Pixel (y, x) has the weight w = rows[y] * columns[x].
struct Blit {
  enum class Mode : std::uint8_t {
    copy,  ///< to = w from
    add,   ///< to += w from
    mix,   ///< to = (1 - w) to + w from
  };
  struct Corner {
    std::size_t buffer = 0;
    Extent plane;
    std::int64_t top = 0;
    std::int64_t left = 0;
  };

  Mode mode = Mode::copy;
  Corner from;
  Corner to;
  std::int64_t channels = 0;
  std::vector<float> rows;
  std::vector<float> columns;
};

struct TileSchedule {
  using Step = std::variant<ClearPicture, DecodeTile, Blit>;

  [[nodiscard]] std::size_t scratch_bytes() const;
  /// Points the scratch entries of `buffers` into one block of scratch_bytes().
  void place_scratch(float* block, std::span<float*> buffers) const;

  std::vector<Step> steps;
  std::vector<std::size_t> scratch_values;  ///< the size of each scratch buffer
  std::set<Extent> shapes;                  ///< of the latent tiles
  std::int64_t tiles = 0;
};

/// `tiling` must be effective. Uses only the graph's channel counts and scale.
TileSchedule schedule_tiles(const Graph& graph, Extent latent, const Tiling& tiling);

/// The latent extent of every tile, without the cost of a schedule.
std::vector<Extent> tile_extents(Extent latent, const Tiling& tiling);

}  // namespace vae
