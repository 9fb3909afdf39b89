// The `calibration` workload: a kernel whose work can be raised by a known percentage.
#include <array>
#include <decodebench/plugin.hpp>

#include "calibration/stencil.hpp"

namespace {

using namespace decodebench::plugin;

using calibration::Sweep;

Sweep sweep_of(const Job& job) {
  return job.parameters.is("sweep", "vector") ? Sweep::vector : Sweep::chained;
}

struct Calibration {
  static constexpr std::array<dcb_parameter, 3> parameters{{
      {"size", DCB_TYPE_INTEGER, "The values in the input, and in the output", "131072", nullptr, 3,
       1e9},
      {"sweep", DCB_TYPE_TEXT, "Whether each value waits for the one before, or is vectorised",
       "chained", "chained|vector"},
      {"passes", DCB_TYPE_INTEGER, "The sweeps in a call; vector ones are about 8 times as quick",
       "10", nullptr, 1, 1e6},
  }};
  static constexpr std::array<dcb_tolerance, 1> tolerances{{{"fp32", 1e-6}}};

  static dcb_problem resolve(const Case& item) {
    const std::int64_t size = item.parameters.integer("size");
    item.host.input("x", {size});
    item.host.output("y", {size});
    const auto values = static_cast<double>(size * item.parameters.integer("passes"));
    return {.flop = 5 * values, .bytes = 8.0 * static_cast<double>(size)};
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
      : sweep_(sweep_of(job)),
        passes_(static_cast<double>(job.parameters.integer("passes")) *
                (1 + job.options.real("extra_percent") / 100)) {}

  void run(Tensors inputs, Tensors outputs) const {
    calibration::stencil(inputs[0].values<float>(), outputs[0].values<float>(), sweep_, passes_);
  }

 private:
  Sweep sweep_;
  double passes_;
};

struct Reference {
  explicit Reference(const Job& job) : sweep(sweep_of(job)) {}

  void run(Tensors inputs, Tensors outputs) const {
    const std::span<const float> x = inputs[0].values<float>();
    const std::span<float> y = outputs[0].values<float>();
    double left = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool end = i == 0 || i + 1 == x.size();
      const double value = end ? x[i] : (left + 2.0 * x[i] + x[i + 1]) / 4;
      y[i] = static_cast<float>(value);
      left = sweep == Sweep::chained ? value : x[i];
    }
  }

  Sweep sweep;
};

}  // namespace

DECODEBENCH_PLUGIN(
    "calibration", DECODEBENCH_VERSION,
    workload<Calibration>("calibration", "reference",
                          "A stencil of about 2 ms, to test the machine and the method"),
    variant<Stencil>("calibration", "stencil", "cpu", "On one core"),
    variant<Reference>("calibration", "reference", "cpu", "One pass, in double precision"))
