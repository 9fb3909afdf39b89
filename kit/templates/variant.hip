// A variant of `calibration` for AMD and NVIDIA GPUs: `passes` times over, each value becomes a
// weighted mean of itself and its two neighbours.
#include <decodebench/hip.hpp>
#include <decodebench/plugin.hpp>

using namespace decodebench::plugin;

constexpr unsigned threads = 256;

__global__ void smooth(const float* x, float* y, std::size_t size) {
  const std::size_t i = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (i < size) y[i] = i == 0 || i + 1 == size ? x[i] : (x[i - 1] + 2 * x[i] + x[i + 1]) / 4;
}

class Stencil {
 public:
  explicit Stencil(const Job& job)
      : passes_(job.parameters.integer("passes")), stream_(static_cast<hipStream_t>(job.stream)) {
    if (!job.parameters.is("sweep", "vector")) throw Unsupported("only the vector sweep");
  }

  // The tensors are on the GPU. This may return at once: the clock stops when the GPU is idle.
  void run(Tensors inputs, Tensors outputs) const {
    const auto x = inputs[0].values<const float>();
    const auto y = outputs[0].values<float>();
    const auto blocks = static_cast<unsigned>((x.size() + threads - 1) / threads);
    for (std::int64_t pass = 0; pass < passes_; ++pass) {
      hipLaunchKernelGGL(smooth, blocks, threads, 0, stream_, x.data(), y.data(), x.size());
      // After each launch, since before ROCm 7 the next call overwrites the error.
      if (const hipError_t error = hipGetLastError(); error != hipSuccess) {
        throw std::runtime_error(hipGetErrorString(error));
      }
    }
  }

 private:
  std::int64_t passes_;
  hipStream_t stream_;
};

DECODEBENCH_PLUGIN("NEW_NAME", "0.1",
                   variant<Stencil>("calibration", "NEW_NAME", "hip", "My stencil"))
