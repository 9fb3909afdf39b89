// The reference for conv2d, which computes the exact answer in integers.
#pragma once

#include "conv2d/problem.hpp"

namespace conv2d {

class Reference {
 public:
  explicit Reference(const plugin::Job& job) : problem_(job.parameters) {}

  void load();
  void run(plugin::Tensors inputs, plugin::Tensors outputs) const;

 private:
  /// Copies the input values under one group's filters at output (y, x), as [tap][channel].
  void gather(const std::int8_t* image, std::int64_t y, std::int64_t x, std::int64_t group,
              std::int16_t* patch) const;

  Problem problem_;
  std::vector<std::int16_t> weights_;  ///< [filter][tap][channel]
  std::vector<float> biases_;
};

}  // namespace conv2d
