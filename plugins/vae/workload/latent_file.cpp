#include "vae/workload/latent_file.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <optional>

#include "vae/families/load.hpp"

namespace vae {
namespace {

namespace plugin = decodebench::plugin;
using plugin::Invalid;

std::optional<plugin::Tensor> tensor_named(const plugin::Tensors& file, std::string_view name) {
  for (std::size_t i = 0; i < file.size(); ++i) {
    if (file[i].name() == name) return file[i];
  }
  return std::nullopt;
}

plugin::Tensor latent_in(const plugin::Tensors& file) {
  std::size_t with_values = 0;
  for (std::size_t i = 1; i < file.size(); ++i) with_values += file[i].size() > 0 ? 1 : 0;
  if (with_values == 0) return file[0];
  for (const char* name : {"latent_tensor", "latent"}) {
    if (const auto tensor = tensor_named(file, name)) return *tensor;
  }
  std::vector<std::string_view> names;
  names.reserve(file.size());
  for (std::size_t i = 0; i < file.size(); ++i) names.push_back(file[i].name());
  throw Invalid("input", fmt::format("the input file holds {}; name the latent, as FILE:TENSOR",
                                     fmt::join(names, ", ")));
}

/// Chooses the scaling. The case's parameters override that of `model` or, if `model` is empty,
/// that of the weights.
LatentScaling scaling_for(const plugin::Arguments& parameters, const Graph& graph,
                          const std::string& model) {
  LatentScaling scaling = model.empty() ? graph.latent_scaling : latent_scaling_of(model);
  if (parameters.has("latent_scale")) scaling = {{1 / parameters.real("latent_scale")}, {0}};
  if (parameters.has("latent_shift")) scaling.offset = {parameters.real("latent_shift")};
  if (scaling.offset.empty()) scaling.offset = {0};
  return scaling;
}

/// Returns the gain and the offset that undo `scaling`.
LatentScaling inverse_of(const LatentScaling& scaling) {
  LatentScaling inverse;
  const std::size_t count = std::max(scaling.gain.size(), scaling.offset.size());
  for (std::size_t i = 0; i < count; ++i) {
    inverse.gain.push_back(1 / scaling.gain[i * scaling.gain.size() / count]);
    inverse.offset.push_back(-scaling.offset[i * scaling.offset.size() / count] * inverse.gain[i]);
  }
  return inverse;
}

}  // namespace

LatentFile::LatentFile(const plugin::Case& item, const Graph& graph)
    : tensor_(latent_in(item.file)), channels_(graph.latent_channels) {
  read_axes(item.parameters, graph);
  choose_conversion(item, graph);
}

void LatentFile::read_axes(const plugin::Arguments& parameters, const Graph& graph) {
  const std::size_t rank = graph.is_video ? 5 : 4;
  std::vector<std::int64_t> shape(tensor_.shape().begin(), tensor_.shape().end());
  if (parameters.has("latent_axes") &&
      (shape.size() != 4 || (parameters.is("latent_axes", "CTHW") && rank == 4))) {
    throw Invalid("latent_axes", fmt::format("'{}' has shape [{}], which {} cannot take as {}",
                                             tensor_.name(), fmt::join(shape, ", "), graph.family,
                                             parameters.text("latent_axes")));
  }
  if (shape.size() == 4 && graph.is_video) {
    const bool is_clip = parameters.has("latent_axes") ? parameters.is("latent_axes", "CTHW")
                                                       : shape[0] == channels_;
    if (!parameters.has("latent_axes") && shape[0] == channels_ && shape[1] == channels_) {
      remarks_.push_back(
          fmt::format("The latent of shape [{}] was read as one video, with the axes CTHW. "
                      "If it is {} pictures, set 'latent_axes: NCHW'.",
                      fmt::join(shape, ", "), shape[0]));
    }
    shape.insert(shape.begin() + (is_clip ? 0 : 2), 1);
  } else if (shape.size() == 3 && !graph.is_video) {
    shape.insert(shape.begin(), 1);
  } else if (shape.size() == 5 && shape[2] == 1 && !graph.is_video) {
    // diffusers gives Qwen-Image 2.1's latents an axis of one frame.
    shape.erase(shape.begin() + 2);
  }
  if (shape.size() != rank || tensor_.size() == 0 || tensor_.raw().dtype.code != DCB_DTYPE_FLOAT) {
    throw Invalid("input",
                  fmt::format("'{}' has shape [{}]; a latent for these weights is floating-point, "
                              "and batch x channels x {}height x width",
                              tensor_.name(), fmt::join(tensor_.shape(), ", "),
                              graph.is_video ? "frames x " : ""));
  }
  packed_ = graph.latent_scaling.packed && shape[1] == 4 * channels_;
  if (shape[1] != channels_ && !packed_) {
    throw Invalid("input",
                  fmt::format("the latent has {} channels, but these weights take {}; {}", shape[1],
                              channels_,
                              shape[1] == 4 * channels_ && channels_ == 32
                                  ? "a FLUX.2 latent needs weights that hold 'bn.running_mean'"
                                  : "use the VAE of the model that made it"));
  }
  const Extent cells{shape[rank - 2], shape[rank - 1]};
  shape_ = {shape[0], cells.times(packed_ ? 2 : 1), graph.is_video ? shape[2] : 1};
  const ClipLengths lengths = graph.clip_lengths();
  if (const std::int64_t extra = shape_.latent_frames - lengths.latent_frames;
      extra < 0 || extra % lengths.latent_step != 0) {
    throw Invalid("input", fmt::format("the latent has {} frames, but {} takes {}, {}, and so on",
                                       shape_.latent_frames, graph.family, lengths.latent_frames,
                                       lengths.latent_frames + lengths.latent_step));
  }
}

void LatentFile::choose_conversion(const plugin::Case& item, const Graph& graph) {
  const plugin::Arguments& parameters = item.parameters;
  const std::string wanted = graph.latent_scaling.takes_sampler_latent ? "sampler" : "vae";
  std::string space = wanted;
  if (parameters.has("latent_space")) {
    space = parameters.text("latent_space");
  } else if (packed_) {
    space = "sampler";
  } else if (tensor_named(item.file, "latent_tensor")) {
    // ComfyUI usually saves the autoencoder's latent. Files from before its version marker have
    // SD's scale applied to that latent.
    space = graph.latent_scaling.comfyui_saves_sampler_latent ? "sampler" : "vae";
    if (!tensor_named(item.file, "latent_format_version_0")) divisor_ = 0.18215F;
  }
  if (space == wanted) {
    for (const char* name : {"latent_scale", "latent_shift"}) {
      if (parameters.has(name))
        throw Invalid(name, fmt::format("{} has no effect, since the latent is taken to be in the "
                                        "decoder's own space; add 'latent_space: {}'",
                                        name, wanted == "vae" ? "sampler" : "vae"));
    }
    return;
  }
  // Once the case is resolved, `model` holds the family of the user's weights.
  if (parameters.has("latent_model")) {
    model_ = parameters.text("latent_model");
  } else if (graph.latent_scaling.gain.empty() &&
             (parameters.given("model") || !parameters.given("weights"))) {
    model_ = parameters.text("model");
  }
  const LatentScaling scaling = scaling_for(parameters, graph, model_);
  if (divisor_ != 1 && wanted == "sampler" && scaling.gain.empty() &&
      !parameters.has("latent_shift")) {
    // Nothing names another scale than SD's, so the old file holds the sampler's latent as it is.
    divisor_ = 1;
    return;
  }
  const auto fits = [&](const std::vector<double>& values) {
    return values.size() == 1 || std::ssize(values) == channels_ ||
           std::ssize(values) == 4 * channels_;
  };
  if (!fits(scaling.gain) || !fits(scaling.offset)) {
    throw Invalid(
        parameters.has("latent_space") ? "latent_space" : "input",
        fmt::format("the latent is in the {}'s space and {} takes the {}'s, but the weights do not "
                    "give the scale between them; give 'latent_scale' and 'latent_shift', or the "
                    "'model' that made it",
                    space, graph.family, wanted));
  }
  const LatentScaling conversion = wanted == "sampler" ? inverse_of(scaling) : scaling;
  gain_ = conversion.gain;
  offset_ = conversion.offset;
  remarks_.push_back(
      gain_.size() == 1 && offset_.size() == 1
          ? fmt::format("The latent is in the {}'s space, so it was multiplied by "
                        "{:.5g}, and {:.4g} was added.",
                        space, gain_.front(), offset_.front() + 0.0)
      : wanted == "sampler"
          ? "The latent is in the vae's space, so each channel's mean and deviation were taken out."
          : "The latent is in the sampler's space, so each channel got its "
            "deviation and mean back.");
}

std::string LatentFile::conversion_hash() const {
  if (gain_ == std::vector{1.0} && offset_ == std::vector{0.0}) return "";
  const std::string text = fmt::format("{} + {}", fmt::join(gain_, " "), fmt::join(offset_, " "));
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

void LatentFile::convert(std::span<float> latent) const {
  const std::span<const float> values = tensor_.values<const float>();
  const auto [height, width] = shape_.latent;
  for (std::int64_t i = 0; i < std::ssize(latent); ++i) {
    const std::int64_t x = i % width;
    const std::int64_t y = i / width % height;
    const std::int64_t plane = i / (width * height * shape_.latent_frames);
    // In a packed latent, channel 4c + 2y + x holds channel c at offset (y, x) of each block.
    const std::int64_t packed_plane = 4 * plane + 2 * (y % 2) + x % 2;
    const std::int64_t from =
        packed_ ? (packed_plane * (height / 2) + y / 2) * (width / 2) + x / 2 : i;
    const auto for_channel = [&](const std::vector<double>& all) {
      return all[(std::ssize(all) > channels_ ? packed_plane : plane) % std::ssize(all)];
    };
    latent[i] =
        static_cast<float>(values[from] / divisor_ * for_channel(gain_) + for_channel(offset_));
  }
}

}  // namespace vae
