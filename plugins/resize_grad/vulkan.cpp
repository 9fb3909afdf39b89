// resize_grad on Vulkan. Every thread gathers one value, so there are no atomics.
#include <algorithm>
#include <array>
#include <optional>

#include "kernels/vulkan/gpu.hpp"
#include "resize_grad/cubic.hpp"

namespace resize_grad {
namespace {

using namespace kernels::vulkan;
using decodebench::vulkan::Shader;
using kernels::ceil_div;
using plugin::Tensors;

#include "axis.comp.h"
#include "gather.comp.h"

template <bool Integers>
class Gather {
 public:
  explicit Gather(const plugin::Job& job) : sizes_(job), stream_(job) {
    const auto reach = [](const Axis& axis) {
      return std::min(6.0 / axis.source, 1.0) * axis.resized;
    };
    if (reach(sizes_.down) * reach(sizes_.across) > 1e6) {
      throw plugin::Unsupported(
          "one thread would gather over a million values, which a driver may take for a hang");
    }
  }

  void plan() { sizes_.plan(); }
  void prepare() { shader_ = stream_.shader(gather_comp, {Integers}); }

  void run(Tensors inputs, Tensors outputs) const {
    const struct {
      const void *dy, *dx;
      std::uint32_t count;
      Axis down, across;
    } arguments{inputs[0].raw().data, outputs[0].raw().data, u32(outputs[0].size()), sizes_.down,
                sizes_.across};
    // Each value of dy is read by up to 7x7 threads, and each of them computes its taps.
    stream_.dispatch(shader_, ceil_div(arguments.count, group_threads), arguments,
                     {2000.0 * static_cast<double>(inputs[0].size() + outputs[0].size())});
  }

 private:
  Sizes sizes_;
  Stream stream_;
  Shader shader_;
};

class Separable {
 public:
  explicit Separable(const plugin::Job& job) : sizes_(job), stream_(job) {}

  void plan() {
    rows_.taps.emplace(sizes_.down);
    columns_.taps.emplace(sizes_.across);
  }

  void prepare() {
    shader_ = stream_.shader(axis_comp);
    for (AxisPlan* axis : {&rows_, &columns_}) {
      axis->on_gpu = {stream_.upload(axis->taps->weights), stream_.upload(axis->taps->first),
                      stream_.upload(axis->taps->count)};
    }
    intermediate_ = stream_.allocate(sizes_.planes * sizes_.down.source * sizes_.across.resized *
                                     sizeof(float));
  }

  void run(Tensors inputs, Tensors outputs) const {
    run_axis(rows_, sizes_.down, sizes_.planes, sizes_.across.resized, inputs[0].raw().data,
             intermediate_.get());
    run_axis(columns_, sizes_.across, sizes_.planes * sizes_.down.source, 1, intermediate_.get(),
             outputs[0].raw().data);
  }

 private:
  struct AxisPlan {
    std::optional<Taps> taps;
    std::array<Memory, 3> on_gpu;
  };

  void run_axis(const AxisPlan& axis_plan, const Axis& axis, std::int64_t lines, std::int64_t step,
                const void* from, void* to) const {
    const auto& [weights, firsts, counts] = axis_plan.on_gpu;
    const struct {
      const void *from, *to, *weights, *firsts, *counts;
      std::uint32_t count, source, resized, step, max_count;
    } arguments{from,
                to,
                weights.get(),
                firsts.get(),
                counts.get(),
                u32(lines * axis.source * step),
                u32(axis.source),
                u32(axis.resized),
                u32(step),
                u32(axis_plan.taps->max_count)};
    stream_.dispatch(shader_, ceil_div(arguments.count, group_threads), arguments,
                     memory_traffic(sizeof(float) * arguments.count * (1 + arguments.max_count)));
  }

  Sizes sizes_;
  Stream stream_;
  Shader shader_;
  AxisPlan rows_;
  AxisPlan columns_;
  Memory intermediate_;
};

}  // namespace
}  // namespace resize_grad

using namespace resize_grad;

DECODEBENCH_PLUGIN("resize_grad_vulkan", DECODEBENCH_VERSION,
                   variant<Gather<false>>("resize_grad", "float_indexing", "vulkan", float_help),
                   variant<Gather<true>>("resize_grad", "int_indexing", "vulkan", int_help),
                   variant<Separable>("resize_grad", "separable", "vulkan", separable_help))
