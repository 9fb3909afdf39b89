#include "vae/schedule/tiling.hpp"

#include <algorithm>
#include <span>

namespace vae {
namespace {

/// A tile's position along one axis, in latent cells.
struct Interval {
  std::int64_t start = 0;
  std::int64_t length = 0;
};

/// A set of tiles that covers the picture once. ComfyUI's scheme averages three grids.
struct Grid {
  std::vector<Interval> rows;
  std::vector<Interval> columns;
};

std::vector<Interval> intervals(std::int64_t length, std::int64_t tile, const Tiling& tiling) {
  // Feathered tiles stop once the edge is covered; diffusers' step on to the very edge.
  const std::int64_t covered = length <= tile ? 1 : length - tiling.overlap;
  const std::int64_t end = tiling.scheme == Scheme::diffusers ? length : covered;
  std::vector<Interval> all;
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
    all.push_back({intervals(latent.height, each.height, tiling),
                   intervals(latent.width, each.width, tiling)});
  }
  return all;
}

std::vector<float> ones(std::int64_t length) {
  std::vector<float> weights(static_cast<std::size_t>(length), 1.0F);
  return weights;
}

/// Returns each interval's feathered weights, divided by the sum over all intervals at that pixel.
/// The tiles form a grid, so normalising each axis normalises the picture without a weight image.
std::vector<std::vector<float>> feather(const std::vector<Interval>& axis, std::int64_t overlap,
                                        std::int64_t scale, float share) {
  const std::int64_t ramp = overlap * scale;
  std::vector<float> sum(
      static_cast<std::size_t>((axis.back().start + axis.back().length) * scale));
  std::vector<std::vector<float>> all;
  for (const Interval span : axis) {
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

/// Returns the neighbouring tile's weights across a seam, which fall from 1.
std::vector<float> fade_out_weights(std::int64_t length) {
  std::vector<float> weights = ones(length);
  for (std::int64_t k = 0; k < length; ++k) {
    weights[k] -= static_cast<float>(k) / static_cast<float>(length);
  }
  return weights;
}

struct Tile {
  Interval row;
  Interval column;
  std::vector<float> row_weights = {};
  std::vector<float> column_weights = {};
  RegionOrigin decoded = {};

  [[nodiscard]] Extent extent() const { return {row.length, column.length}; }
};

class TileScheduler {
 public:
  TileScheduler(Schedule& schedule, Shape latent, Shape picture, const Tiling& tiling,
                std::int64_t together, const AddDecode& decode)
      : schedule_(schedule),
        latent_(latent),
        picture_(picture),
        tiling_(tiling),
        scale_(picture.extent.height / latent.extent.height),
        together_(together),
        decode_(decode),
        latent_tiles_(schedule.add_buffer({})) {}

  /// Schedules the `feather` and `comfyui` schemes, which add up weighted tiles.
  void feathered(const std::vector<Grid>& grids) {
    std::vector<Tile> tiles;
    for (const Grid& grid : grids) {
      const float share = 1.0F / static_cast<float>(grids.size());
      const auto rows = feather(grid.rows, tiling_.overlap, scale_, share);
      const auto columns = feather(grid.columns, tiling_.overlap, scale_, 1);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < columns.size(); ++j) {
          tiles.push_back({grid.rows[i], grid.columns[j], rows[i], columns[j]});
        }
      }
    }
    std::ranges::stable_sort(tiles, {}, &Tile::extent);
    schedule_.steps.emplace_back(
        Schedule::Clear{{picture_buffer}, picture_.size() * sizeof(float)});
    const Location decoded = schedule_.add_buffer({});
    for (std::span<Tile> rest = tiles; !rest.empty();) {
      const std::span<Tile> group = decode_group(rest, decoded);
      for (const Tile& tile : group) {
        blend_tile(tile.decoded, in_picture(tile), tile.row_weights, tile.column_weights, false);
      }
      rest = rest.subspan(group.size());
    }
  }

  /// Schedules diffusers' scheme. Each tile is blended with its already blended neighbours above
  /// and to the left, and then cropped. So only two rows of tiles must be kept.
  void cross_faded(const Grid& grid) {
    const std::array decoded{schedule_.add_buffer({}), schedule_.add_buffer({})};
    std::vector<Tile> above;
    for (std::size_t i = 0; i < grid.rows.size(); ++i) {
      std::vector<Tile> row;
      row.reserve(grid.columns.size());
      for (const Interval column : grid.columns) row.push_back({grid.rows[i], column});
      Location next = decoded.at(i % 2);
      for (std::span<Tile> rest = row; !rest.empty();) {
        const std::span<Tile> group = decode_group(rest, next);
        next = next.plus(group.size() * decoded_bytes(group.front()));
        rest = rest.subspan(group.size());
      }
      for (std::size_t j = 0; j < row.size(); ++j) {
        blend_seams(row[j], above.empty() ? nullptr : &above[j], j == 0 ? nullptr : &row[j - 1]);
      }
      above = std::move(row);
    }
  }

 private:
  [[nodiscard]] std::size_t decoded_bytes(const Tile& tile) const {
    return Shape{picture_.channels, tile.extent().times(scale_)}.size() * sizeof(float);
  }

  /// Decodes the first tile, and the equal ones after it that can go in the same batch. Returns the
  /// tiles that it took.
  std::span<Tile> decode_group(std::span<Tile> tiles, Location to) {
    const Shape shape{latent_.channels, tiles.front().extent()};
    const std::size_t bytes = shape.size() * sizeof(float);
    std::int64_t count = 0;
    for (Tile& tile : tiles) {
      if (count == together_ || tile.extent() != shape.extent) break;
      schedule_.add_copy(
          {{latent_buffer}, latent_.extent, tile.row.start, tile.column.start},
          {schedule_.reserve(latent_tiles_.plus(count * bytes), bytes), shape.extent}, shape,
          sizeof(float));
      const std::size_t size = decoded_bytes(tile);
      tile.decoded = {schedule_.reserve(to.plus(count * size), size), shape.extent.times(scale_)};
      ++count;
    }
    decode_(latent_tiles_, shape.extent, count, to);
    schedule_.tiles += count;
    return tiles.first(count);
  }

  void blend_seams(const Tile& tile, const Tile* above, const Tile* beside) {
    const std::int64_t seam = tiling_.overlap * scale_;
    const auto [height, width] = tile.decoded.plane;
    if (above != nullptr && seam > 0) {
      RegionOrigin edge = above->decoded;
      edge.top = edge.plane.height - std::min(seam, height);
      blend_tile(edge, tile.decoded, fade_out_weights(std::min(seam, height)), ones(width), true);
    }
    if (beside != nullptr && seam > 0) {
      RegionOrigin edge = beside->decoded;
      edge.left = edge.plane.width - std::min(seam, width);
      blend_tile(edge, tile.decoded, ones(height), fade_out_weights(std::min(seam, width)), true);
    }
    const std::int64_t cropped = (tiling_.tile - tiling_.overlap) * scale_;
    schedule_.add_copy(tile.decoded, in_picture(tile),
                       {picture_.channels, {std::min(cropped, height), std::min(cropped, width)}},
                       sizeof(float));
  }

  [[nodiscard]] RegionOrigin in_picture(const Tile& tile) const {
    return {{picture_buffer}, picture_.extent, tile.row.start * scale_, tile.column.start * scale_};
  }

  void blend_tile(const RegionOrigin& from, const RegionOrigin& to, const std::vector<float>& rows,
                  const std::vector<float>& columns, bool mixes) {
    std::vector<float>& masks = schedule_.masks;
    const Shape size{picture_.channels, {std::ssize(rows), std::ssize(columns)}};
    schedule_.steps.emplace_back(Schedule::BlendTile{from, to, size, masks.size(), mixes});
    masks.insert(masks.end(), rows.begin(), rows.end());
    masks.insert(masks.end(), columns.begin(), columns.end());
  }

  Schedule& schedule_;
  Shape latent_;
  Shape picture_;
  Tiling tiling_;
  std::int64_t scale_;
  std::int64_t together_;
  const AddDecode& decode_;
  Location latent_tiles_;
};

}  // namespace

