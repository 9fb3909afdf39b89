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
using plugin::Tensors;

#include "axis.comp.h"
#include "gather.comp.h"

template <bool Integers>
class Gather {
 public:
  explicit Gather(const plugin::Job& job) : s_(job), stream_(job) {
    const auto reach = [](const Axis& axis) {
      return std::min(6.0 / axis.source, 1.0) * axis.resized;
    };
    if (reach(s_.down) * reach(s_.across) > 1e6) {
      throw plugin::Unsupported(
          "one thread would gather over a million values, which a driver may take for a hang");
    }
  }

  void plan() { s_.plan(); }
  void prepare() { shader_ = stream_.shader(gather_comp, {Integers}); }

  void run(Tensors inputs, Tensors outputs) const {
    const struct {
      const void *dy, *dx;
      std::uint32_t count;
      Axis down, across;
    } arguments{inputs[0].raw().data, outputs[0].raw().data, word(outputs[0].size()), s_.down,
                s_.across};
    // Each value of dy is looked at by up to 7x7 group_threads, which each work out its taps.
    stream_.dispatch(shader_, divided_up(arguments.count, group_threads), arguments,
                     {2000.0 * static_cast<double>(inputs[0].size() + outputs[0].size())});
  }

 private:
  Sizes s_;
  Stream stream_;
  Shader shader_;
};

class Separable {
 public:
  explicit Separable(const plugin::Job& job) : s_(job), stream_(job) {}

  void plan() {
    rows_.taps.emplace(s_.down);
    columns_.taps.emplace(s_.across);
  }

  void prepare() {
    shader_ = stream_.shader(axis_comp);
    for (Planned* axis : {&rows_, &columns_}) {
      axis->on_gpu = {stream_.upload(axis->taps->weights), stream_.upload(axis->taps->first),
                      stream_.upload(axis->taps->count)};
    }
    halfway_ = stream_.allocate(s_.planes * s_.down.source * s_.across.resized * sizeof(float));
  }

  void run(Tensors inputs, Tensors outputs) const {
    along(rows_, s_.down, s_.planes, s_.across.resized, inputs[0].raw().data, halfway_.get());
    along(columns_, s_.across, s_.planes * s_.down.source, 1, halfway_.get(),
          outputs[0].raw().data);
  }

 private:
  struct Planned {
    std::optional<Taps> taps;
    std::array<Memory, 3> on_gpu;
  };

  void along(const Planned& planned, const Axis& axis, std::int64_t lines, std::int64_t step,
             const void* from, void* to) const {
    const auto& [weights, firsts, counts] = planned.on_gpu;
    const struct {
      const void *from, *to, *weights, *firsts, *counts;
      std::uint32_t count, source, resized, step, longest;
    } arguments{from,
                to,
                weights.get(),
                firsts.get(),
                counts.get(),
                word(lines * axis.source * step),
                word(axis.source),
                word(axis.resized),
                word(step),
                word(planned.taps->longest)};
    stream_.dispatch(shader_, divided_up(arguments.count, group_threads), arguments,
                     moving(sizeof(float) * arguments.count * (1 + arguments.longest)));
  }

  Sizes s_;
  Stream stream_;
  Shader shader_;
  Planned rows_;
  Planned columns_;
  Memory halfway_;
};

}  // namespace
}  // namespace resize_grad

using namespace resize_grad;

DECODEBENCH_PLUGIN("resize_grad_vulkan", DECODEBENCH_VERSION,
                   variant<Gather<false>>("resize_grad", "float_indexing", "vulkan", float_help),
                   variant<Gather<true>>("resize_grad", "int_indexing", "vulkan", int_help),
                   variant<Separable>("resize_grad", "separable", "vulkan", separable_help))
