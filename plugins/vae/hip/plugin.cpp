// The entry point of the library of HIP decoders.
#include <decodebench/plugin.hpp>

#include "vae/hip/variants.hpp"

DECODEBENCH_PLUGIN("vae_hip", DECODEBENCH_VERSION, vae::hip::describe_original(),
                   vae::hip::describe_optimized(), vae::hip::describe_reference())
