#include "vae/runtime/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace vae {
namespace {

const Layer& norm_of(const Schedule& schedule, const Schedule::ComputeStatistics& step) {
  return *std::ranges::find_if(schedule.sections[step.section].graph.layers,
                               &Layer::external_statistics);
}

void reserve_statistics(const Backend& backend, Schedule& schedule) {
  for (const Schedule::Step& step : schedule.steps) {
    if (const auto* measure = std::get_if<Schedule::ComputeStatistics>(&step)) {
      schedule.reserve(measure->to,
                       backend.statistics_bytes(norm_of(schedule, *measure), measure->shape));
    }
  }
}

ArenaPlan plan_buffers(const Schedule& schedule, bool on_host) {
  std::vector<Lifetime> lifetimes = schedule.lifetimes();
  for (std::size_t i = 0; i < lifetimes.size(); ++i) {
    if (schedule.buffers[i].on_host != on_host) lifetimes[i].bytes = 0;
  }
  return plan_arena(lifetimes);
}

/// Returns the size of the largest tile that the schedule caches, or 0 if it caches none.
std::size_t largest_tile_bytes(const Schedule& schedule) {
  std::size_t bytes = 0;
  for (const Schedule::Step& step : schedule.steps) {
    if (const auto* tile = std::get_if<Schedule::CachedTile>(&step))
      bytes = std::max(bytes, tile->tile_bytes);
  }
  return bytes;
}

}  // namespace

std::size_t working_bytes(Backend& backend, Schedule schedule, const Optimisations& optimisations) {
  std::size_t overhead = backend.traits().fixed_bytes + schedule.masks.size() * sizeof(float);
  std::size_t code = 0;
  std::size_t max_code = 0;
  for (const auto& [key, step] : schedule.programs()) {
    const Schedule::Subgraph& section = schedule.sections[key.section];
    const Backend::Footprint footprint = backend.footprint(section.graph, key.extent, key.images);
    schedule.reserve({section.workspace}, footprint.arena);
    code += footprint.code;
    max_code = std::max(max_code, footprint.code);
  }
  // A clip has many programs, but their layers have only a few shapes, whose code they share.
  overhead += schedule.sections.front().graph.is_video ? std::min(code, 4 * max_code) : code;
  if (const std::size_t tile = largest_tile_bytes(schedule); tile > 0) {
    overhead += TileCache::slot_count(optimisations.tile_cache, tile) * tile;
  }
  reserve_statistics(backend, schedule);
  if (std::ranges::any_of(schedule.buffers, [](const auto& buffer) { return buffer.on_host; }) &&
      plan_buffers(schedule, true).bytes > backend.traits().max_allocation) {
    return SIZE_MAX;
  }
  return plan_buffers(schedule, false).bytes + overhead;
}

Executor::Executor(Backend& backend, const Optimisations& optimisations, Counters& counters,
                   Progress& progress)
    : backend_(backend), optimisations_(optimisations), counters_(counters), progress_(progress) {}

void Executor::plan(Schedule schedule) {
  programs_.clear();
  schedule_ = std::move(schedule);
  for (const auto& [key, step] : schedule_.programs()) {
    const Schedule::Subgraph& section = schedule_.sections[key.section];
    Program program = backend_.compile(section.graph, key.extent, key.images);
    if (optimisations_.memory_pool) schedule_.reserve({section.workspace}, program.arena_bytes());
    programs_.emplace(key, Compiled{std::move(program)});
  }
  reserve_statistics(backend_, schedule_);
  on_device_ = plan_buffers(schedule_, false);
  on_host_ = plan_buffers(schedule_, true);
  addresses_.resize(schedule_.buffers.size());
  counters_.plans.misses += std::ssize(programs_);
  ++counters_.masks.misses;
}

void Executor::prepare() {
  for (auto& [key, compiled] : programs_) compiled.program.prepare();
  if (const std::size_t bytes = schedule_.masks.size() * sizeof(float); bytes > 0) {
    if (!masks_) masks_ = backend_.allocate(bytes, false);
    backend_.upload(masks_.get(), schedule_.masks.data(), bytes);
  }
  if (on_host_.bytes > 0 && !host_block_) host_block_ = backend_.allocate(on_host_.bytes, true);
  if (const std::size_t tile = largest_tile_bytes(schedule_); tile > 0 && !tile_cache_) {
    const std::size_t slots = TileCache::slot_count(optimisations_.tile_cache, tile);
    if (slots == 0) {
      throw plugin::Invalid(
          "tile_cache",
          fmt::format("tile_cache must hold a tile, of {} KiB; raise it, or lower tile_size",
                      (tile + 1023) / 1024));
    }
    tile_cache_.emplace(backend_, slots, tile);
  }
  if (!optimisations_.memory_pool) return;
  if (!device_block_) device_block_ = backend_.allocate(on_device_.bytes, false);
  place_buffers(device_block_.get());
  if (!optimisations_.captures_graph || !optimisations_.cache) return;
  Spans untimed(false);
  for (const auto& [key, step] : schedule_.programs()) {
    Program& program = bind_program(*step);
    if (program.leading_steps() + 1 >= program.step_count()) continue;
    programs_.at(key).replay = backend_.capture(
        [&] { program.run_steps(program.leading_steps(), program.step_count() - 1, untimed, {}); });
  }
}

std::size_t Executor::step_count() const {
  std::size_t count = 0;
  for (const Schedule::Step& step : schedule_.steps) {
    if (const auto* run = std::get_if<Schedule::Run>(&step))
      count += programs_.at(run->key).program.step_count();
  }
  return count;
}

