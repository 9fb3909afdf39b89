// Shows how the layers of `sd` at 512x512 divide among more threads than this machine may have, and
// what share of a decode runs outside any parallel region. Run it as `./dev threads [COUNT]`.
#include <dlfcn.h>
#include <fmt/core.h>
#include <omp.h>

#include <chrono>
#include <ctime>
#include <numeric>
#include <random>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd.hpp"
#include "vae/cpu/backend.hpp"
#include "vae/families/load.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

Seconds in_parallel;
std::vector<double> thread_seconds;

double own_cpu_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

struct Region {
  void (*work)(void*);
  void* data;
};

/// A layer's CPU time on each thread: the least of several decodes.
using Loads = std::map<std::string, std::vector<double>>;

/// Returns the share of the time that was serial.
double decode(vae::Backend& backend, const vae::Graph& graph, int threads, Loads& loads) {
  omp_set_num_threads(threads);
  vae::Program program = backend.compile(graph, {64, 64}, 1);
  program.prepare();
  std::vector<float> latent(std::size_t{4} * 64 * 64);
  std::ranges::generate(latent, [random = std::mt19937(1)]() mutable {
    return std::normal_distribution<float>()(random);
  });
  std::vector<float> picture(std::size_t{3} * 512 * 512);
  const auto arena = backend.allocate(program.arena_bytes(), false);
  program.bind({latent.data(), nullptr, picture.data(), nullptr}, arena.get());
  vae::Spans untimed(false);
  Loads taken;
  in_parallel = {};
  const auto start = Clock::now();
  for (std::size_t step = 0; step < program.step_count(); ++step) {
    std::vector<double>& own = taken[std::string(program.layer_of(step))];
    own.resize(threads);
    thread_seconds.swap(own);
    program.run_steps(step, step + 1, untimed, {});
    thread_seconds.swap(own);
  }
  const double serial = 1 - in_parallel / (Clock::now() - start);
  for (const auto& [name, own] : taken) {
    std::vector<double>& least = loads.try_emplace(name, own).first->second;
    std::ranges::transform(least, own, least.begin(), std::ranges::min);
  }
  return serial;
}

}  // namespace

/// Stands in front of the OpenMP library's function, through which every parallel region starts.
extern "C" [[gnu::visibility("default")]] void GOMP_parallel(void (*work)(void*), void* data,
                                                             unsigned threads, unsigned flags) {
  static auto* const real =
      reinterpret_cast<decltype(&GOMP_parallel)>(::dlsym(RTLD_NEXT, "GOMP_parallel"));
  if (thread_seconds.empty() || threads == 1) return real(work, data, threads, flags);
  Region region{work, data};
  const auto timed = [](void* given) {
    const double before = own_cpu_seconds();
    static_cast<Region*>(given)->work(static_cast<Region*>(given)->data);
    thread_seconds[omp_get_thread_num()] += own_cpu_seconds() - before;
  };
  const auto start = Clock::now();
  real(timed, &region, threads, flags);
  in_parallel += Clock::now() - start;
}

int main(int count, char** words) try {
  const std::vector<std::string> given(words, words + count);
  const int threads = count > 2 ? std::stoi(given[2]) : 16;
  const int cores = omp_get_max_threads();
  const vae::Optimisations optimisations{.blocked_layout = true,
                                         .cache = true,
                                         .fold_upsampling = true,
                                         .fused_norm = true,
                                         .fused_epilogue = true,
                                         .winograd = true};
  const vae::JobShape job{.latent = {64, 64}};
  vae::Graph graph = vae::load_graph(vae::synthetic_weights("sd", given.at(1)));
  optimisations.apply_passes(graph, job);
  const vae::LayerShapes shapes(graph, job, {});
  const auto backend = vae::cpu::backend_for(optimisations)("fp32");
  backend->take_weights(graph, shapes, decodebench::plugin::Arguments({}));

  Loads real;
  const double serial = decode(*backend, graph, cores, real);
  Loads loads;
  for (int round = 0; round < 3; ++round) decode(*backend, graph, threads, loads);

  const auto sum = [](const std::vector<double>& all) {
    return std::reduce(all.begin(), all.end());
  };
  fmt::print(
      "| Layer | CPU time | Busiest of {} threads, over the mean | From |\n|---|--:|--:|---|\n",
      threads);
  double total = 0;
  double slowest = 0;
  for (const vae::Layer& layer : graph.layers) {
    const double seconds = sum(real.at(layer.name));
    if (seconds == 0) continue;
    // Threads that take their work as they come would not share it evenly on too few cores.
    const kernels::Shape source = shapes.source_of(layer);
    const std::int64_t items = source.extent.area() / kernels::cpu::simd::queries;
    std::optional<double> planned;
    if (layer.op == vae::Op::attention) {
      const std::int64_t most = (items + threads - 1) / threads;
      planned = static_cast<double>(most * threads) / static_cast<double>(items);
    } else if (layer.kernel == 3 && kernels::cpu::winograd_supports(layer.in_channels)) {
      const std::vector<float> weight(layer.channels * layer.in_channels * 9);
      planned = kernels::cpu::Winograd(weight, {}, source, layer.folded, {}).imbalance(source);
    }
    const std::vector<double>& own = loads.at(layer.name);
    const double imbalance = planned.value_or(std::ranges::max(own) * threads / sum(own));
    fmt::print("| {} | {:.1f} ms | {:.2f} | {} |\n", layer.name, 1e3 * seconds, imbalance,
               planned ? "the schedule" : "the threads' CPU times");
    total += seconds;
    slowest += seconds * imbalance;
  }
  fmt::print("\nWeighted by time, that is {:.3f}. On {} threads, {:.3f}% of a decode was serial.\n",
             slowest / total, cores, 100 * serial);
  return serial < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
