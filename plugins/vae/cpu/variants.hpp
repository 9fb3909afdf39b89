// The decoders for the `cpu` device.
#pragma once

#include "vae/request.hpp"

namespace vae::cpu {

dcb_variant describe_original();
dcb_variant describe_optimized();
dcb_variant describe_reference();

inline void require_fp32(const plugin::Job& job) {
  if (!job.options.is("dtype", "fp32")) {
    throw plugin::Unsupported("on the CPU, this decoder computes in fp32 only");
  }
}

}  // namespace vae::cpu
