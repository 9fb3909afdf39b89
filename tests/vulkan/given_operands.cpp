// A variant of conv2d that runs one bf16 kernel on the tensors of a file, so that tests can choose
// every value. The file has "pixels" in NHWC. With "filters", the kernel is the 3x3 convolution,
// which applies "norm" and SiLU first if there is one. Without them, it is attention.
// Infinities and NaN become FLT_MAX in the output, which `exec` would otherwise refuse to save.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/vulkan/product.hpp"
#include "tensorfile/safetensors.hpp"

namespace {

namespace plugin = decodebench::plugin;
using namespace kernels;
using namespace kernels::vulkan;

class GivenOperands {
 public:
  static constexpr std::array<dcb_parameter, 1> options{
      {{"file", DCB_TYPE_TEXT, "A .safetensors file of the operands"}}};

  explicit GivenOperands(const plugin::Job& job)
      : gpu_(job),
        file_(job.options.text("file")),
        source_{job.parameters.integer("channels"),
                {job.parameters.integer("height"), job.parameters.integer("width")},
                job.parameters.integer("batch_size")},
        result_{job.parameters.integer("filters"), source_.extent, source_.images} {}

  void run(plugin::Tensors /*inputs*/, plugin::Tensors outputs) {
    const Tensor pixels = new_bf16(source_);
    convert(gpu_, {keep(gpu_.stream.upload(file_.floats("pixels"))), Dtype::fp32, source_, true},
            pixels);
    const Tensor result{outputs[0].raw().data, Dtype::fp32, result_, true};
    if (file_.entries().contains("filters")) {
      convolve(pixels, result);
    } else {
      attend(pixels, result);
    }
    mark_non_finite(result);
  }

 private:
  void* keep(Memory memory) { return buffers_.emplace_back(std::move(memory)).get(); }
  Tensor new_bf16(Shape shape) {
    return {keep(gpu_.stream.allocate(2 * shape.size())), Dtype::bf16, shape, true};
  }

  void mark_non_finite(const Tensor& result) const {
    std::vector<float> values(result.shape.size());
    gpu_.stream.download(values.data(), result.data, result.bytes());
    std::ranges::replace_if(values, [](float value) { return !std::isfinite(value); }, FLT_MAX);
    gpu_.stream.upload(result.data, values.data(), result.bytes());
  }

  void attend(const Tensor& pixels, const Tensor& result) {
    const Tensor attended = new_bf16(result_);
    attention(gpu_, pixels, attended.data,
              keep(gpu_.stream.allocate(attention_scratch_bytes(gpu_, pixels))));
    convert(gpu_, attended, result);
  }

  void convolve(const Tensor& pixels, const Tensor& result) {
    Convolution what{
        .dtype = Dtype::bf16, .channels = source_.channels, .outputs = result_.channels};
    what.set_kernel(3);
    const ProductKernel product(gpu_, what);
    NormStatistics norm;
    if (file_.entries().contains("norm")) {
      norm = {keep(gpu_.stream.upload(file_.floats("norm"))), 0, Activation::silu};
    }
    product.run(
        gpu_,
        {.source = pixels.data,
         .extent = source_.extent,
         .out_extent = source_.extent,
         .images = source_.images,
         .filters = keep(product.pack(gpu_, file_.floats("filters"), what.outputs, what.channels)),
         .result = result.data,
         .norm = norm});
  }

  Gpu gpu_;
  decodebench::tensorfile::Reader file_;
  Shape source_;
  Shape result_;
  std::vector<Memory> buffers_;
};

}  // namespace

DECODEBENCH_PLUGIN("given_operands", "1",
                   variant<GivenOperands>("conv2d", "given_operands", "vulkan",
                                          "One bf16 kernel on the tensors of a file"))
