// A stream, with the shaders that have been compiled for it and a tally of their work.
#pragma once

#include <decodebench/vulkan.hpp>
#include <map>

#include "kernels/tensor.hpp"

namespace kernels::vulkan {

using decodebench::vulkan::Memory;
using decodebench::vulkan::Stream;
using decodebench::vulkan::Work;

inline constexpr dcb_parameter matrices_option{
    "matrices", DCB_TYPE_BOOL,
    "Uses cooperative matrices for fp16 and int8, where the GPU has them", "true"};
inline constexpr dcb_parameter subgroup_option{
    "subgroup", DCB_TYPE_INTEGER, "The threads that hold a cooperative matrix", "auto", "auto", 4,
    128};

/// Of every shader but the product.
inline constexpr std::int64_t group_threads = 256;

/// A number as a shader takes it. Every count fits, since no buffer passes 4 GiB.
template <class Number>
constexpr std::uint32_t u32(Number number) {
  return static_cast<std::uint32_t>(number);
}

inline Work memory_traffic(std::size_t bytes) { return {.bytes = static_cast<double>(bytes)}; }

struct Kernel {
  std::span<const std::uint32_t> code;
  std::vector<std::uint32_t> constants = {};
  std::uint32_t subgroup = 0;
};

/// What kernels/vulkan/fragments.glsl works with. The default is the plain path's.
struct Fragments {
  [[nodiscard]] bool are_matrices() const { return threads > 1; }
  /// The shader's constants follow those that fragments.glsl has.
  [[nodiscard]] Kernel kernel(std::span<const std::uint32_t> code, std::int64_t workers,
                              std::initializer_list<std::uint32_t> constants) const;

  std::int64_t threads = 1;  ///< that hold one
  std::int64_t rows = 4;
  std::int64_t columns = 4;
  std::int64_t depth = 4;
};

class Gpu {
 public:
  /// It reads the two options above, where the job has them.
  explicit Gpu(const decodebench::plugin::Job& job);

  /// The device's own where our shaders can use them, and otherwise the plain path's.
  [[nodiscard]] Fragments fragments(const dcb_vulkan_matrix& shape) const;

  /// Intel's hold half as many sums for a thread, and that only in their smallest subgroups.
  [[nodiscard]] bool has_few_registers() const { return info.vendor == 0x8086; }

  /// `work.bytes` counts each tensor once, and no weights.
  template <class Arguments>
  void launch(const Kernel& kernel, std::int64_t groups, const Arguments& arguments, Work work) {
    stream.dispatch(shader_for(kernel), groups, arguments, work);
    total_work.flop += work.flop;
    total_work.matrix_flop += work.matrix_flop;
    total_work.bytes += work.bytes;
  }
  const decodebench::vulkan::Shader& shader_for(const Kernel& kernel);

  const Stream stream;
  const dcb_vulkan_gpu& info;
  Work total_work;             ///< of all launches
  double reordered_bytes = 0;  ///< the part of it that only changes a layout

 private:
  bool uses_matrices_;
  std::uint32_t subgroup_;
  std::map<std::pair<const void*, std::vector<std::uint32_t>>, decodebench::vulkan::Shader>
      shaders_;
};

}  // namespace kernels::vulkan
