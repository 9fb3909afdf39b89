#include "kernels/vulkan/gpu.hpp"

#include <algorithm>
#include <bit>

#include "kernels/vulkan/exact_floats.hpp"

namespace kernels::vulkan {
namespace {

bool is_auto(const decodebench::plugin::Job& job, const char* option) {
  return !job.options.has(option) || job.options.is(option, "auto");
}

}  // namespace

Kernel Fragments::kernel(std::span<const std::uint32_t> code, std::int64_t workers,
                         std::initializer_list<std::uint32_t> constants) const {
  Kernel result{code,
                {u32(workers * threads), u32(threads), u32(rows), u32(columns), u32(depth)},
                are_matrices() ? u32(threads) : 0};
  result.constants.insert(result.constants.end(), constants);
  return result;
}

Gpu::Gpu(const decodebench::plugin::Job& job)
    : stream(job),
      info(stream.gpu()),
      avoids_matrices_(is_auto(job, "matrices") && info.poor_matrices != 0),
      uses_matrices_(is_auto(job, "matrices") ? !avoids_matrices_ : job.options.flag("matrices")),
      subgroup_(
          std::clamp(has_few_registers() ? 0U : 32U, info.least_subgroup, info.most_subgroup)) {
  if (is_auto(job, "subgroup")) return;
  subgroup_ = u32(job.options.integer("subgroup"));
  if (!std::has_single_bit(subgroup_) || subgroup_ < info.least_subgroup ||
      subgroup_ > info.most_subgroup) {
    throw decodebench::plugin::Unsupported("this GPU has no subgroups of " +
                                           std::to_string(subgroup_));
  }
}

Fragments Gpu::fragments(const dcb_vulkan_matrix& shape) const {
  const auto is_supported = [](std::uint32_t side) { return side == 8 || side == 16; };
  const bool usable = uses_matrices_ && is_supported(shape.rows) && is_supported(shape.columns) &&
                      (is_supported(shape.depth) || shape.depth == 32);
  return usable ? Fragments{subgroup_, shape.rows, shape.columns, shape.depth} : Fragments{};
}

const decodebench::vulkan::Shader& Gpu::shader_for(const Kernel& kernel) {
  decodebench::vulkan::Shader& shader = shaders_[{kernel.code.data(), kernel.constants}];
  if (!shader)
    shader =
        stream.shader(with_strict_floats(kernel.code, info), kernel.constants, kernel.subgroup);
  return shader;
}

}  // namespace kernels::vulkan
