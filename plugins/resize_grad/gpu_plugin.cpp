// Registers the variants of gpu.hip as a plugin.
#include "resize_grad/cubic.hpp"

using resize_grad::gpu_variants;

DECODEBENCH_PLUGIN("resize_grad_hip", DECODEBENCH_VERSION, gpu_variants()[0], gpu_variants()[1],
                   gpu_variants()[2])
