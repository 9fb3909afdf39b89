// A graph compiled for one tile shape: steps on numbered buffers, whose lifetimes are known.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "vae/cpu/weight_cache.hpp"
#include "vae/model/arena.hpp"
#include "vae/spans.hpp"

namespace vae::cpu {

class Program {
 public:
  using Addresses = std::span<float* const>;
  struct Step {
    const char* kind;                  ///< for spans
    std::vector<std::size_t> buffers;  ///< that it reads or writes
    std::function<void(Addresses)> run;
    std::function<void(WeightCache&)> prepare = {};
  };

  /// The caller's memory. Buffers of the program's own follow.
  static constexpr std::size_t input = 0;
  static constexpr std::size_t output = 1;

  Program(std::vector<Step> steps, const std::vector<std::size_t>& buffer_bytes);

  [[nodiscard]] std::size_t arena_bytes() const { return arena_.bytes; }
  [[nodiscard]] std::size_t buffer_count() const { return lifetimes_.size() - 2; }
  [[nodiscard]] std::size_t count_steps(std::string_view kind) const;

  /// The dear part: generates code and packs weights.
  void prepare(WeightCache& weights);

  /// Without an arena, each buffer is allocated for its first step and freed after its last.
  void run(const float* latent, float* picture, float* arena, Spans& spans);

 private:
  std::vector<Step> steps_;
  std::vector<Lifetime> lifetimes_;
  ArenaPlan arena_;
  std::vector<float*> addresses_;
  std::vector<Memory> owned_;
};

/// Cheap enough to call just to learn the memory needed. `graph` must outlive the program. With
/// `keep_layout`, tensors stay as oneDNN's convolutions leave them; without, all return to NCHW.
Program compile(const Graph& graph, Extent latent, bool keep_layout);

}  // namespace vae::cpu