void Executor::place_buffers(void* on_device) {
  for (std::size_t i = no_buffer + 1; i < addresses_.size(); ++i) {
    addresses_[i] = schedule_.buffers[i].on_host
                        ? advance_bytes(host_block_.get(), on_host_.offsets[i])
                        : advance_bytes(on_device, on_device_.offsets[i]);
  }
}

Program& Executor::bind_program(const Schedule::Run& step) {
  Program& program = programs_.at(step.key).program;
  program.bind({at(step.from), at(step.second), at(step.to), at(step.state)},
               optimisations_.memory_pool
                   ? addresses_[schedule_.sections[step.key.section].workspace]
                   : nullptr);
  return program;
}

void Executor::run(const void* latents, void* pictures, Spans& spans, bool is_counted) {
  const Allocation temporary =
      optimisations_.memory_pool ? nullptr : backend_.allocate_temporary(on_device_.bytes);
  if (!optimisations_.memory_pool) place_buffers(temporary.get());
  addresses_[latent_buffer] = const_cast<void*>(latents);
  addresses_[picture_buffer] = pictures;
  run_steps(schedule_.steps, spans, is_counted);
}

void Executor::run_steps(std::span<const Schedule::Step> steps, Spans& spans, bool is_counted) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Schedule::Step& step = steps[index];
    if (const auto* run = std::get_if<Schedule::Run>(&step)) {
      run_program(*run, spans, is_counted);
    } else if (const auto* copy = std::get_if<Schedule::Copy>(&step)) {
      spans.time("copy", [&] { backend_.copy(copy->spec, at(copy->from), at(copy->to)); });
    } else if (const auto* clear = std::get_if<Schedule::Clear>(&step)) {
      spans.time("copy", [&] { backend_.clear(at(clear->place), clear->bytes); });
    } else if (const auto* blend = std::get_if<Schedule::BlendTile>(&step)) {
      spans.time("blend", [&] { blend_tile(*blend); });
    } else if (const auto* norm = std::get_if<Schedule::ComputeStatistics>(&step)) {
      spans.time(kind_name(Op::group_norm), norm_of(schedule_, *norm).name, [&] {
        backend_.compute_statistics(norm_of(schedule_, *norm), norm->shape, at(norm->from),
                                    at(norm->to));
      });
    } else if (is_counted) {
      const auto& tile = std::get<Schedule::CachedTile>(step);
      run_cached_tile(tile, steps.subspan(index + 1, tile.steps), spans);
      index += tile.steps;
    }
  }
}

void Executor::run_program(const Schedule::Run& step, Spans& spans, bool is_counted) {
  const Program::Allocate allocate_temporary = [this](std::size_t bytes) {
    return backend_.allocate_temporary(bytes);
  };
  Program& program = bind_program(step);
  const std::size_t last = program.step_count() - 1;
  const std::function<void()>& replay = programs_.at(step.key).replay;
  const bool replays = is_counted && replay;
  const bool reports_progress = is_counted && progress_.is_wanted();
  if (reports_progress && !backend_.traits().is_gpu) {
    for (std::size_t index = 0; index <= last; ++index) {
      program.run_steps(index, index + 1, spans, allocate_temporary);
      progress_.step();
    }
  } else {
    program.run_steps(0, replays ? program.leading_steps() : last, spans, allocate_temporary);
    if (replays) replay();
    program.run_steps(last, last + 1, spans, allocate_temporary);
    if (reports_progress) {
      // Work that is only queued can be neither counted as done nor cancelled.
      backend_.wait();
      progress_.step(last + 1);
    }
  }
  if (!is_counted) return;
  (optimisations_.memory_pool ? counters_.pool.hits : counters_.pool.misses) +=
      static_cast<std::int64_t>(program.buffer_count());
  if (optimisations_.cache) ++counters_.plans.hits;
}

void Executor::run_cached_tile(const Schedule::CachedTile& step,
                               std::span<const Schedule::Step> decode, Spans& spans) {
  TileCache::Slot slot;
  spans.time("cache", [&] {
    slot = tile_cache_->find(at(step.latent), step.shape);
    if (slot.is_hit) backend_.copy({step.tile_bytes}, slot.data, at(step.tile));
  });
  ++(slot.is_hit ? counters_.tiles.hits : counters_.tiles.misses);
  if (slot.is_hit) return;
  run_steps(decode, spans, true);
  spans.time("cache", [&] { backend_.copy({step.tile_bytes}, at(step.tile), slot.data); });
}

void Executor::blend_tile(const Schedule::BlendTile& step) {
  const float* rows = static_cast<const float*>(masks_.get()) + step.weights_offset;
  backend_.blend({static_cast<const float*>(at(step.from.place(sizeof(float)))), step.from.plane,
                  static_cast<float*>(at(step.to.place(sizeof(float)))), step.to.plane, step.size,
                  rows, rows + step.size.extent.height, step.mixes});
}

void Executor::report(const plugin::Host& host) const {
  std::size_t reorders = 0;
  std::int64_t together = 0;
  std::int64_t replays = 0;
  for (const auto& [key, compiled] : programs_) {
    reorders = std::max(reorders, compiled.program.count_steps("reorder"));
    together = std::max(together, key.images);
    replays += compiled.replay ? 1 : 0;
  }
  host.counter("tiles", schedule_.tiles);
  host.counter("together", together);
  host.counter("reorders", reorders);
  host.counter("pool_bytes", pool_bytes());
  if (!backend_.traits().is_gpu) return;
  host.counter("host_bytes", on_host_.bytes);
  host.counter("graphs", replays);
}

}  // namespace vae
