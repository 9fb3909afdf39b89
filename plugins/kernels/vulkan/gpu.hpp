// A Vulkan stream with a cache of its compiled shaders and a count of the work that it has run.
#pragma once

#include <decodebench/vulkan.hpp>
#include <map>

#include "kernels/tensor.hpp"

namespace kernels::vulkan {

using decodebench::vulkan::Memory;
using decodebench::vulkan::Stream;
using decodebench::vulkan::Work;

inline constexpr dcb_parameter matrices_option{"matrices", DCB_TYPE_BOOL,
                                               "Uses cooperative matrices for fp16, bf16 and int8; "
                                               "auto avoids those known to be slow or wrong",
                                               "auto", "auto"};
inline constexpr dcb_parameter subgroup_option{
    "subgroup", DCB_TYPE_INTEGER, "The threads that hold a cooperative matrix", "auto", "auto", 4,
    128};

/// The work group size of every shader except the convolution.
inline constexpr std::int64_t group_threads = 256;

/// Casts a number for a shader. Every count fits, since no buffer exceeds 4 GiB.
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

/// The fragment shape for fragments.glsl. The default is the one without cooperative matrices.
struct Fragments {
  [[nodiscard]] bool are_matrices() const { return threads > 1; }
  /// Builds a kernel whose specialisation constants are those of fragments.glsl, then `constants`.
  [[nodiscard]] Kernel kernel(std::span<const std::uint32_t> code, std::int64_t workers,
                              std::initializer_list<std::uint32_t> constants) const;

  std::int64_t threads = 1;  ///< The threads that hold one fragment.
  std::int64_t rows = 4;
  std::int64_t columns = 4;
  std::int64_t depth = 4;
};

class Gpu {
 public:
  /// Reads `matrices_option` and `subgroup_option`, if the job has them.
  explicit Gpu(const decodebench::plugin::Job& job);

  /// Returns the device's matrix shape if the shaders can use it, and otherwise the default shape.
  [[nodiscard]] Fragments fragments(const dcb_vulkan_matrix& shape) const;

  /// Whether `matrices: auto` has left the GPU's cooperative matrices off.
  [[nodiscard]] bool avoids_matrices() const { return avoids_matrices_; }

  /// Intel's GPUs hold half as many accumulators a thread, and only in their smallest subgroups.
  [[nodiscard]] bool has_few_registers() const { return info.vendor == 0x8086; }

  /// Queues a dispatch. `work.bytes` counts each tensor once, and no weights.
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
  Work total_work;             ///< The sum over all launches.
  double reordered_bytes = 0;  ///< The part of `total_work.bytes` that only changes a layout.

 private:
  bool avoids_matrices_;
  bool uses_matrices_;
  std::uint32_t subgroup_;
  std::map<std::pair<const void*, std::vector<std::uint32_t>>, decodebench::vulkan::Shader>
      shaders_;
};

}  // namespace kernels::vulkan
