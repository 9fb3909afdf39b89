#include "vae/hip/weights.hpp"

#include <decodebench/plugin.hpp>

namespace vae::hip {
namespace {

gpu::Memory upload_padded(std::vector<float> values) {
  if (values.empty()) return nullptr;
  values.resize(padded_channels(std::ssize(values)));
  return gpu::upload(values.data(), values.size() * sizeof(float));
}

gpu::Memory upload_filters(const Layer& layer, const Setup& setup) {
  Packing packing = Packing::fragments;
  if (setup.library_runs(layer)) packing = setup.channels_last ? Packing::ohwi : Packing::oihw;
  const std::int64_t parts = layer.folded ? 4 : 1;
  const std::int64_t taps = layer.folded ? 4 : layer.kernel * layer.kernel;
  Operand operand{
      nullptr, Dtype::fp32, layer.channels, layer.in_channels, taps, layer.in_channels * taps,
      taps};
  operand.block = product_of(layer, {}, setup).block;
  const std::size_t part_bytes = packed_elements(operand, packing) * size_of(setup.dtype);
  gpu::Memory packed = gpu::allocate(parts * part_bytes);
  const gpu::Memory plain = gpu::upload(layer.weight.data(), layer.weight.size() * sizeof(float));
  for (std::int64_t part = 0; part < parts; ++part) {
    operand.data = floats(plain) + part * layer.channels * operand.output_stride;
    pack(operand, packing, setup.dtype, static_cast<std::byte*>(packed.get()) + part * part_bytes,
         setup.stream);
  }
  gpu::synchronize();
  return packed;
}

}  // namespace

Product product_of(const Layer& layer, Shape source, const Setup& setup) {
  Product product{.dtype = setup.dtype,
                  .extent = source.extent,
                  .images = source.images,
                  .channels = padded_channels(layer.in_channels),
                  .source_stride = padded_channels(layer.in_channels),
                  .outputs = padded_channels(layer.channels)};
  product.set_kernel(layer.folded ? 2 : layer.kernel);
  if (setup.blocks.contains(layer.output)) product.block = setup.blocks.at(layer.output);
  product.block = choose_block(product, setup.card);
  return product;
}

Weights upload_weights(const Graph& graph, const Setup& setup) {
  Weights weights;
  for (const Layer& layer : graph.layers) {
    const bool norm = layer.op == Op::group_norm || layer.op == Op::rms_norm;
    const bool moves = layer.op == Op::frame_stack;
    const std::int64_t width = std::min(layer.in_channels, layer.channels);
    if ((norm || moves || layer.op == Op::attention) &&
        (width != padded_channels(width) || width > max_norm_channels)) {
      throw decodebench::plugin::Unsupported(
          "on a GPU, norms, attention and causal convolutions take a multiple of 8 channels, and "
          "at most 2048");
    }
    if (layer.op == Op::conv)
      weights[layer.output] = {upload_filters(layer, setup), upload_padded(layer.bias)};
    if (norm) weights[layer.output] = {upload_padded(layer.weight), upload_padded(layer.bias)};
  }
  return weights;
}

Norm norm_of(const Layer& layer, const Weights& weights) {
  const DeviceWeights& uploaded = weights.at(layer.output);
  return {layer.channels,          layer.groups,          layer.epsilon,
          floats(uploaded.weight), floats(uploaded.bias), layer.activation};
}

}  // namespace vae::hip
