// `reference` on a GPU. Only the layers run there: tiles are cut and blended on the host.
#include "vae/reference.hpp"

#include "vae/hip/reference_layers.hpp"
#include "vae/hip/variants.hpp"

namespace vae::hip {
namespace {

gpu::Memory upload(const std::vector<float>& values) {
  return values.empty() ? nullptr : gpu::upload(values.data(), values.size() * sizeof(float));
}

float* floats(const gpu::Memory& memory) { return static_cast<float*>(memory.get()); }

Image decode_plainly(const Graph& graph, const Image& latent, gpu::Stream stream) {
  const std::vector<std::size_t> last_reader = graph.last_readers();
  std::vector<gpu::Memory> values(graph.value_count());
  std::vector<Shape> shapes(graph.value_count());
  values[latent_value] = upload(latent.values);
  shapes[latent_value] = latent.shape;
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& layer = graph.layers[index];
    shapes[layer.output] = layer.result(shapes[layer.input]);
    values[layer.output] = gpu::allocate(shapes[layer.output].size() * sizeof(float));
    const gpu::Memory weight = upload(layer.weight);
    const gpu::Memory bias = upload(layer.bias);
    run_plainly(
        layer, shapes[layer.input].extent,
        {floats(values[layer.input]), layer.skip == no_value ? nullptr : floats(values[layer.skip]),
         floats(weight), floats(bias), floats(values[layer.output])},
        stream);
    for (ValueId value = 0; value < layer.output; ++value) {
      if (last_reader[value] == index) values[value].reset();
    }
  }
  Image picture(shapes.back());
  gpu::download(picture.values.data(), values.back().get(), picture.values.size() * sizeof(float));
  return picture;
}

struct OnGpu : Reference {
  explicit OnGpu(const plugin::Job& job)
      : Reference(job, [stream = job.stream](const Graph& graph, const Image& latent) {
          return decode_plainly(graph, latent, stream);
        }) {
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
