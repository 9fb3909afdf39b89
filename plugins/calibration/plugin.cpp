// The `calibration` workload: a kernel whose work can be raised by a known share.
#include <array>
#include <decodebench/plugin.hpp>

#include "calibration/stencil.hpp"

namespace {

using namespace decodebench::plugin;

struct Calibration {
  static constexpr std::array<dcb_parameter, 2> parameters{{
      {"size", DCB_TYPE_INTEGER, "The values in the input, and in the output", "131072", nullptr, 3,
       1e9},
      {"passes", DCB_TYPE_INTEGER, "How often a call sweeps them", "64", nullptr, 1, 1e6},
  }};
  static constexpr std::array<dcb_tolerance, 1> tolerances{{{"fp32", 1e-6}}};

  static dcb_problem resolve(const Case& item) {
    const std::int64_t size = item.parameters.integer("size");
    item.host.input("x", {size});
    item.host.output("y", {size});
    const auto values = static_cast<double>(size * item.parameters.integer("passes"));
    return {.flop = 4 * values, .bytes = 8.0 * static_cast<double>(size)};
  }
  static void make_inputs(const Case& /*item*/, std::uint64_t seed, Tensors inputs) {
    calibration::fill_with_noise(inputs[0].values<float>(), seed);
  }
};

class Stencil {
 public:
  static constexpr std::array<dcb_parameter, 1> options{
      {{"extra_percent", DCB_TYPE_REAL, "Do this much more work", "0", nullptr, 0, 10000}}};

  explicit Stencil(const Job& job)
      : passes_(static_cast<double>(job.parameters.integer("passes")) *
                (1 + job.options.real("extra_percent") / 100)) {}

  void run(Tensors inputs, Tensors outputs) const {
    calibration::stencil(inputs[0].values<float>(), outputs[0].values<float>(), passes_);
  }

 private:
  double passes_;
};

struct Reference {
  explicit Reference(const Job& /*job*/) {}

  void run(Tensors inputs, Tensors outputs) const {
    const std::span<const float> x = inputs[0].values<float>();
    const std::span<float> y = outputs[0].values<float>();
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool end = i == 0 || i + 1 == x.size();
      y[i] = end ? x[i] : static_cast<float>((x[i - 1] + 2.0 * x[i] + x[i + 1]) / 4);
    }
  }
};

}  // namespace

DECODEBENCH_PLUGIN(
    "calibration", DECODEBENCH_VERSION,
    workload<Calibration>("calibration", "reference",
                          "A stencil of about 2 ms, to test the machine and the method"),
    variant<Stencil>("calibration", "stencil", "cpu", "On one core"),
    variant<Reference>("calibration", "reference", "cpu", "One pass, in double precision"))
