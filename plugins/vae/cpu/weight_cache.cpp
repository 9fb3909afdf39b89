#include "vae/cpu/weight_cache.hpp"

namespace vae::cpu {

const float* WeightCache::packed(Filter filter, const Desc& plain, const Desc& wanted) {
  std::vector<Entry>& layouts = entries_[filter];
  for (const Entry& entry : layouts) {
    if (entry.desc != wanted) continue;
    ++counters_.hits;
    return entry.memory.get();
  }
  ++counters_.misses;
  Memory memory = allocate(wanted.get_size());
  if (layouts.empty()) {
    const Layer& layer = *filter.layer;
    const std::size_t offset = filter.phase * plain.get_size() / sizeof(float);
    reorder(plain, layer.weight.data() + offset, wanted, memory.get());
    if (!layer.folded || filter.phase == 3) on_packed_(layer);
  } else {
    reorder(layouts.front().desc, layouts.front().memory.get(), wanted, memory.get());
  }
  layouts.push_back({wanted, std::move(memory)});
  return layouts.back().memory.get();
}

}  // namespace vae::cpu
