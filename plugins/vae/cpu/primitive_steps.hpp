// oneDNN's primitives as steps of a Program.
#pragma once

#include "vae/cpu/weight_cache.hpp"
#include "vae/program.hpp"

namespace vae::cpu {

Program::Step reorder_step(std::size_t from, const Desc& from_desc, std::size_t to,
                           const Desc& to_desc);

struct ConvBuffers {
  std::size_t source;
  std::size_t result;
  std::size_t scratchpad;
};

/// The filter's layer must outlive the step.
Program::Step conv_step(const ConvSpec& spec,
                        const dnnl::convolution_forward::primitive_desc& described,
                        WeightCache& cache, Filter filter, ConvBuffers buffers);

}  // namespace vae::cpu
