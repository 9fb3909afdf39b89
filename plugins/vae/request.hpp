// A vae_decode job as every decoder sees it, and the choice of its tiling.
#pragma once

#include <decodebench/plugin.hpp>
#include <functional>
#include <optional>

#include "vae/tiling.hpp"

namespace vae {

namespace plugin = decodebench::plugin;

/// What a decoder that does not adapt takes for `tile_size: auto`, in output pixels.
inline constexpr std::int64_t fixed_auto_tile = 512;

/// The case's tiling in latent cells, with `auto` read as fixed_auto_tile.
Tiling asked_tiling(const plugin::Arguments& parameters, std::int64_t scale);

class Request {
 public:
  explicit Request(const plugin::Job& job);

  /// Throws if the file no longer fits the job's tensors.
  [[nodiscard]] Graph load() const;

  [[nodiscard]] std::int64_t batch() const { return batch_; }
  [[nodiscard]] Extent latent() const { return latent_.extent; }
  /// Of one image.
  [[nodiscard]] std::size_t latent_values() const { return latent_.size(); }
  [[nodiscard]] std::size_t picture_values() const { return picture_.size(); }

  [[nodiscard]] Tiling fixed_tiling() const;
  /// For `auto`: untiled if that fits the budget, or else the largest tile that does. `need` gives
  /// a tiling's working memory. Throws OutOfMemory, with the least need, if nothing fits.
  [[nodiscard]] Tiling adaptive_tiling(const std::function<std::size_t(const Tiling&)>& need) const;

  /// Tells the host what was really used, and the reader where that is not what they asked for.
  void report_tiling(const plugin::Host& host, const Tiling& used, bool adapted) const;

 private:
  [[nodiscard]] std::int64_t scale() const {
    return picture_.extent.height / latent_.extent.height;
  }
  [[nodiscard]] bool is_auto() const { return job_.parameters.is("tile_size", "auto"); }
  [[nodiscard]] std::size_t budget() const;

  plugin::Job job_;
  std::int64_t batch_;
  Shape latent_;
  Shape picture_;
};

}  // namespace vae
