// Defines the `reference` variant for the `hip` device. Only the layers run on the GPU; tiles and
// frames are handled on the host.
#include "vae/reference/reference.hpp"

#include "vae/hip/reference_layers.hpp"
#include "vae/hip/variants.hpp"

namespace vae::hip {
namespace {

gpu::Memory upload(const std::vector<float>& values) {
  return values.empty() ? nullptr : gpu::upload(values.data(), values.size() * sizeof(float));
}

float* floats(const gpu::Memory& memory) { return static_cast<float*>(memory.get()); }

gpu::Memory run_on(const Layer& layer, Shape shape, const gpu::Memory& input,
                   const gpu::Memory& skip, gpu::Stream stream) {
  gpu::Memory output = gpu::allocate(layer.result(shape).size() * sizeof(float));
  const gpu::Memory weight = upload(layer.weight);
  const gpu::Memory bias = upload(layer.bias);
  run_reference_layer(layer, shape.extent,
                      {floats(input), floats(skip), floats(weight), floats(bias), floats(output)},
                      stream);
  return output;
}

Image download(const gpu::Memory& memory, Shape shape) {
  Image image(shape);
  gpu::download(image.values.data(), memory.get(), image.values.size() * sizeof(float));
  return image;
}

Image decode_on_gpu(const Graph& graph, const Image& latent, gpu::Stream stream) {
  const std::vector<Shape> shapes = graph.shapes(latent.shape.extent);
  const auto run = [&](const Layer& layer, const gpu::Memory& input, const gpu::Memory& skip) {
    return run_on(layer, shapes[layer.input], input, skip, stream);
  };
  return download(graph.evaluate(upload(latent.values), run), shapes.back());
}

ReferenceDevice reference_device(gpu::Stream stream) {
  return {
      [=](const Graph& graph, const Image& latent) { return decode_on_gpu(graph, latent, stream); },
      [=](const Layer& layer, const Image& input, const Image& skip) {
        return download(
            run_on(layer, input.shape, upload(input.values), upload(skip.values), stream),
            layer.result(input.shape));
      }};
}

struct OnGpu : Reference {
  explicit OnGpu(const plugin::Job& job) : Reference(job, reference_device(job.stream)) {
    gpu::use_device(job.inputs[0].raw().device_id);
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) const {
    std::vector<float> latents(inputs[0].size());
    std::vector<float> pictures(outputs[0].size());
    gpu::download(latents.data(), inputs[0].raw().data, latents.size() * sizeof(float));
    decode_batch(latents, pictures);
    gpu::upload_to(outputs[0].raw().data, pictures.data(), pictures.size() * sizeof(float));
  }
};

}  // namespace

dcb_variant describe_reference() {
  return plugin::variant<OnGpu>("vae_decode", "reference", "hip", reference_help);
}

}  // namespace vae::hip
