// Holds the convolutions' weights in the decoder's dtype, either plain or packed in the layouts
// that oneDNN asks for.
#pragma once

#include <map>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/onednn.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae::cpu {

using namespace kernels::cpu;

/// Names one convolution's weights: a layer's, or one of the four phases of a folded layer's.
struct Filter {
  ValueId layer = no_value;  ///< The layer's output.
  std::int64_t phase = 0;

  auto operator<=>(const Filter&) const = default;
};

/// Descriptors have the type that oneDNN computes in: fp32 for a dtype without native arithmetic.
class WeightStore {
 public:
  explicit WeightStore(Dtype dtype) : dtype_(dtype) {}

  void take(Layer& layer);

  /// Packs a filter in the store's dtype, and caches the result. The plain weights are freed, so
  /// that they are never held twice.
  const void* packed(Filter filter, const Desc& plain, const Desc& wanted);
  /// Packs a filter into `to`, in the descriptors' type, without caching it. `packed` must not have
  /// been called for that filter.
  void pack_into(Filter filter, const Desc& plain, const Desc& wanted, void* to) const;

  [[nodiscard]] const CacheCounters& counters() const { return counters_; }

 private:
  struct Entry {
    Desc desc;  // Empty while the weights are plain.
    std::shared_ptr<void> memory;
  };

  void repack(const Desc& desc, const void* from, const Desc& wanted, void* to) const;

  Dtype dtype_;
  std::map<Filter, std::vector<Entry>> entries_;
  CacheCounters counters_;
};

}  // namespace vae::cpu
