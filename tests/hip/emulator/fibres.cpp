#include "tests/hip/emulator/fibres.hpp"

#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <vector>

dim3 threadIdx;
dim3 blockIdx;

namespace hip_emulator {
namespace {

using boost::context::fiber;

struct Meeting {
  std::size_t waiting = 0;
  std::size_t generation = 0;
};

struct Thread {
  fiber context;  // the thread's while it waits, and the scheduler's while it runs
  bool finished = false;
  const Meeting* waits_at = nullptr;
  std::size_t generation = 0;

  [[nodiscard]] bool can_run() const {
    return !finished && (waits_at == nullptr || waits_at->generation != generation);
  }
};

/// Fibres are kept from one block to the next, since making them costs more than most kernels.
struct Block {
  const std::function<void()>* kernel = nullptr;
  std::vector<Thread> threads;
  std::vector<void*> lanes;
  std::vector<Meeting> waves;
  Meeting barrier;
  std::size_t wave_size = 0;
};

Block& block() {
  static auto* const only = new Block;  // never destroyed: its fibres never end
  return *only;
}

void switch_over(Thread& thread) {
  fiber other = std::move(thread.context);
  thread.context = std::move(other).resume();
}

/// True for the last of `count` threads to come, which does not wait.
bool meet(Meeting& meeting, std::size_t count) {
  if (++meeting.waiting == count) {
    meeting = {0, meeting.generation + 1};
    return true;
  }
  Thread& self = block().threads[threadIdx.x];
  self.waits_at = &meeting;
  self.generation = meeting.generation;
  switch_over(self);
  return false;
}

void make_threads(std::size_t count) {
  Block& b = block();
  if (!b.threads.empty()) return;
  b.threads.resize(count);
  b.lanes.resize(count);
  for (Thread& thread : b.threads) {
    // Odd sizes keep the stacks' tops from sharing cache sets.
    const std::size_t stack = 65536 + 64 * static_cast<std::size_t>(&thread - b.threads.data());
    thread.context = fiber(std::allocator_arg, boost::context::fixedsize_stack(stack),
                           [&thread](fiber&& scheduler) -> fiber {
                             thread.context = std::move(scheduler);
                             while (true) {
                               (*block().kernel)();
                               thread.finished = true;
                               switch_over(thread);
                             }
                           });
  }
}

/// Each wavefront runs as far as it can before the next starts, which exposes missing barriers.
void run_block() {
  Block& b = block();
  for (Thread& thread : b.threads) thread.finished = false;
  std::size_t left = b.threads.size();
  while (left > 0) {
    bool moved = false;
    for (std::size_t first = 0; first < b.threads.size(); first += b.wave_size) {
      for (bool again = true; again;) {
        again = false;
        for (std::size_t number = first; number < first + b.wave_size; ++number) {
          Thread& thread = b.threads[number];
          if (!thread.can_run()) continue;
          thread.waits_at = nullptr;
          threadIdx.x = static_cast<unsigned>(number);
          switch_over(thread);
          left -= thread.finished ? 1 : 0;
          again = moved = true;
        }
      }
    }
    if (!moved) fault("some threads wait at a barrier or an instruction that others never reach");
  }
}

}  // namespace

void fault(const char* what) {
  std::fprintf(stderr, "HIP emulator: %s\n", what);
  std::abort();
}

void run_grid(dim3 grid, int threads, int wave_size, const std::function<void()>& kernel) {
  make_threads(threads);
  Block& b = block();
  if (std::ssize(b.threads) != threads) fault("every block must have the same size");
  b.kernel = &kernel;
  b.wave_size = wave_size;
  b.waves.assign(threads / wave_size, {});
  for (blockIdx.z = 0; blockIdx.z < grid.z; ++blockIdx.z) {
    for (blockIdx.y = 0; blockIdx.y < grid.y; ++blockIdx.y) {
      for (blockIdx.x = 0; blockIdx.x < grid.x; ++blockIdx.x) run_block();
    }
  }
}

void with_whole_wave(void* own, void (*act)(std::span<void* const>)) {
  Block& b = block();
  const std::size_t wave = threadIdx.x / b.wave_size;
  b.lanes[threadIdx.x] = own;
  if (meet(b.waves[wave], b.wave_size))
    act(std::span(b.lanes).subspan(wave * b.wave_size, b.wave_size));
}

}  // namespace hip_emulator

// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __syncthreads() {
  hip_emulator::meet(hip_emulator::block().barrier, hip_emulator::block().threads.size());
}
