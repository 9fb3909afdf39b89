// Schedules tiles that are decoded separately and then blended. The reference decoder has an
// independent copy of these schemes, against which this one is checked.
#pragma once

#include <array>
#include <string_view>

#include "vae/schedule/schedule.hpp"

namespace vae {

enum class Scheme : std::uint8_t { feather, comfyui, diffusers, exact };
inline constexpr std::array<std::string_view, 4> scheme_names{"feather", "comfyui", "diffusers",
                                                              "exact"};

/// A tiling, with its sizes in latent cells. A `tile` of 0 means untiled.
struct Tiling {
  Scheme scheme = Scheme::feather;
  std::int64_t tile = 0;
  std::int64_t overlap = 0;

  [[nodiscard]] bool blends() const { return tile > 0 && scheme != Scheme::exact; }
};

/// Adapts `tiling` to a latent. The result is untiled if one tile would hold the latent, and the
/// `comfyui` scheme has its overlap capped as ComfyUI caps it.
Tiling effective_tiling(Tiling tiling, Extent latent);

/// Returns the latent extent of every tile that is decoded separately.
std::vector<Extent> tile_extents(Extent latent, const Tiling& tiling);

/// Adds the steps that decode one image from latent_buffer to picture_buffer, with up to `together`
/// equal tiles at once. `tiling` must come from effective_tiling, and must blend. A clip's frames
/// count as channels.
void add_blended_tiles(Schedule& schedule, Shape latent, Shape picture, const Tiling& tiling,
                       std::int64_t together, const AddDecode& decode);

}  // namespace vae
