#include "vae/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace vae {
namespace {

/// Along one axis, in latent cells.
struct Span {
  std::int64_t start = 0;
  std::int64_t length = 0;
};

/// One pass over the picture.
struct Grid {
  std::vector<Span> rows;
  std::vector<Span> columns;
};

std::vector<Span> spans(std::int64_t length, std::int64_t tile, const Tiling& tiling) {
  // Feathered tiles stop once the edge is covered; diffusers' step on to the very edge.
  const std::int64_t covered = length <= tile ? 1 : length - tiling.overlap;
  const std::int64_t end = tiling.scheme == Scheme::diffusers ? length : covered;
  std::vector<Span> all;
  for (std::int64_t start = 0; start < end; start += tile - tiling.overlap) {
    all.push_back({start, std::min(tile, length - start)});
  }
  return all;
}

std::vector<Grid> grids(Extent latent, const Tiling& tiling) {
  const std::int64_t tile = tiling.tile;
  std::vector<Extent> tiles{{tile, tile}};
  if (tiling.scheme == Scheme::comfyui) {
    tiles.insert(tiles.end(), {{2 * tile, tile / 2}, {tile / 2, 2 * tile}});
  }
  std::vector<Grid> all;
  all.reserve(tiles.size());
  for (const Extent each : tiles) {
    all.push_back(
        {spans(latent.height, each.height, tiling), spans(latent.width, each.width, tiling)});
  }
  return all;
}

std::vector<float> ones(std::int64_t length) {
  std::vector<float> weights(static_cast<std::size_t>(length), 1.0F);
  return weights;
}

/// Each span's feathered weights, divided by the sum over all spans at that pixel. The tiles form a
/// grid, so normalising each axis normalises the picture, and no weight image is needed.
std::vector<std::vector<float>> feather(const std::vector<Span>& axis, std::int64_t overlap,
                                        std::int64_t scale, float share) {
  const std::int64_t ramp = overlap * scale;
  std::vector<float> sum(
      static_cast<std::size_t>((axis.back().start + axis.back().length) * scale));
  std::vector<std::vector<float>> all;
  for (const Span span : axis) {
    const std::int64_t length = span.length * scale;
    std::vector<float>& weights = all.emplace_back(ones(length));
    for (std::int64_t k = 0; ramp < length && k < ramp; ++k) {
      const float rising = static_cast<float>(k + 1) / static_cast<float>(ramp);
      weights[k] *= rising;
      weights[length - 1 - k] *= rising;
    }
    for (std::int64_t k = 0; k < length; ++k) sum[span.start * scale + k] += weights[k];
  }
  for (std::size_t i = 0; i < axis.size(); ++i) {
    for (std::size_t k = 0; k < all[i].size(); ++k)
      all[i][k] *= share / sum[axis[i].start * scale + k];
  }
  return all;
}

/// The neighbour's weight across a seam.
std::vector<float> falling(std::int64_t length) {
  std::vector<float> weights = ones(length);
  for (std::int64_t k = 0; k < length; ++k) {
    weights[k] -= static_cast<float>(k) / static_cast<float>(length);
  }
  return weights;
}

class Scheduler {
 public:
  Scheduler(const Graph& graph, Extent latent, const Tiling& tiling)
      : graph_(graph), latent_(latent), tiling_(tiling), scale_(graph.scale()) {}

  TileSchedule take() { return std::move(schedule_); }

  void decode(std::size_t from, std::size_t to, Extent extent) {
    schedule_.steps.emplace_back(DecodeTile{from, to, extent});
    schedule_.shapes.insert(extent);
    ++schedule_.tiles;
  }

