#include "core/worker/memory_meter.hpp"

#include <malloc.h>

#include <algorithm>

namespace decodebench::worker {

MemoryMeter::MemoryMeter(Device& device) : device_(device), harness_bytes_(allocated_bytes()) {}

std::int64_t MemoryMeter::allocated_bytes() {
  const dcb_memory now = device_.memory().value_or(dcb_memory{});
  return static_cast<std::int64_t>(now.used - now.mapped);
}

void MemoryMeter::mark_harness() { harness_bytes_ = allocated_bytes() - harness_bytes_; }

void MemoryMeter::mark_loaded() {
  // Trim the heap, or what `load` freed would count as weights and hide working memory.
  ::malloc_trim(0);
  loaded_bytes_ = allocated_bytes();
}

void MemoryMeter::read(protocol::Usage& usage) {
  const std::optional<dcb_memory> now = device_.memory();
  if (!now) return;
  peak_bytes_ = std::max(peak_bytes_, static_cast<std::int64_t>(now->peak));
  usage.peak_bytes = std::max<std::int64_t>(peak_bytes_ - harness_bytes_, 0);
  if (peak_was_reset_) {
    const auto allocated_peak = static_cast<std::int64_t>(now->peak - now->mapped);
    usage.working_bytes = std::max<std::int64_t>(allocated_peak - loaded_bytes_, 0);
  }
  peak_was_reset_ = device_.reset_peak();
}

}  // namespace decodebench::worker
