// Variants of the calibration workload that use the machine in unlike ways, to show which of them
// may take turns within a call.
#include <array>
#include <chrono>
#include <decodebench/plugin.hpp>
#include <thread>

#include "calibration/stencil.hpp"

namespace {

using namespace decodebench::plugin;

class Unlike {
 public:
  static constexpr std::array<dcb_parameter, 6> options{{
      {"share", DCB_TYPE_REAL, "Of the case's passes, on each thread", "1"},
      {"threads", DCB_TYPE_INTEGER, "That each make those passes", "1", nullptr, 1, 64},
      {"table_mib", DCB_TYPE_INTEGER, "The size of a table that each call reads", "0"},
      {"reads", DCB_TYPE_INTEGER, "The lines of it that are read, in a scattered order", "0"},
      {"sleep_ms", DCB_TYPE_REAL, "In each call", "0"},
      {"poll_ms", DCB_TYPE_REAL, "Spent watching the clock, in each call", "0"},
  }};

  explicit Unlike(const Job& job)
      : sweep_(job.parameters.is("sweep", "vector") ? calibration::Sweep::vector
                                                    : calibration::Sweep::chained),
        passes_(static_cast<double>(job.parameters.integer("passes")) * job.options.real("share")),
        spare_(job.options.integer("threads") - 1,
               std::vector<float>(job.parameters.integer("size"))),
        table_(job.options.integer("table_mib") << 17U, 1),
        reads_(job.options.integer("reads")),
        sleep_(job.options.real("sleep_ms")),
        poll_(job.options.real("poll_ms")) {}

  void run(Tensors inputs, Tensors outputs) {
    const auto sweep = [&](std::span<float> y) {
      calibration::stencil(inputs[0].values<float>(), y, sweep_, passes_);
    };
    {
      std::vector<std::jthread> helpers;
      helpers.reserve(spare_.size());
      for (std::vector<float>& y : spare_) helpers.emplace_back(sweep, std::span(y));
      sweep(outputs[0].values<float>());
    }
    std::uint64_t sum = 0;
    std::uint32_t state = 1;
    for (std::int64_t read = 0; read < reads_; ++read) {
      state = state * 1664525U + 1013904223U;
      sum += table_[(state * table_.size()) >> 32U];
    }
    sum_ = sum;
    std::this_thread::sleep_for(sleep_);
    for (const auto start = Clock::now(); Clock::now() - start < poll_;) {
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;

  calibration::Sweep sweep_;
  double passes_;
  std::vector<std::vector<float>> spare_;
  std::vector<std::uint64_t> table_;
  std::int64_t reads_;
  Milliseconds sleep_;
  Milliseconds poll_;
  volatile std::uint64_t sum_ = 0;
};

}  // namespace

DECODEBENCH_PLUGIN("unlike", "1",
                   variant<Unlike>("calibration", "unlike", "cpu", "The sweep, and more"))
