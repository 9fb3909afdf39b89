#include "vae/cpu/weight_store.hpp"

#include <utility>

#include "kernels/cpu/kernels.hpp"

namespace vae::cpu {

void WeightStore::take(Layer& layer) {
  const auto plain_values = std::make_shared<std::vector<float>>(std::exchange(layer.weight, {}));
  const std::int64_t phases = layer.folded ? 4 : 1;
  const std::size_t count = plain_values->size() / phases;
  for (std::int64_t phase = 0; phase < phases; ++phase) {
    std::shared_ptr<void> memory(plain_values, plain_values->data() + phase * count);
    if (dtype_ != Dtype::fp32) {
      memory = allocate(count * size_of(dtype_));
      convert(plain_values->data() + phase * count, Dtype::fp32, count, memory.get(), dtype_);
    }
    entries_[{layer.output, phase}] = {{Desc(), memory}};
  }
}

void WeightStore::repack(const Desc& desc, const void* from, const Desc& wanted, void* to) const {
  if (has_native_arithmetic(dtype_)) return reorder(desc, from, wanted, to);
  const Memory wide = allocate(desc.get_size());
  convert(from, dtype_, desc.get_size() / sizeof(float), wide.get(), Dtype::fp32);
  reorder(desc, wide.get(), wanted, to);
}

void WeightStore::pack_into(Filter filter, const Desc& plain, const Desc& wanted, void* to) const {
  repack(plain, entries_.at(filter).front().memory.get(), wanted, to);
}

const void* WeightStore::packed(Filter filter, const Desc& plain, const Desc& wanted) {
  std::vector<Entry>& layouts = entries_.at(filter);
  for (const Entry& entry : layouts) {
    if (entry.desc != wanted) continue;
    ++counters_.hits;
    return entry.memory.get();
  }
  ++counters_.misses;
  const bool first = layouts.front().desc == Desc();
  std::shared_ptr<void> memory = allocate(wanted.get_size());
  repack(first ? plain : layouts.front().desc, layouts.front().memory.get(), wanted, memory.get());
  if (!has_native_arithmetic(dtype_)) {
    const auto wide = std::exchange(memory, allocate(wanted.get_size() / 2));
    convert(wide.get(), Dtype::fp32, wanted.get_size() / sizeof(float), memory.get(), dtype_);
  }
  if (first) layouts.clear();
  layouts.push_back({wanted, memory});
  return memory.get();
}

}  // namespace vae::cpu
