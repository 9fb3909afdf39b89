// Accumulates time by layer and by kind of layer. It allocates only when it first meets a name.
#pragma once

#include <chrono>
#include <decodebench/plugin.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vae {

class Spans {
 public:
  /// `wait` is called before the clock stops, for a device that works asynchronously.
  explicit Spans(bool enabled = true, std::function<void()> wait = {})
      : enabled_(enabled), wait_(std::move(wait)) {}

  template <class Work>
  void time(std::string_view kind, std::string_view layer, const Work& work) {
    if (!enabled_) {
      work();
      return;
    }
    const auto start = std::chrono::steady_clock::now();
    work();
    if (wait_) wait_();
    const Seconds taken = std::chrono::steady_clock::now() - start;
    kinds_.of(kind) += taken;
    layers_.of(layer) += taken;
  }
  /// Times work that belongs to no layer.
  template <class Work>
  void time(std::string_view kind, const Work& work) {
    time(kind, kind, work);
  }

  /// Reports and resets the totals, multiplied by `times`.
  void report(const decodebench::plugin::Host& host, double times = 1) {
    for (auto& [name, time] : kinds_.all) host.span(name.c_str(), times * std::exchange(time, {}));
    for (auto& [name, time] : layers_.all)
      host.layer(name.c_str(), times * std::exchange(time, {}));
  }

 private:
  using Seconds = std::chrono::duration<double>;

  struct Totals {
    std::vector<std::pair<std::string, Seconds>> all;
    std::size_t last = 0;

    /// Finds or adds a total. The search starts at the last one found, since layers come in order.
    Seconds& of(std::string_view name) {
      for (std::size_t tries = 0; tries < all.size(); ++tries, last = (last + 1) % all.size()) {
        if (all[last].first == name) return all[last].second;
      }
      last = all.size();
      return all.emplace_back(name, Seconds{}).second;
    }
  };

  bool enabled_;
  std::function<void()> wait_;
  Totals kinds_;
  Totals layers_;
};

}  // namespace vae
