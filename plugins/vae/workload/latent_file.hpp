// Interprets the user's latent file: which tensor is the latent, what its axes are, and how it is
// converted to what the decoder takes.
#pragma once

#include <decodebench/plugin.hpp>

#include "vae/schedule/approach.hpp"

namespace vae {

class LatentFile {
 public:
  /// Throws an Invalid if the file, the weights and the parameters leave its meaning open.
  LatentFile(const decodebench::plugin::Case& item, const Graph& graph);

  [[nodiscard]] JobShape shape() const { return shape_; }
  /// Returns notes for the user on the choices that were made in reading the file.
  [[nodiscard]] const std::vector<std::string>& remarks() const { return remarks_; }
  /// Returns the `model` whose scale and shift were used, or an empty string.
  [[nodiscard]] const std::string& model() const { return model_; }
  /// Hashes the gain and the offset. Returns an empty string if they are 1 and 0.
  [[nodiscard]] std::string conversion_hash() const;
  void convert(std::span<float> latent) const;

 private:
  void read_axes(const decodebench::plugin::Arguments& parameters, const Graph& graph);
  void choose_conversion(const decodebench::plugin::Case& item, const Graph& graph);

  decodebench::plugin::Tensor tensor_;
  std::int64_t channels_;  // The number of channels that the decoder takes.
  JobShape shape_;
  bool packed_ = false;
  float divisor_ = 1;
  /// The decoder's latent is the file's times `gain_`, plus `offset_`. Each has one value, one for
  /// each channel, or one for each packed channel.
  std::vector<double> gain_{1};
  std::vector<double> offset_{0};
  std::string model_;
  std::vector<std::string> remarks_;
};

}  // namespace vae
