// A variant of `calibration` that does something odd on the vulkan device, and then gives its
// answer from the host.
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <decodebench/vulkan.hpp>

#include "odd.comp.h"

namespace {

using namespace decodebench::plugin;
using decodebench::vulkan::Memory;

class Odd {
 public:
  static constexpr std::array<dcb_parameter, 1> options{
      {{"fault", DCB_TYPE_TEXT, "What it does", "none", "none|long|hazard|hoard|greedy|stray"}}};

  explicit Odd(const Job& job) : fault_(job.options.text("fault")), stream_(job) {}

  void prepare() { shader_ = stream_.shader(odd_comp); }

  void run(Tensors inputs, Tensors outputs) const {
    if (fault_ == "long") visit(200000, 1e11);
    if (fault_ == "hazard") write_twice();
    if (fault_ == "hoard") (void)stream_.allocate(64U << 20U);
    if (fault_ == "greedy") (void)stream_.allocate(std::size_t{1} << 40U);
    if (fault_ == "stray") stream_.clear(outputs[0].raw().data, std::size_t{1} << 30U);
    visit(1, 0);
    std::vector<float> x(inputs[0].size());
    stream_.download(x.data(), inputs[0].raw().data, x.size() * sizeof(float));
    std::vector<float> y = x;
    for (std::size_t i = 1; i + 1 < x.size(); ++i) y[i] = (x[i - 1] + 2 * x[i] + x[i + 1]) / 4;
    stream_.upload(outputs[0].raw().data, y.data(), y.size() * sizeof(float));
  }

 private:
  /// Through a recording, which is queued twice.
  void visit(std::size_t groups, double flop) const {
    std::vector<std::uint32_t> visits(groups + 1);
    const Memory memory = stream_.upload(visits);
    const auto replay =
        stream_.record([&] { stream_.dispatch(shader_, groups, memory.get(), {flop}); });
    replay();
    replay();
    stream_.download(visits.data(), memory.get(), visits.size() * sizeof(std::uint32_t));
    if (visits.back() != 0 || std::ranges::count(visits, 2) != std::ssize(visits) - 1)
      throw std::runtime_error("some work group did not run once in each replay");
  }

  /// With Vulkan's own functions, and no barrier between.
  void write_twice() const {
    const dcb_vulkan_gpu& gpu = stream_.gpu();
    const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(gpu.get_instance_proc_addr);
    const auto fill = reinterpret_cast<PFN_vkCmdFillBuffer>(
        find(static_cast<VkInstance>(gpu.instance), "vkCmdFillBuffer"));
    const Memory memory = stream_.allocate(256);
    const auto [buffer, offset] = stream_.locate(memory.get());
    auto* const commands = static_cast<VkCommandBuffer>(stream_.commands());
    for (const unsigned value : {1, 2})
      fill(commands, std::bit_cast<VkBuffer>(buffer), offset, 256, value);
  }

  std::string fault_;
  decodebench::vulkan::Stream stream_;
  decodebench::vulkan::Shader shader_;
};

}  // namespace

DECODEBENCH_PLUGIN("odd", "1", variant<Odd>("calibration", "odd", "vulkan", "Does as it is told"))
