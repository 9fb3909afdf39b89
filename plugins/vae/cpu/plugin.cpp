#include "vae/cpu/variants.hpp"
#include "vae/workload.hpp"

DECODEBENCH_PLUGIN("vae", DECODEBENCH_VERSION, vae::describe_workload(),
                   vae::cpu::describe_original(), vae::cpu::describe_optimized(),
                   vae::cpu::describe_reference())
