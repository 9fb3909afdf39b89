// conv2d on a GPU, through the implicit GEMM that the decoders use too.
#include "conv2d/problem.hpp"
#include "kernels/folding.hpp"
#include "kernels/hip/kernels.hpp"

namespace conv2d {
namespace {

using namespace kernels::hip;
using kernels::Dtype;

class Optimized {
 public:
  static constexpr std::array<dcb_parameter, 3> options{{
      dtype_option,
      {"algorithm", DCB_TYPE_TEXT, "There is only the direct one on a GPU", "auto", "auto|direct"},
      {"block", DCB_TYPE_TEXT, "The pixels and outputs of a block of threads", "auto",
       "auto|128x32|128x64|128x128|64x128|256x32|256x64|256x128"},
  }};
  static constexpr std::array<dcb_knob, 1> knobs{{{"block", block_names}}};

  explicit Optimized(const plugin::Job& job)
      : problem_(job.parameters),
        dtype_name_(dtype_of(job.parameters, job.options)),
        stream_(job.stream) {
    const Problem& p = problem_;
    const std::int64_t channels = kernels::padded_channels(p.channels / p.groups);
    product_ = {.dtype = kernels::dtype_named(dtype_name_),
                .extent = {p.down.length, p.across.length},
                .images = p.batch,
                .channels = channels,
                .source_stride = p.groups * channels,
                .outputs = p.filters / p.groups,
                .relu = p.relu,
                .fp32_result = true,
                .down = p.down.filter_axis(),
                .across = p.across.filter_axis(),
                .groups = p.groups,
                .block = kernels::BlockShape::named(job.options.text("block"))};
    if (p.upsample) {
      product_.set_kernel(2);
    } else {
      product_.out_extent = {p.result_length(p.down), p.result_length(p.across)};
    }
    // Folded filters hold sums of weights up to 508, which int8 and bf16 cannot hold exactly.
    if (p.upsample && (product_.dtype == Dtype::int8 || product_.dtype == Dtype::bf16)) {
      throw plugin::Unsupported("an upsample's folded filters are exact only in fp32 and fp16");
    }
    if (p.batch * parts() > 65535)
      throw plugin::Unsupported("images times groups must stay under 65536");
    const std::int32_t index = job.inputs[0].raw().device_id;
    gpu::use_device(index);
    const CardFeatures card = probe_card(index, stream_);
    if (is_patch(product_.block) && !patch_kernel_supports(product_, card)) {
      throw plugin::Unsupported(
          "blocks of 256 pixels need matrix instructions, a 16-bit type, a multiple of 8 filters, "
          "and a 1x1 or 3x3 filter that keeps the size");
    }
    product_.block = choose_block(product_, card);
  }

  void load() {
    const std::vector<float> weights =
        problem_.upsample ? kernels::folded_weights(problem_.weights()) : problem_.weights();
    unpacked_ = gpu::upload(weights.data(), weights.size() * sizeof(float));
    const std::vector<float> biases = problem_.biases();
    if (problem_.bias) biases_ = gpu::upload(biases.data(), biases.size() * sizeof(float));
  }

  void prepare() {
    const std::int64_t channels = problem_.channels / problem_.groups;
    const std::int64_t taps = std::int64_t{product_.down.taps} * product_.across.taps;
    Operand operand{nullptr,         Dtype::fp32, product_.outputs, channels, taps,
                    channels * taps, taps,        product_.block};
    const std::size_t part_bytes =
        packed_elements(operand, Packing::fragments) * size_of(product_.dtype);
    packed_ = gpu::allocate(parts() * part_bytes);
    for (std::int64_t part = 0; part < parts(); ++part) {
      operand.data =
          static_cast<float*>(unpacked_.get()) + part * operand.outputs * operand.output_stride;
      pack(operand, Packing::fragments, product_.dtype,
           kernels::advance_bytes(packed_.get(), part * part_bytes), stream_);
    }
    if (channels != product_.channels) {
      const std::size_t bytes = problem_.batch * product_.extent.area() * product_.source_stride *
                                size_of(product_.dtype);
      padded_input_ = gpu::allocate(bytes);
      gpu::fill_zeros(padded_input_.get(), bytes, stream_);
    }
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    product_.source = inputs[static_cast<std::size_t>(product_.dtype)].raw().data;
    if (padded_input_) {
      // The kernel loads 8 channels at a time, so each group is padded to a multiple of 8 channels.
      const std::size_t run = problem_.channels / problem_.groups * size_of(product_.dtype);
      const std::size_t runs = problem_.batch * product_.extent.area() * problem_.groups;
      copy({run, {runs, run, product_.channels * size_of(product_.dtype)}}, product_.source,
           padded_input_.get(), stream_);
      product_.source = padded_input_.get();
    }
    product_.packed = packed_.get();
    product_.bias = static_cast<float*>(biases_.get());
    product_.skip = problem_.residual ? inputs[residual_input].raw().data : nullptr;
    product_.result = outputs[0].raw().data;
    multiply(product_, stream_);
  }

  void report(plugin::Host host) const { host.precision(dtype_name_); }

 private:
  [[nodiscard]] std::int64_t parts() const { return problem_.upsample ? 4 : problem_.groups; }

  Problem problem_;
  std::string dtype_name_;
  gpu::Stream stream_;
  Product product_;
  gpu::Memory unpacked_;
  gpu::Memory biases_;
  gpu::Memory packed_;
  gpu::Memory padded_input_;
};

}  // namespace
}  // namespace conv2d

DECODEBENCH_PLUGIN(
    "conv2d_hip", DECODEBENCH_VERSION,
    variant<conv2d::Optimized>("conv2d", "optimized", "hip",
                               "An implicit product, on the matrix units where there are any"))
