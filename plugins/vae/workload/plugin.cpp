// The entry point of the workload's library. It is separate from the decoders, so that it loads
// where a device's libraries are missing.
#include <decodebench/plugin.hpp>

#include "vae/workload/workload.hpp"

DECODEBENCH_PLUGIN("vae", DECODEBENCH_VERSION, vae::describe_workload())
