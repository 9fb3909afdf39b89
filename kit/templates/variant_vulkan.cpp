// A variant of `calibration` for any GPU: it runs shader.comp `passes` times over.
#include <decodebench/vulkan.hpp>

#include "shader.comp.h"  // the build makes it, with the array shader_comp

using namespace decodebench::plugin;

class Stencil {
 public:
  explicit Stencil(const Job& job) : passes_(job.parameters.integer("passes")), stream_(job) {
    if (!job.parameters.is("sweep", "vector")) throw Unsupported("only the vector sweep");
  }

  void prepare() { shader_ = stream_.shader(shader_comp); }

  // The tensors are on the GPU. This returns at once: the clock stops when the GPU is idle.
  void run(Tensors inputs, Tensors outputs) const {
    const std::size_t size = outputs[0].size();
    // This struct must match the shader's push constants.
    const struct {
      const void *x, *y;
      std::uint32_t size;
    } arguments{inputs[0].raw().data, outputs[0].raw().data, static_cast<std::uint32_t>(size)};
    for (std::int64_t pass = 0; pass < passes_; ++pass) {
      stream_.dispatch(shader_, (size + 255) / 256, arguments,
                       {.bytes = 8 * static_cast<double>(size)});
    }
  }

 private:
  std::int64_t passes_;
  decodebench::vulkan::Stream stream_;
  decodebench::vulkan::Shader shader_;
};

DECODEBENCH_PLUGIN("NEW_NAME", "0.1",
                   variant<Stencil>("calibration", "NEW_NAME", "vulkan", "My stencil"))
