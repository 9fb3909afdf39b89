// A workload, the logistic function, with a reference on the CPU and a variant for any GPU.
#include <array>
#include <cmath>
#include <decodebench/vulkan.hpp>
#include <random>

#include "shader.comp.h"  // the build makes it, with the array shader_comp

using namespace decodebench::plugin;

struct Sigmoid {
  static constexpr std::array<dcb_parameter, 1> parameters{
      {{"size", DCB_TYPE_INTEGER, "How many values", "100000", nullptr, 1, 1e9}}};
  // The largest relative L2 error that passes, for each precision that a variant may report.
  static constexpr std::array<dcb_tolerance, 1> tolerances{{{"fp32", 1e-5}}};

  static dcb_problem resolve(const Case& item) {
    const std::int64_t size = item.parameters.integer("size");
    item.host.input("x", {size});
    item.host.output("y", {size});
    return {.bytes = 8 * static_cast<double>(size)};
  }

  static void make_inputs(const Case& /*item*/, std::uint64_t seed, Tensors inputs) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<float> noise(-4, 4);
    for (float& value : inputs[0].values<float>()) value = noise(random);
  }
};

struct Reference {
  explicit Reference(const Job& /*job*/) {}

  void run(Tensors inputs, Tensors outputs) const {
    auto y = outputs[0].values<float>().begin();
    for (const double x : inputs[0].values<const float>())
      *y++ = static_cast<float>(1 / (1 + std::exp(-x)));
  }
};

struct Quick {
  explicit Quick(const Job& job) : stream(job) {}

  void prepare() { shader = stream.shader(shader_comp); }

  // The tensors are on the GPU. This returns at once: the clock stops when the GPU is idle.
  void run(Tensors inputs, Tensors outputs) const {
    const std::size_t size = outputs[0].size();
    // This struct must match the shader's push constants.
    const struct {
      const void *x, *y;
      std::uint32_t size;
    } arguments{inputs[0].raw().data, outputs[0].raw().data, static_cast<std::uint32_t>(size)};
    stream.dispatch(shader, (size + 255) / 256, arguments,
                    {.bytes = 8 * static_cast<double>(size)});
  }

  decodebench::vulkan::Stream stream;
  decodebench::vulkan::Shader shader;
};

DECODEBENCH_PLUGIN("NEW_NAME", "0.1",
                   workload<Sigmoid>("NEW_NAME", "reference", "1 / (1 + exp(-x))"),
                   variant<Reference>("NEW_NAME", "reference", "cpu", "In double precision"),
                   variant<Quick>("NEW_NAME", "quick", "vulkan", "One thread for each value"))
