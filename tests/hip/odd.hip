// A variant of the toy workload that misbehaves on the GPU, to order.
#include <array>
#include <decodebench/plugin.hpp>
#include <fstream>
#include <thread>

#include "kernels/hip/kernel.hpp"

namespace {

using namespace decodebench::plugin;

__global__ void toy_kernel(const float* x, float* y, std::int64_t count, int turns) {
  const std::int64_t i = gpu::global_thread_index();
  if (i >= count) return;
  // One thread keeps the device busy with a chain that no compiler can shorten.
  float spin = x[i];
  for (int turn = 0; i == 0 && turn < turns; ++turn) spin = spin * 0.5F + 1;
  y[i] = spin == -99 ? 0 : 2 * x[i] + 1;
}

class Odd {
 public:
  static constexpr std::array<dcb_parameter, 1> options{
      {{"fault", DCB_TYPE_TEXT, "What to do", "none"}}};

  explicit Odd(const Job& job) : fault_(job.options.text("fault")), stream_(job.stream) {
    if (fault_ != "other_stream") return;
    hipStream_t own = nullptr;
    gpu::check(hipStreamCreateWithFlags(&own, hipStreamNonBlocking), "make a stream");
    stream_ = own;
  }

  void load() {
    if (fault_ == "hoard") weights_ = gpu::allocate(std::size_t{128} << 20U);
    if (fault_ == "greedy") weights_ = gpu::allocate(std::size_t{1} << 42U);
    if (int score = 0; fault_ == "score" && std::ifstream("/proc/self/oom_score_adj") >> score)
      throw std::runtime_error("the score is " + std::to_string(score));
  }

  void run(Tensors in, Tensors out) const {
    if (fault_ == "hoard") {
      const gpu::Memory passing = gpu::allocate(std::size_t{64} << 20U);
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
    const auto count = static_cast<std::int64_t>(in[0].size());
    if (fault_ == "empty" || fault_ == "wide")
      gpu::launch(toy_kernel, fault_ == "wide" ? 1U << 24U : 0U, stream_, nullptr, nullptr, 0, 0);
    gpu::launch(toy_kernel, gpu::blocks_for(count), stream_, in[0].values<float>().data(),
                fault_ == "wild" ? nullptr : out[0].values<float>().data(), count,
                fault_ == "other_stream" ? 20000000 : 0);
  }

 private:
  std::string fault_;
  gpu::Stream stream_;
  gpu::Memory weights_;
};

}  // namespace

DECODEBENCH_PLUGIN("odd", "1", variant<Odd>("toy", "odd", "hip", "Wrong to order"))
