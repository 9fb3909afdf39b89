// Runs and times one variant on one case. The timing loop is here.
#pragma once

#include "core/meters/counters.hpp"
#include "core/meters/energy.hpp"
#include "core/worker/device.hpp"
#include "core/worker/lap_checker.hpp"
#include "core/worker/memory_meter.hpp"
#include "core/worker/python_tables.hpp"

namespace decodebench::worker {

class VariantSession {
 public:
  VariantSession(Host& host, Device& device, const SharedBuffers& buffers,
                 const protocol::OpenVariant& request);

  Timing run_stage(Stage stage, bool metered = false);
  Timing sample(const protocol::TakeSample& request);
  void make_hard_call(const protocol::MakeHardCall& request);
  protocol::Usage report(bool with_memory);

 private:
  void reopen();
  /// Times `work`. If `metered` is set, the counters and the energy meter are read too.
  template <class Work>
  Timing time_work(const Work& work, bool metered);
  /// Makes the calls numbered from `first` up to `last`.
  void run_calls(std::int64_t first, std::int64_t last, std::size_t slots);
  /// Times those calls together. With a Delivery, there must be exactly one.
  Timing time_calls(std::int64_t first, std::int64_t last, std::size_t slots, bool metered);
  /// Reopens the variant and runs all three stages, and returns the timing of `stage`.
  Timing rebuild_and_time(Stage stage, bool metered);

  Host& host_;
  Device& device_;
  const SharedBuffers& buffers_;
  meters::Counters counters_;  // must be opened before the plugin can start threads
  meters::Energy energy_;
  Seconds last_metered_time_ = Seconds::max();
  const dcb_variant& variant_;
  const Delivery* delivery_;
  bool cold_cache_;
  MemoryMeter meter_;
  LapChecker lap_checker_;
  RawJob job_;
  std::vector<RawSlot> slots_;
  void* instance_ = nullptr;
  std::int64_t calls_since_report_ = 0;
  /// Closes the instance, even if that is null, as it may be for a plugin without state.
  std::shared_ptr<void> closer_;
};

}  // namespace decodebench::worker