  void feathered(const std::vector<Grid>& passes) {
    schedule_.steps.emplace_back(
        ClearPicture{Shape{graph_.output_channels(), latent_.times(scale_)}.size()});
    for (const Grid& grid : passes) {
      const float share = 1.0F / static_cast<float>(passes.size());
      const auto rows = feather(grid.rows, tiling_.overlap, scale_, share);
      const auto columns = feather(grid.columns, tiling_.overlap, scale_, 1);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < columns.size(); ++j) {
          const Blit::Corner tile = cut_and_decode(grid.rows[i], grid.columns[j], 0);
          blit(Blit::Mode::add, tile, in_picture(grid.rows[i], grid.columns[j]), rows[i],
               columns[j]);
        }
      }
    }
  }

  /// Each tile is blended with its blended neighbours above and to the left, then cropped. A ring
  /// of one row of tiles and one more is all that must be kept.
  void blended(const Grid& grid) {
    const std::size_t across = grid.columns.size();
    const std::int64_t seam = tiling_.overlap * scale_;
    const std::int64_t kept = (tiling_.tile - tiling_.overlap) * scale_;
    std::vector<Blit::Corner> tiles;
    for (const Span row : grid.rows) {
      for (const Span column : grid.columns) {
        const Blit::Corner tile = cut_and_decode(row, column, tiles.size() % (across + 1));
        const auto [height, width] = tile.plane;
        if (row.start > 0 && seam > 0) {
          Blit::Corner above = tiles[tiles.size() - across];
          above.top = above.plane.height - std::min(seam, height);
          blit(Blit::Mode::mix, above, tile, falling(std::min(seam, height)), ones(width));
        }
        if (column.start > 0 && seam > 0) {
          Blit::Corner beside = tiles.back();
          beside.left = beside.plane.width - std::min(seam, width);
          blit(Blit::Mode::mix, beside, tile, ones(height), falling(std::min(seam, width)));
        }
        blit(Blit::Mode::copy, tile, in_picture(row, column), ones(std::min(kept, height)),
             ones(std::min(kept, width)));
        tiles.push_back(tile);
      }
    }
  }

 private:
  std::size_t scratch(std::size_t index, Shape shape) {
    std::vector<std::size_t>& sizes = schedule_.scratch_values;
    sizes.resize(std::max(sizes.size(), index + 1));
    sizes[index] = std::max(sizes[index], shape.size());
    return picture_buffer + 1 + index;
  }

  Blit::Corner cut_and_decode(Span row, Span column, std::size_t slot) {
    const Extent extent{row.length, column.length};
    const std::size_t cut = scratch(0, {graph_.latent_channels, extent});
    const std::size_t tile = scratch(1 + slot, {graph_.output_channels(), extent.times(scale_)});
    schedule_.steps.emplace_back(Blit{Blit::Mode::copy,
                                      {latent_buffer, latent_, row.start, column.start},
                                      {cut, extent},
                                      graph_.latent_channels,
                                      ones(row.length),
                                      ones(column.length)});
    decode(cut, tile, extent);
    return {tile, extent.times(scale_)};
  }

  [[nodiscard]] Blit::Corner in_picture(Span row, Span column) const {
    return {picture_buffer, latent_.times(scale_), row.start * scale_, column.start * scale_};
  }

  void blit(Blit::Mode mode, const Blit::Corner& from, const Blit::Corner& to,
            std::vector<float> rows, std::vector<float> columns) {
    schedule_.steps.emplace_back(
        Blit{mode, from, to, graph_.output_channels(), std::move(rows), std::move(columns)});
  }

  const Graph& graph_;
  Extent latent_;
  Tiling tiling_;
  std::int64_t scale_;
  TileSchedule schedule_;
};

}  // namespace

std::size_t TileSchedule::scratch_bytes() const {
  return std::reduce(scratch_values.begin(), scratch_values.end()) * sizeof(float);
}

void TileSchedule::place_scratch(float* block, std::span<float*> buffers) const {
  for (std::size_t i = 0; i < scratch_values.size(); ++i) {
    buffers[picture_buffer + 1 + i] = block;
    block += scratch_values[i];
  }
}

Tiling effective_tiling(Tiling tiling, Extent latent) {
  const bool comfyui = tiling.scheme == Scheme::comfyui;
  const std::int64_t shortest_side = comfyui ? tiling.tile / 2 : tiling.tile;
  if (std::max(latent.height, latent.width) <= shortest_side) tiling.tile = 0;
  if (comfyui && tiling.tile > 0) tiling.overlap = std::min(tiling.overlap, tiling.tile / 4);
  return tiling;
}

TileSchedule schedule_tiles(const Graph& graph, Extent latent, const Tiling& tiling) {
  Scheduler scheduler(graph, latent, tiling);
  if (tiling.tile == 0) {
    scheduler.decode(latent_buffer, picture_buffer, latent);
  } else if (tiling.scheme == Scheme::diffusers) {
    scheduler.blended(grids(latent, tiling).front());
  } else {
    scheduler.feathered(grids(latent, tiling));
  }
  return scheduler.take();
}

std::vector<Extent> tile_extents(Extent latent, const Tiling& tiling) {
  if (tiling.tile == 0) return {latent};
  std::vector<Extent> extents;
  for (const Grid& grid : grids(latent, tiling)) {
    for (const Span row : grid.rows) {
      for (const Span column : grid.columns) extents.push_back({row.length, column.length});
    }
  }
  return extents;
}

}  // namespace vae
