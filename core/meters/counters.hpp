// What the kernel counts for this process: its CPU time, faults and switches, and the processor's
// own events.
#pragma once

#include <span>

#include "core/base/descriptor.hpp"
#include "core/base/value.hpp"

namespace decodebench::meters {

/// As perf_event_open(2) numbers it.
struct Event {
  const char* name;
  std::uint32_t type;
  std::uint64_t config;
};

/// Cycles, instructions, cache misses and branch misses.
std::span<const Event> processor_events();

class Counters {
 public:
  /// Events are counted outside the kernel, in the present threads and in all that they start.
  explicit Counters(std::span<const Event> events = processor_events());

  /// By name: the reason for each event that cannot be counted here.
  [[nodiscard]] const Texts& unavailable_events() const { return unavailable_; }
  void start();
  /// What has been counted since `start`.
  [[nodiscard]] Numbers stop() const;

 private:
  struct Reading {
    double count = 0;
    double enabled = 0;  ///< this and the next differ where events take turns on the hardware
    double running = 0;
  };
  struct Open {
    const char* name;
    std::vector<Descriptor> threads;
    Reading began;

    [[nodiscard]] Reading read() const;
  };
  struct Usage {
    double cpu_s = 0;
    double faults = 0;
    double switches = 0;
  };
  static Usage usage();

  std::vector<Open> open_;
  Texts unavailable_;
  Usage began_;
};

}  // namespace decodebench::meters
