// A clip, decoded a few latent frames at a time with the state that its convolutions carry along.
#pragma once

#include "kernels/dtype.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

/// For one NCTHW clip at a time. The first latent frame goes alone, since it skips layers, and the
/// rest `chunk` at a time. No buffer's size depends on `latent_frames`.
AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          std::int64_t latent_frames, std::int64_t chunk);

}  // namespace vae
