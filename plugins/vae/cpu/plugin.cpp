// The entry point of the library of CPU decoders.
#include "vae/cpu/variants.hpp"

DECODEBENCH_PLUGIN("vae_cpu", DECODEBENCH_VERSION, vae::cpu::describe_original(),
                   vae::cpu::describe_optimized(), vae::cpu::describe_reference(),
                   &vae::cpu::offer_layers)
