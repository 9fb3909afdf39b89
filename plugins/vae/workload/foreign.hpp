// Finds the shapes of a foreign autoencoder, which is one that only diffusers can load.
#pragma once

#include "vae/workload/outline.hpp"

namespace vae {

/// Learns the shapes by decoding small latents under $DECODEBENCH_PYTHON, and caches them under
/// `cache`. `refusal` is our loaders' error for the file. It is thrown as a tensorfile::Error if
/// the file is not in a diffusers folder, or if diffusers fails too.
Outline foreign_outline(const std::filesystem::path& file, const std::string& refusal,
                        const std::filesystem::path& cache);

}  // namespace vae
