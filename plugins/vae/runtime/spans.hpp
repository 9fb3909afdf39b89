// Time by layer kind, kept without allocating.
#pragma once

#include <array>
#include <chrono>
#include <decodebench/plugin.hpp>
#include <functional>
#include <string_view>

namespace vae {

class Spans {
 public:
  /// `wait` is for a device that works in the background.
  explicit Spans(bool enabled = true, std::function<void()> wait = {})
      : enabled_(enabled), wait_(std::move(wait)) {}

  /// `name` must be a literal.
  template <class Work>
  void time(const char* name, const Work& work) {
    if (!enabled_) {
      work();
      return;
    }
    const auto start = std::chrono::steady_clock::now();
    work();
    if (wait_) wait_();
    total(name) += std::chrono::steady_clock::now() - start;
  }

  /// Notes the time since the last report, as if the work had been done `times` over.
  void report(const decodebench::plugin::Host& host, double times = 1) {
    for (std::size_t i = 0; i < count_; ++i)
      host.span(spans_.at(i).first, times * spans_.at(i).second);
    count_ = 0;
  }

 private:
  std::chrono::duration<double>& total(const char* name) {
    for (std::size_t i = 0; i < count_; ++i) {
      if (std::string_view(spans_.at(i).first) == name) return spans_.at(i).second;
    }
    return (spans_.at(count_++) = {name, {}}).second;
  }

  bool enabled_;
  std::function<void()> wait_;
  std::array<std::pair<const char*, std::chrono::duration<double>>, 16> spans_{};
  std::size_t count_ = 0;
};

}  // namespace vae
