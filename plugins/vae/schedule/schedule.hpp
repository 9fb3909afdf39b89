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

struct Place {
  std::size_t buffer = no_buffer;
  std::size_t offset = 0;

  [[nodiscard]] Place plus(std::size_t bytes) const { return {buffer, offset + bytes}; }
};

/// The corner of a rectangle in every channel of an image.
struct Corner {
  Place image;
  Extent plane;
  std::int64_t top = 0;
  std::int64_t left = 0;

  [[nodiscard]] Place place(std::size_t element_bytes) const {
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
    Place place;
    std::size_t bytes = 0;
  };
  struct Copy {
    Place from;
    Place to;
    StridedCopy what;
  };
  /// A Blend, whose weights for rows and then for columns start at `mask`.
  struct Fade {
    Corner from;
    Corner to;
    Shape size;
    std::size_t mask = 0;
    bool mixes = false;
  };
  struct Run {
    ProgramKey key;
    Place from;
    Place to;
    Place second = {};
    Place state = {};
  };
  /// The statistics for a section's norm, from the whole of its input.
  struct Measure {
    std::size_t section = 0;
    Shape shape;
    Place from;
    Place to;
  };
  /// If the cache has this latent's tile, it gives that and the next `steps` are left out.
  /// Otherwise it keeps what they make.
  struct Remember {
    Place latent;
    Shape shape;
    Place tile;
    std::size_t tile_bytes = 0;
    std::size_t steps = 0;
  };
  using Step = std::variant<Clear, Copy, Fade, Run, Measure, Remember>;

  struct Buffer {
    std::size_t bytes = 0;
    bool on_host = false;  ///< though the device has memory of its own
  };
  struct Part {
    Graph graph;
    /// Buffers whose sizes the device gives: for its programs' arena, and for Measure.
    std::size_t workspace = 0;
    std::size_t statistics = 0;
  };

  Place add_buffer(Buffer buffer);
  /// Makes its buffer reach at least `bytes` beyond it.
  Place reserve(Place place, std::size_t bytes);
  std::size_t add_section(Graph graph);
  void add_copy(const Corner& from, const Corner& to, Shape size, std::size_t element_bytes);

  /// Each once, with the first step that runs it.
  [[nodiscard]] std::map<ProgramKey, const Run*> programs() const;
  /// By buffer.
  [[nodiscard]] std::vector<Lifetime> lifetimes() const;

  std::vector<Step> steps;
  std::vector<Buffer> buffers = std::vector<Buffer>(no_buffer + 1);
  std::vector<Part> sections;
  std::vector<float> masks;
  std::int64_t images = 1;  ///< of the batch, that one walk through the steps decodes
  std::int64_t tiles = 0;   ///< of one image
};

/// Adds the steps that decode `count` latents of one extent, which lie one after another.
using AddDecode = std::function<void(Place from, Extent extent, std::int64_t count, Place to)>;

}  // namespace vae
