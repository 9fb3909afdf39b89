// A decode, above any device: a list of steps on numbered NCHW buffers. Tiling, batching, streaming
// and caching all come down to this.
#pragma once

#include <functional>
#include <map>
#include <variant>

#include "kernels/moves.hpp"
#include "vae/graph/graph.hpp"
#include "vae/schedule/arena.hpp"

namespace vae {

/// The caller's. The schedule's own buffers are numbered after them.
inline constexpr std::size_t latent_buffer = 0;
inline constexpr std::size_t picture_buffer = 1;
/// Of no bytes, for what a step does not use.
inline constexpr std::size_t no_buffer = 2;

struct Location {
  std::size_t buffer = no_buffer;
  std::size_t offset = 0;

  [[nodiscard]] Location plus(std::size_t bytes) const { return {buffer, offset + bytes}; }
};

/// The corner of a rectangle in every channel of an image.
struct RegionOrigin {
  Location image;
  Extent plane;
  std::int64_t top = 0;
  std::int64_t left = 0;

  [[nodiscard]] Location place(std::size_t element_bytes) const {
    return image.plus(static_cast<std::size_t>(top * plane.width + left) * element_bytes);
  }
};

/// What one Program computes.
struct ProgramKey {
  std::size_t section = 0;
  Extent extent;  ///< of its sources
  std::int64_t images = 1;

  auto operator<=>(const ProgramKey&) const = default;
};

struct Schedule {
  struct Clear {
    Location place;
    std::size_t bytes = 0;
  };
  struct Copy {
    Location from;
    Location to;
    StridedCopy spec;
  };
  /// A Blend, whose weights for rows and then for columns start at `mask`.
  struct BlendTile {
    RegionOrigin from;
    RegionOrigin to;
    Shape size;
    std::size_t weights_offset = 0;
    bool mixes = false;
  };
  struct Run {
    ProgramKey key;
    Location from;
    Location to;
    Location second = {};
    Location state = {};
  };
  /// The statistics for a section's norm, from the whole of its input.
  struct ComputeStatistics {
    std::size_t section = 0;
    Shape shape;
    Location from;
    Location to;
  };
  /// If the cache has this latent's tile, it gives that and the next `steps` are left out.
  /// Otherwise it keeps what they make.
  struct CachedTile {
    Location latent;
    Shape shape;
    Location tile;
    std::size_t tile_bytes = 0;
    std::size_t steps = 0;
  };
  using Step = std::variant<Clear, Copy, BlendTile, Run, ComputeStatistics, CachedTile>;

  struct Buffer {
    std::size_t bytes = 0;
    bool on_host = false;  ///< though the device has memory of its own
  };
  struct Subgraph {
    Graph graph;
    /// Buffers whose sizes the device gives: for its programs' arena, and for Measure.
    std::size_t workspace = 0;
    std::size_t statistics = 0;
  };

  Location add_buffer(Buffer buffer);
  /// Makes its buffer reach at least `bytes` beyond it.
  Location reserve(Location place, std::size_t bytes);
  std::size_t add_section(Graph graph);
  void add_copy(const RegionOrigin& from, const RegionOrigin& to, Shape size,
                std::size_t element_bytes);

  /// Each once, with the first step that runs it.
  [[nodiscard]] std::map<ProgramKey, const Run*> programs() const;
  /// By buffer.
  [[nodiscard]] std::vector<Lifetime> lifetimes() const;

  std::vector<Step> steps;
  std::vector<Buffer> buffers = std::vector<Buffer>(no_buffer + 1);
  std::vector<Subgraph> sections;
  std::vector<float> masks;
  std::int64_t images = 1;  ///< of the batch, that one walk through the steps decodes
  std::int64_t tiles = 0;   ///< of one image
};

/// Adds the steps that decode `count` latents of one extent, which lie one after another.
using AddDecode =
    std::function<void(Location from, Extent extent, std::int64_t count, Location to)>;

}  // namespace vae
