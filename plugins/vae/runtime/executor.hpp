// Carries out a Schedule on a Backend.
#pragma once

#include <optional>

#include "vae/runtime/optimisations.hpp"
#include "vae/runtime/progress.hpp"
#include "vae/runtime/tile_cache.hpp"
#include "vae/schedule/schedule.hpp"

namespace vae {

/// Returns the device memory that an Executor needs for a schedule, or SIZE_MAX if the schedule's
/// host buffers are too large to allocate.
std::size_t working_bytes(Backend& backend, Schedule schedule, const Optimisations& optimisations);

class Executor {
 public:
  /// The arguments must outlive the executor.
  Executor(Backend& backend, const Optimisations& optimisations, Counters& counters,
           Progress& progress);

  /// Compiles the programs and lays out the buffers. It may be called again with an equal schedule,
  /// to compile them anew.
  void plan(Schedule schedule);
  void prepare();
  /// Decodes schedule().images images. Unless `is_counted`, it bypasses the tile cache and leaves
  /// the counters alone.
  void run(const void* latents, void* pictures, Spans& spans, bool is_counted = true);

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t pool_bytes() const {
    return optimisations_.memory_pool ? on_device_.bytes : 0;
  }
  [[nodiscard]] std::size_t planned_bytes() const { return pool_bytes() + on_host_.bytes; }
  /// Returns the number of program steps in one run.
  [[nodiscard]] std::size_t step_count() const;
  void report(const plugin::Host& host) const;

 private:
  struct Compiled {
    Program program;
    std::function<void()> replay = {};
  };

  void place_buffers(void* on_device);
  [[nodiscard]] void* at(Location place) const {
    return advance_bytes(addresses_[place.buffer], place.offset);
  }
  Program& bind_program(const Schedule::Run& step);
  void run_steps(std::span<const Schedule::Step> steps, Spans& spans, bool is_counted);
  void run_program(const Schedule::Run& step, Spans& spans, bool is_counted);
  void run_cached_tile(const Schedule::CachedTile& step, std::span<const Schedule::Step> decode,
                       Spans& spans);
  void blend_tile(const Schedule::BlendTile& step);

  Backend& backend_;
  const Optimisations& optimisations_;
  Counters& counters_;
  Progress& progress_;
  Schedule schedule_;
  std::map<ProgramKey, Compiled> programs_;
  ArenaPlan on_device_;
  ArenaPlan on_host_;
  Allocation device_block_;
  Allocation host_block_;
  Allocation masks_;
  std::vector<void*> addresses_;
  std::optional<TileCache> tile_cache_;
};

}  // namespace vae
