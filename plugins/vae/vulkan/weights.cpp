#include "vae/vulkan/weights.hpp"

namespace vae::vulkan {
namespace {

Memory upload_padded(const Gpu& gpu, std::vector<float> values) {
  values.resize(padded_channels(std::ssize(values)));
  return gpu.stream.upload(values);
}

LayerWeights upload_filters(const Gpu& gpu, const Layer& layer, const Setup& setup) {
  Convolution convolution{
      .dtype = setup.dtype,
      .result_dtype = setup.dtype,
      .channels = padded_channels(layer.in_channels),
      .outputs = padded_channels(layer.channels),
      .tile = setup.tiles.contains(layer.output) ? setup.tiles.at(layer.output) : BlockShape{}};
  convolution.set_kernel(layer.folded ? 2 : layer.kernel);
  const ProductKernel product(gpu, convolution);
  return {product, product.pack(gpu, layer.weight, layer.channels, layer.in_channels),
          upload_padded(gpu, layer.bias)};
}

void require_multiple_of_8(const Layer& layer) {
  if (layer.in_channels % 8 == 0 && layer.channels % 8 == 0) return;
  throw decodebench::plugin::Unsupported(
      "on a GPU, norms, attention and causal convolutions take a multiple of 8 channels");
}

}  // namespace

Norm LayerWeights::norm(const Layer& layer) const {
  Norm on_gpu = layer.norm();
  on_gpu.weight = static_cast<const float*>(weight.get());
  on_gpu.bias = static_cast<const float*>(bias.get());
  return on_gpu;
}

Weights upload_weights(const Gpu& gpu, const Graph& graph, const Setup& setup) {
  Weights weights;
  for (const Layer& layer : graph.layers) {
    switch (layer.op) {
      case Op::conv: weights[layer.output] = upload_filters(gpu, layer, setup); break;
      case Op::group_norm:
      case Op::rms_norm:
        weights[layer.output] = {
            {}, gpu.stream.upload(layer.weight), gpu.stream.upload(layer.bias)};
        [[fallthrough]];
      case Op::attention:
      case Op::frame_stack: require_multiple_of_8(layer); break;
      case Op::shuffle:
      case Op::pad_or_crop:
      case Op::move:
      case Op::activation:
      case Op::add:
      case Op::upsample: break;
    }
  }
  return weights;
}

}  // namespace vae::vulkan
