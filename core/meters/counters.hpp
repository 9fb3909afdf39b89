// Reads the kernel's counters for this process: CPU time, page faults, context switches, and the
// processor's hardware events.
#pragma once

#include <span>

#include "core/base/descriptor.hpp"
#include "core/base/value.hpp"

namespace decodebench::meters {

/// An event to count, with the `type` and `config` that perf_event_open(2) takes.
struct Event {
  const char* name;
  std::uint32_t type;
  std::uint64_t config;
};

/// Returns the events for cycles, instructions, cache misses and branch misses.
std::span<const Event> processor_events();

class Counters {
 public:
  /// Counts the events in user mode, on the existing threads and on any that those start.
  explicit Counters(std::span<const Event> events = processor_events());

  /// Maps the name of each event that cannot be counted here to the reason.
  [[nodiscard]] const Texts& unavailable_events() const { return unavailable_; }
  void start();
  /// Returns the counts since `start`, by name.
  [[nodiscard]] Numbers stop() const;

 private:
  /// When events must share the hardware, an event is running for less time than it is enabled, and
  /// its count is scaled up by that ratio.
  struct Reading {
    double count = 0;
    double enabled = 0;
    double running = 0;
  };
  struct OpenEvent {
    const char* name;
    std::vector<Descriptor> threads;
    Reading at_start;

    [[nodiscard]] Reading read() const;
  };
  struct Usage {
    double cpu_s = 0;
    double faults = 0;
    double switches = 0;
  };
  static Usage usage();

  std::vector<OpenEvent> events_;
  Texts unavailable_;
  Usage usage_at_start_;
};

}  // namespace decodebench::meters
