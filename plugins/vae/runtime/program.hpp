// A Program is a graph compiled for one shape: a list of steps on numbered buffers, whose lifetimes
// are known. The buffers may be on any device.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "vae/runtime/spans.hpp"
#include "vae/schedule/arena.hpp"

namespace vae {

class Program {
 public:
  using Addresses = std::span<void* const>;
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;
  struct Step {
    const char* kind;                  ///< The kind under which it is timed.
    std::vector<std::size_t> buffers;  ///< The buffers that it reads or writes.
    std::function<void(Addresses)> run;
    std::function<void()> prepare = {};
    std::string_view layer = {};  ///< The layer under which it is timed.
  };

  /// The caller supplies these buffers. The program's internal buffers are numbered after them.
  static constexpr std::size_t input = 0;
  static constexpr std::size_t second_input = 1;
  static constexpr std::size_t output = 2;
  /// The state holds a video's earlier frames, or a norm's statistics.
  static constexpr std::size_t state = 3;
  static constexpr std::size_t first_internal = 4;

  Program(std::vector<Step> steps, const std::vector<std::size_t>& buffer_bytes);

  [[nodiscard]] std::size_t arena_bytes() const { return arena_.bytes; }
  [[nodiscard]] std::size_t buffer_count() const { return lifetimes_.size() - first_internal; }
  [[nodiscard]] std::size_t step_count() const { return steps_.size(); }
  [[nodiscard]] std::string_view layer_of(std::size_t step) const { return steps_[step].layer; }
  /// Returns the number of steps up to and including the last that reads an input.
  [[nodiscard]] std::size_t leading_steps() const {
    return std::max(lifetimes_[input].last, lifetimes_[second_input].last) + 1;
  }
  [[nodiscard]] std::size_t count_steps(std::string_view kind) const;

  /// Does the expensive set-up, such as generating code and packing weights.
  void prepare();

  /// Sets the buffers' addresses. If `arena` is null, each internal buffer is allocated for its
  /// first step and freed after its last.
  void bind(const std::array<void*, first_internal>& external, void* arena);
  void run_steps(std::size_t first, std::size_t end, Spans& spans, const Allocate& allocate);

 private:
  std::vector<Step> steps_;
  std::vector<Lifetime> lifetimes_;
  ArenaPlan arena_;
  bool pooled_ = false;
  std::vector<void*> addresses_;
  std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace vae
