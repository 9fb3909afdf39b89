// conv2d on Vulkan, through the implicit GEMM that the decoders use too.
#include "conv2d/problem.hpp"
#include "kernels/folding.hpp"
#include "kernels/vulkan/product.hpp"

namespace conv2d {
namespace {

using namespace kernels::vulkan;

Convolution convolution_of(const Problem& p, const std::string& dtype, const std::string& block) {
  Convolution what{.dtype = kernels::dtype_named(dtype),
                   .channels = p.channels / p.groups,
                   .outputs = p.filters / p.groups,
                   .groups = p.groups,
                   .down = p.down.filter_axis(),
                   .across = p.across.filter_axis(),
                   .tile = kernels::BlockShape::named(block)};
  if (p.upsample) what.set_kernel(2);
  return what;
}

class Optimized {
 public:
  static constexpr std::array<dcb_parameter, 5> options{{
      dtype_option,
      {"algorithm", DCB_TYPE_TEXT, "There is only the direct one on a GPU", "auto", "auto|direct"},
      {"block", DCB_TYPE_TEXT, "The pixels and outputs of a work group", "auto",
       "auto|64x32|128x32|256x32|64x64|128x64|256x64|64x128|128x128|256x128"},
      matrices_option,
      subgroup_option,
  }};
  static constexpr std::array<dcb_knob, 1> knobs{{{"block", block_names}}};

  explicit Optimized(const plugin::Job& job)
      : problem_(job.parameters),
        dtype_name_(dtype_of(job.parameters, job.options)),
        gpu_(job),
        product_(gpu_, convolution_of(problem_, dtype_name_, job.options.text("block"))) {}

  void load() {
    const Problem& p = problem_;
    filters_ = product_.pack(gpu_, p.upsample ? kernels::folded_weights(p.weights()) : p.weights(),
                             p.filters / p.groups, p.channels / p.groups);
    biases_ = gpu_.stream.upload(p.biases());
  }

  void prepare() { gpu_.shader_for(product_.kernel()); }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    const Problem& p = problem_;
    const kernels::Extent extent{p.down.length, p.across.length};
    const kernels::Extent result{p.result_length(p.down), p.result_length(p.across)};
    product_.run(
        gpu_,
        {.source = inputs[static_cast<std::size_t>(kernels::dtype_named(dtype_name_))].raw().data,
         .extent = extent,
         .out_extent = p.upsample ? extent : result,
         .images = p.batch,
         .filters = filters_.get(),
         .result = outputs[0].raw().data,
         .bias = biases_.get(),
         .skip = p.residual ? inputs[residual_input].raw().data : nullptr,
         .relu = p.relu});
  }

  void report(plugin::Host host) const {
    host.precision(dtype_name_);
    host.counter("matrices", product_.uses_matrices());
  }

 private:
  Problem problem_;
  std::string dtype_name_;
  Gpu gpu_;
  ProductKernel product_;
  Memory filters_;
  Memory biases_;
};

}  // namespace
}  // namespace conv2d

DECODEBENCH_PLUGIN(
    "conv2d_vulkan", DECODEBENCH_VERSION,
    variant<conv2d::Optimized>("conv2d", "optimized", "vulkan",
                               "An implicit product, on cooperative matrices where there are any"))
