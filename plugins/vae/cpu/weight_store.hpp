// The convolutions' weights in a decoder's type, plain and in the layouts that oneDNN asks for.
#pragma once

#include <map>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/onednn.hpp"
#include "vae/runtime/optimisations.hpp"

namespace vae::cpu {

using namespace kernels::cpu;

/// One convolution's weights: a layer's, or one of the four parts of a folded layer's.
struct Filter {
  ValueId layer = no_value;  ///< its output
  std::int64_t phase = 0;

  auto operator<=>(const Filter&) const = default;
};

/// Descriptors are of the type that oneDNN computes in: fp32, for a type without arithmetic.
class WeightStore {
 public:
  explicit WeightStore(Dtype dtype) : dtype_(dtype) {}

  void take(Layer& layer);

  /// Kept, in the store's type. The plain weights go, so that they are never held twice.
  const void* packed(Filter filter, const Desc& plain, const Desc& wanted);
  /// Not kept, and in the descriptors' type. `packed` must not have been called for it.
  void pack_into(Filter filter, const Desc& plain, const Desc& wanted, void* to) const;

  [[nodiscard]] const CacheCounters& counters() const { return counters_; }

 private:
  struct Entry {
    Desc desc;  // empty while it is plain
    std::shared_ptr<void> memory;
  };

  void repack(const Desc& desc, const void* from, const Desc& wanted, void* to) const;

  Dtype dtype_;
  std::map<Filter, std::vector<Entry>> entries_;
  CacheCounters counters_;
};

}  // namespace vae::cpu
