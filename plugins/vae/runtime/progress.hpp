// Reports a call's progress to a host that asks for it, and cancels the call if the host says so.
#pragma once

#include <decodebench/embedding.h>

#include <chrono>
#include <decodebench/plugin.hpp>

namespace vae {

class Progress {
 public:
  Progress() = default;
  explicit Progress(const decodebench::plugin::Host& host)
      : host_(host), table_(host.extension<dcb_progress>(DCB_PROGRESS)) {}

  [[nodiscard]] bool is_wanted() const { return table_ != nullptr; }

  void begin(std::size_t steps) {
    steps_ = steps;
    done_ = 0;
    last_report_ = Clock::now();
  }

  void step(std::size_t count = 1) {
    constexpr std::size_t parts = 16;
    const bool ends_part = parts * (done_ + count) / steps_ > parts * done_ / steps_;
    done_ += count;
    if (!is_wanted() || (!ends_part && Clock::now() - last_report_ < std::chrono::milliseconds(50)))
      return;
    last_report_ = Clock::now();
    if (table_->advance(host_.raw(), static_cast<double>(done_) / static_cast<double>(steps_)) == 0)
      throw std::runtime_error("the decode was stopped");
  }

 private:
  using Clock = std::chrono::steady_clock;

  decodebench::plugin::Host host_{nullptr};
  const dcb_progress* table_ = nullptr;
  std::size_t steps_ = 1;
  std::size_t done_ = 0;
  Clock::time_point last_report_;
};

}  // namespace vae
