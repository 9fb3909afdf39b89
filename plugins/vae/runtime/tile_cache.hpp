// A least-recently-used cache of decoded tiles, keyed by the hash of their latents. It lives in one
// fixed allocation of the device's memory.
#pragma once

#include "vae/runtime/backend.hpp"

namespace vae {

class TileCache {
 public:
  struct Slot {
    void* data = nullptr;
    bool is_hit = false;  ///< On a miss, the caller must fill the slot.
  };

  /// Returns how many slots fit in `budget` bytes. Every slot has room for the largest tile.
  static std::size_t slot_count(std::size_t budget, std::size_t tile_bytes);
  TileCache(Backend& backend, std::size_t slots, std::size_t tile_bytes);

  /// Finds the latent's slot, or evicts an entry to make one. `latent` is fp32, on the device.
  Slot find(const void* latent, Shape shape);

 private:
  struct Entry {
    std::pair<std::uint64_t, std::uint64_t> hash;
    std::uint64_t last_use = 0;  // 0 while the slot is empty.
  };

  Backend& backend_;
  std::size_t tile_bytes_;
  Allocation tiles_;
  std::vector<Entry> entries_;
  std::vector<float> latent_;
  std::uint64_t uses_ = 0;
};

}  // namespace vae
