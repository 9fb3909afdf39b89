// An autoencoder that only diffusers can load.
#pragma once

#include "vae/workload/outline.hpp"

namespace vae {

/// Has $DECODEBENCH_PYTHON decode small latents with it, and keeps the shapes under `cache`. Our
/// loaders have given `refusal` for the file. If it is not in a diffusers folder, or diffusers
/// fails too, that is thrown as a tensorfile::Error.
Outline foreign_outline(const std::filesystem::path& file, const std::string& refusal,
                        const std::filesystem::path& cache);

}  // namespace vae
