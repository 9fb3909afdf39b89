// A plugin that uses what this release added to ABI 1, built on the headers beside it. Every later
// decodebench must run it. Edit nothing in this folder.
#include <algorithm>
#include <array>
#include <decodebench/plugin.hpp>
#include <numeric>

namespace {

using namespace decodebench::plugin;

bool is_even(std::int32_t value) { return value % 2 == 0; }

/// Puts the even numbers first, in place. Any order within the two halves is right.
struct Partition {
  static constexpr std::array<dcb_tolerance, 1> tolerances{{{"fp32", 1e-6}}};

  static dcb_problem resolve(const Case& item) {
    item.host.in_place("numbers", {16}, {DCB_DTYPE_INT, 32, 1});
    item.host.counter("numbers", 16);
    return {};
  }
  static void make_inputs(const Case& /*item*/, std::uint64_t seed, Tensors inputs) {
    const auto numbers = inputs[0].values<std::int32_t>();
    std::iota(numbers.begin(), numbers.end(), static_cast<std::int32_t>(seed % 1000));
  }
  static std::string compare(const Case& /*item*/, const Comparison& answers) {
    const auto got = answers.got[0].values<const std::int32_t>();
    const auto want = answers.want[0].values<const std::int32_t>();
    const bool is_right =
        std::ranges::is_permutation(got, want) && std::ranges::is_partitioned(got, is_even);
    return is_right ? "" : "an odd number comes first";
  }
};

struct Arrange {
  static constexpr std::array<dcb_parameter, 1> options{
      {{"way", DCB_TYPE_TEXT, "How it arranges them", "stable", "stable|reversed|not"}}};

  explicit Arrange(const Job& job) : way(job.options.text("way")) {}
  void run(Tensors /*inputs*/, Tensors outputs) const {
    const auto numbers = outputs[0].values<std::int32_t>();
    if (way == "reversed") std::ranges::reverse(numbers);
    if (way != "not") std::ranges::stable_partition(numbers, is_even);
  }
  void report(Host host) const { host.layer("only layer", std::chrono::seconds(1)); }

  std::string way;
};

struct Imitation {
  Imitation(Host host, std::int32_t /*index*/) {
    host.identity("name", "Imitated card");
    host.identity(DCB_IDENTITY_SOFTWARE, "yes");
  }
  void observe(Host host) const { host.counter("heat_celsius", 40); }
};

}  // namespace

DECODEBENCH_PLUGIN("frozen_additions", "1",
                   device<Imitation>("imitation", DCB_DEVICE_CPU, "Not a GPU"),
                   workload<Partition>("partition", "arrange", "Puts even numbers first"),
                   variant<Arrange>("partition", "arrange", "cpu", "On the CPU"),
                   variant<Arrange>("partition", "arrange", "imitation", "On the imitation"))
