// A workload, the logistic function, with a CPU reference and a variant for AMD and NVIDIA GPUs.
#include <array>
#include <cmath>
#include <decodebench/hip.hpp>
#include <decodebench/plugin.hpp>
#include <random>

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

constexpr unsigned threads = 256;

__global__ void logistic(const float* x, float* y, std::size_t size) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i < size) y[i] = 1 / (1 + expf(-x[i]));
}

struct Quick {
  explicit Quick(const Job& job) : stream(static_cast<hipStream_t>(job.stream)) {}

  // The tensors are on the GPU. This may return at once: the clock stops when the GPU is idle.
  void run(Tensors inputs, Tensors outputs) const {
    const auto from = inputs[0].values<const float>();
    const auto to = outputs[0].values<float>();
    const auto blocks = static_cast<unsigned>((to.size() + threads - 1) / threads);
    hipLaunchKernelGGL(logistic, blocks, threads, 0, stream, from.data(), to.data(), to.size());
    if (const hipError_t error = hipGetLastError(); error != hipSuccess) {
      throw std::runtime_error(hipGetErrorString(error));
    }
  }

  hipStream_t stream;
};

DECODEBENCH_PLUGIN("NEW_NAME", "0.1",
                   workload<Sigmoid>("NEW_NAME", "reference", "1 / (1 + exp(-x))"),
                   variant<Reference>("NEW_NAME", "reference", "cpu", "In double precision"),
                   variant<Quick>("NEW_NAME", "quick", "hip", "One thread for each value"))
