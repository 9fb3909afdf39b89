// A workload, the logistic function, with the reference that gives its right answers and a variant.
#include <algorithm>
#include <array>
#include <cmath>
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

  // Each variant is also tried on large and tiny values, zeros, ties and so on.
  static std::vector<HardInput> hard_inputs(const Case& /*item*/) { return {{"standard"}}; }
};

template <class Real>
struct Direct {
  explicit Direct(const Job& /*job*/) {}

  // This is what is timed. It writes every value of the output.
  void run(Tensors inputs, Tensors outputs) const {
    std::ranges::transform(inputs[0].values<const float>(), outputs[0].values<float>().begin(),
                           [](Real x) { return 1 / (1 + std::exp(-x)); });
  }
};

DECODEBENCH_PLUGIN("NEW_NAME", "0.1",
                   workload<Sigmoid>("NEW_NAME", "reference", "1 / (1 + exp(-x))"),
                   variant<Direct<double>>("NEW_NAME", "reference", "cpu", "In double precision"),
                   variant<Direct<float>>("NEW_NAME", "quick", "cpu", "In single precision"))