Tiling effective_tiling(Tiling tiling, Extent latent) {
  const bool comfyui = tiling.scheme == Scheme::comfyui;
  const std::int64_t shortest_side = comfyui ? tiling.tile / 2 : tiling.tile;
  if (std::max(latent.height, latent.width) <= shortest_side) tiling.tile = 0;
  if (comfyui && tiling.tile > 0) tiling.overlap = std::min(tiling.overlap, tiling.tile / 4);
  return tiling;
}

void add_blended_tiles(Schedule& schedule, Shape latent, Shape picture, const Tiling& tiling,
                       std::int64_t together, const AddDecode& decode) {
  TileScheduler scheduler(schedule, latent, picture, tiling, together, decode);
  if (tiling.scheme == Scheme::diffusers) {
    scheduler.cross_faded(grids(latent.extent, tiling).front());
  } else {
    scheduler.feathered(grids(latent.extent, tiling));
  }
}

std::vector<Extent> tile_extents(Extent latent, const Tiling& tiling) {
  if (!tiling.blends()) return {latent};
  std::vector<Extent> extents;
  for (const Grid& grid : grids(latent, tiling)) {
    for (const Interval row : grid.rows) {
      for (const Interval column : grid.columns) extents.push_back({row.length, column.length});
    }
  }
  return extents;
}

}  // namespace vae
