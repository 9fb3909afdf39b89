// One variant on one case: its stages, and the clock around them.
#pragma once

#include "core/meters/counters.hpp"
#include "core/meters/energy.hpp"
#include "core/worker/device.hpp"
#include "core/worker/lap_checker.hpp"
#include "core/worker/memory_meter.hpp"

namespace decodebench::worker {

/// A variant's extension that only our Python package offers, for a function that takes arguments
/// and returns its answer. It is charged only for its own call.
struct Delivery {
  static constexpr const char* id = "decodebench.private.delivery";

  dcb_status (*fetch)(const dcb_host* host, void* instance,
                      const dcb_tensors* inputs);  ///< before `run`: makes the arguments
  /// After `run`: copies the answer into the outputs, and gives the start and the end of the
  /// function's call, in nanoseconds on the steady clock. Zeros stand for the whole of `run`.
  /// DCB_INVALID means that the answer is wrong.
  dcb_status (*deliver)(const dcb_host* host, void* instance, std::int64_t* span);
};

class VariantSession {
 public:
  VariantSession(Host& host, Device& device, const SharedBuffers& buffers,
                 const protocol::OpenVariant& request);

  Timing run_stage(Stage stage, bool metered = false);
  Timing sample(const protocol::TakeSample& request);
  protocol::Usage report(bool with_memory);

 private:
  void reopen();
  /// With `metered`, its metrics are what the meters counted meanwhile.
  template <class Work>
  Timing timed(const Work& work, bool metered);
  /// Makes the calls numbered from `first` up to `last`.
  void run(std::int64_t first, std::int64_t last, std::size_t slots);
  /// Does the same with a timing. With a Delivery, it must be one call.
  Timing run_timed(std::int64_t first, std::int64_t last, std::size_t slots, bool metered);
  Timing rebuild_and_time(Stage stage, bool metered);

  Host& host_;
  Device& device_;
  const SharedBuffers& buffers_;
  meters::Counters counters_;  // before the plugin can start threads
  meters::Energy energy_;
  Seconds last_metered_ = Seconds::max();
  const dcb_variant& raw_;
  const Delivery* delivery_;
  bool cold_cache_;
  MemoryMeter meter_;
  LapChecker lap_checker_;
  RawJob job_;
  std::vector<RawSlot> slots_;
  void* instance_ = nullptr;
  std::int64_t calls_since_report_ = 0;
  /// Closes the instance, which a plugin without state may leave null.
  std::shared_ptr<void> closer_;
};

}  // namespace decodebench::worker
