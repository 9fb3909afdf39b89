// Defines the vae_decode workload: its parameters, their validation, and its inputs.
#pragma once

#include <decodebench/plugin.h>

namespace vae {

dcb_workload describe_workload();

}  // namespace vae
