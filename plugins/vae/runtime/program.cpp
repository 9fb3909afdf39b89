#include "vae/runtime/program.hpp"

#include <algorithm>

namespace vae {

Program::Program(std::vector<Step> steps, const std::vector<std::size_t>& buffer_bytes)
    : steps_(std::move(steps)), addresses_(buffer_bytes.size()), owned_(buffer_bytes.size()) {
  for (const std::size_t bytes : buffer_bytes) lifetimes_.push_back({bytes, steps_.size(), 0});
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    for (const std::size_t buffer : steps_[index].buffers) {
      lifetimes_[buffer].first = std::min(lifetimes_[buffer].first, index);
      lifetimes_[buffer].last = index;
    }
  }
  arena_ = plan_arena(lifetimes_);
}

std::size_t Program::count_steps(std::string_view kind) const {
  return static_cast<std::size_t>(std::ranges::count(steps_, kind, &Step::kind));
}

void Program::prepare() {
  for (const Step& step : steps_) {
    if (step.prepare) step.prepare();
  }
}

void Program::bind(const std::array<void*, first_internal>& external, void* arena) {
  std::ranges::copy(external, addresses_.begin());
  pooled_ = arena != nullptr;
  for (std::size_t buffer = first_internal; pooled_ && buffer < addresses_.size(); ++buffer) {
    addresses_[buffer] = static_cast<std::byte*>(arena) + arena_.offsets[buffer];
  }
}

void Program::run_steps(std::size_t first, std::size_t end, Spans& spans,
                        const Allocate& allocate) {
  for (std::size_t index = first; index < end; ++index) {
    const Step& step = steps_[index];
    spans.time(step.kind, step.layer, [&] {
      for (const std::size_t buffer : step.buffers) {
        if (pooled_ || buffer < first_internal || lifetimes_[buffer].first != index) continue;
        owned_[buffer] = allocate(lifetimes_[buffer].bytes);
        addresses_[buffer] = owned_[buffer].get();
      }
      step.run(addresses_);
      for (const std::size_t buffer : step.buffers) {
        if (lifetimes_[buffer].last == index) owned_[buffer].reset();
      }
    });
  }
}

}  // namespace vae
