// Reads a vae_decode job's shapes, weights, tiling and memory budget, for every decoder.
#pragma once

#include <decodebench/plugin.hpp>
#include <optional>

#include "vae/schedule/approach.hpp"

namespace vae {

namespace plugin = decodebench::plugin;

/// The tile size in output pixels that `tile_size: auto` means to a decoder that does not adapt.
inline constexpr std::int64_t fixed_auto_tile = 512;

/// Returns the case's tiling in latent cells, with `auto` read as fixed_auto_tile.
Tiling requested_tiling(const plugin::Arguments& parameters, std::int64_t scale);

class Request {
 public:
  /// Throws plugin::Unsupported for an autoencoder that only diffusers can load.
  explicit Request(const plugin::Job& job);

  /// Loads the decoder, and applies `padding` and `clamp`. Throws if the file no longer fits the
  /// job's tensors.
  [[nodiscard]] Graph load() const;

  [[nodiscard]] JobShape shape() const { return {batch_, latent_.extent, latent_.images}; }
  /// The shapes of one image or clip. A clip's `images` are its frames, although in memory they lie
  /// within each channel.
  [[nodiscard]] Shape latent() const { return latent_; }
  [[nodiscard]] Shape picture() const { return picture_; }
  [[nodiscard]] std::int64_t scale() const {
    return picture_.extent.height / latent_.extent.height;
  }

  [[nodiscard]] Tiling requested_tiling() const {
    return vae::requested_tiling(job_.parameters, scale());
  }
  /// Returns the tiling for a decoder that neither adapts nor has exact tiling. Such a decoder runs
  /// a request for exact tiling untiled.
  [[nodiscard]] Tiling fixed_tiling() const;
  [[nodiscard]] bool is_auto() const { return job_.parameters.is("tile_size", "auto"); }
  [[nodiscard]] bool names_tiling() const { return job_.parameters.given("tiling"); }
  [[nodiscard]] bool has_budget() const { return job_.parameters.has("memory_budget"); }
  [[nodiscard]] std::size_t budget() const;

  /// Tells the host which tiling was really used.
  void report_tiling(const plugin::Host& host, const Tiling& used) const;

 private:
  plugin::Job job_;
  std::int64_t batch_;
  Shape latent_;
  Shape picture_;
};

}  // namespace vae
