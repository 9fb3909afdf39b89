// The user's latent: which tensor it is, its axes, and how it becomes what the decoder takes.
#pragma once

#include <decodebench/plugin.hpp>

#include "vae/schedule/approach.hpp"

namespace vae {

class LatentFile {
 public:
  /// Throws an Invalid if the file, the weights and the parameters leave its meaning open.
  LatentFile(const decodebench::plugin::Case& item, const Graph& graph);

  [[nodiscard]] JobShape shape() const { return shape_; }
  /// How it was read, where that was a choice.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }
  /// The `model` whose constants it took, if any.
  [[nodiscard]] const std::string& model() const { return model_; }
  /// A hash of its constants, if they are any but 1 and 0.
  [[nodiscard]] std::string conversion_hash() const;
  void convert(std::span<float> latent) const;

 private:
  void read_axes(const decodebench::plugin::Arguments& parameters, const Graph& graph);
  void choose_conversion(const decodebench::plugin::Case& item, const Graph& graph);

  decodebench::plugin::Tensor tensor_;
  std::int64_t channels_;  // the decoder's
  JobShape shape_;
  bool packed_ = false;
  float divisor_ = 1;
  /// Of the decoder's latent from the file's: one value, one for each channel, or one for each of
  /// the packed channels.
  std::vector<double> gain_{1};
  std::vector<double> offset_{0};
  std::string model_;
  std::vector<std::string> remarks_;
};

}  // namespace vae
