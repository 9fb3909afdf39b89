// Convolution weights in the layouts that oneDNN asks for. Tile shapes mostly agree on those.
#pragma once

#include <functional>
#include <map>

#include "vae/cpu/memory.hpp"
#include "vae/cpu/onednn.hpp"
#include "vae/optimisations.hpp"

namespace vae::cpu {

/// One convolution's weights: a layer's, or one of the four parts of a folded layer's.
struct Filter {
  const Layer* layer = nullptr;
  std::int64_t phase = 0;

  auto operator<=>(const Filter&) const = default;
};

class WeightCache {
 public:
  /// `on_packed` hears when a layer's own weights will not be read again before `clear`.
  explicit WeightCache(std::function<void(const Layer&)> on_packed)
      : on_packed_(std::move(on_packed)) {}

  /// `plain` describes the filter as OIHW. The result lasts until `clear`.
  const float* packed(Filter filter, const Desc& plain, const Desc& wanted);

  void clear() { entries_.clear(); }
  [[nodiscard]] const CacheCounters& counters() const { return counters_; }

 private:
  struct Entry {
    Desc desc;
    Memory memory;
  };

  std::function<void(const Layer&)> on_packed_;
  std::map<Filter, std::vector<Entry>> entries_;
  CacheCounters counters_;
};

}  // namespace vae::cpu
