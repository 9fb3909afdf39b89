// Describes a decode for any device, as a list of steps on numbered NCHW buffers. Tiling, batching,
// streaming and tile caching are all expressed this way.
#pragma once

#include <functional>
#include <map>
#include <variant>

#include "kernels/moves.hpp"
#include "vae/graph/graph.hpp"
#include "vae/schedule/arena.hpp"

namespace vae {

/// The caller supplies these two buffers. The schedule's own are numbered after them.
inline constexpr std::size_t latent_buffer = 0;
inline constexpr std::size_t picture_buffer = 1;
/// An empty buffer, which stands for an operand that a step does not use.
inline constexpr std::size_t no_buffer = 2;

/// A byte offset in one of the schedule's buffers.
struct Location {
  std::size_t buffer = no_buffer;
  std::size_t offset = 0;

  [[nodiscard]] Location plus(std::size_t bytes) const { return {buffer, offset + bytes}; }
};

/// The top left corner of a rectangle, in every channel of an image whose extent is `plane`.
struct RegionOrigin {
  Location image;
  Extent plane;
  std::int64_t top = 0;
  std::int64_t left = 0;

  [[nodiscard]] Location place(std::size_t element_bytes) const {
    return image.plus(static_cast<std::size_t>(top * plane.width + left) * element_bytes);
  }
};

/// Identifies a Program: the section that it runs, and the shape of its input.
struct ProgramKey {
  std::size_t section = 0;
  Extent extent;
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
  /// Runs a Blend, whose row weights and then column weights start at masks[weights_offset].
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
  /// Computes the statistics for a section's norm, from the whole of the norm's input.
  struct ComputeStatistics {
    std::size_t section = 0;
    Shape shape;
    Location from;
    Location to;
  };
  /// Looks the latent up in the tile cache. A hit copies the tile out, and skips the next `steps`
  /// steps. A miss runs them, and caches their result.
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
    bool on_host = false;  ///< In the host's memory, even if the device has its own.
  };
  struct Subgraph {
    Graph graph;
    /// Two buffers whose sizes the back end supplies: the programs' arena, and the result of
    /// ComputeStatistics.
    std::size_t workspace = 0;
    std::size_t statistics = 0;
  };

  Location add_buffer(Buffer buffer);
  /// Grows the buffer to hold at least `bytes` from `place` on, and returns `place`.
  Location reserve(Location place, std::size_t bytes);
  std::size_t add_section(Graph graph);
  void add_copy(const RegionOrigin& from, const RegionOrigin& to, Shape size,
                std::size_t element_bytes);

  /// Lists each distinct program, with the first step that runs it.
  [[nodiscard]] std::map<ProgramKey, const Run*> programs() const;
  [[nodiscard]] std::vector<Lifetime> lifetimes() const;

  std::vector<Step> steps;
  std::vector<Buffer> buffers = std::vector<Buffer>(no_buffer + 1);
  std::vector<Subgraph> sections;
  std::vector<float> masks;
  std::int64_t images = 1;  ///< The number of images that one run of the steps decodes.
  std::int64_t tiles = 0;   ///< The number of tiles in one image.
};

/// Adds the steps that decode `count` latents of one extent, which lie one after another.
using AddDecode =
    std::function<void(Location from, Extent extent, std::int64_t count, Location to)>;

}  // namespace vae
