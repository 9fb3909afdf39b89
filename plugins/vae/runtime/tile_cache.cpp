#include "vae/runtime/tile_cache.hpp"

#include <xxhash.h>

#include <algorithm>

namespace vae {

std::size_t TileCache::slot_count(std::size_t budget, std::size_t tile_bytes) {
  constexpr std::size_t max_slots = 16384;  // Slots are searched one by one.
  return std::min(budget / tile_bytes, max_slots);
}

TileCache::TileCache(Backend& backend, std::size_t slots, std::size_t tile_bytes)
    : backend_(backend),
      tile_bytes_(tile_bytes),
      tiles_(backend.allocate(slots * tile_bytes, false)),
      entries_(slots) {}

TileCache::Slot TileCache::find(const void* latent, Shape shape) {
  latent_.resize(shape.size());
  const std::size_t bytes = latent_.size() * sizeof(float);
  backend_.download(latent_.data(), latent, bytes);
  // The same values in another shape are another tile.
  const XXH128_hash_t sum = XXH3_128bits_withSeed(latent_.data(), bytes, shape.extent.width);
  const std::pair<std::uint64_t, std::uint64_t> hash{sum.high64, sum.low64};
  auto entry = std::ranges::find_if(
      entries_, [&](const Entry& held) { return held.last_use > 0 && held.hash == hash; });
  const bool found = entry != entries_.end();
  if (!found) entry = std::ranges::min_element(entries_, {}, &Entry::last_use);
  *entry = {hash, ++uses_};
  return {advance_bytes(tiles_.get(), (entry - entries_.begin()) * tile_bytes_), found};
}

}  // namespace vae
