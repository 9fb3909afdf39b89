#include "kernels/vulkan/gpu.hpp"

#include <algorithm>
#include <bit>

#include "kernels/vulkan/exact_floats.hpp"

namespace kernels::vulkan {

Kernel Fragments::kernel(std::span<const std::uint32_t> code, std::int64_t workers,
                         std::initializer_list<std::uint32_t> constants) const {
  Kernel made{code,
              {word(workers * threads), word(threads), word(rows), word(columns), word(depth)},
              are_matrices() ? word(threads) : 0};
  made.constants.insert(made.constants.end(), constants);
  return made;
}

Gpu::Gpu(const decodebench::plugin::Job& job)
    : stream(job),
      facts(stream.gpu()),
      uses_matrices_(!job.options.has("matrices") || job.options.flag("matrices")),
      subgroup_(
          std::clamp(has_few_registers() ? 0U : 32U, facts.least_subgroup, facts.most_subgroup)) {
  if (!job.options.has("subgroup") || job.options.is("subgroup", "auto")) return;
  subgroup_ = word(job.options.integer("subgroup"));
  if (!std::has_single_bit(subgroup_) || subgroup_ < facts.least_subgroup ||
      subgroup_ > facts.most_subgroup) {
    throw decodebench::plugin::Unsupported("this GPU has no subgroups of " +
                                           std::to_string(subgroup_));
  }
}

Fragments Gpu::fragments(const dcb_vulkan_matrix& shape) const {
  const auto suits = [](std::uint32_t side) { return side == 8 || side == 16; };
  const bool usable = uses_matrices_ && suits(shape.rows) && suits(shape.columns) &&
                      (suits(shape.depth) || shape.depth == 32);
  return usable ? Fragments{subgroup_, shape.rows, shape.columns, shape.depth} : Fragments{};
}

const decodebench::vulkan::Shader& Gpu::shader_for(const Kernel& kernel) {
  decodebench::vulkan::Shader& shader = shaders_[{kernel.code.data(), kernel.constants}];
  if (!shader)
    shader =
        stream.shader(with_exact_floats(kernel.code, facts), kernel.constants, kernel.subgroup);
  return shader;
}

}  // namespace kernels::vulkan
