#include "core/worker/memory_meter.hpp"

#include <malloc.h>

#include <algorithm>

namespace decodebench::worker {

MemoryMeter::MemoryMeter(Device& device) : device_(device), harness_(allocated()) {}

std::int64_t MemoryMeter::allocated() {
  const dcb_memory now = device_.memory().value_or(dcb_memory{});
  return static_cast<std::int64_t>(now.used - now.mapped);
}

void MemoryMeter::mark_harness() { harness_ = allocated() - harness_; }

void MemoryMeter::mark_loaded() {
  // What loading freed would otherwise pass for weights, and hide as much working memory.
  ::malloc_trim(0);
  loaded_ = allocated();
}

void MemoryMeter::read(protocol::Usage& usage) {
  const std::optional<dcb_memory> now = device_.memory();
  if (!now) return;
  peak_ = std::max(peak_, static_cast<std::int64_t>(now->peak));
  usage.peak_bytes = std::max<std::int64_t>(peak_ - harness_, 0);
  if (window_open_) {
    const auto allocated_peak = static_cast<std::int64_t>(now->peak - now->mapped);
    usage.working_bytes = std::max<std::int64_t>(allocated_peak - loaded_, 0);
  }
  window_open_ = device_.reset_peak();
}

}  // namespace decodebench::worker
