#include "vae/runtime/choose_dtype.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "diskcache/diskcache.hpp"
#include "tensorfile/relative_l2.hpp"
#include "vae/families/load.hpp"
#include "vae/runtime/executor.hpp"
#include "vae/workload/this_library.hpp"

namespace vae {
namespace {

namespace fs = std::filesystem;
using Seconds = std::chrono::duration<double>;
using Times = std::map<std::string, double>;

/// The probe's error must be within this share of the tolerance, since other inputs may err more.
constexpr double error_margin = 0.8;
/// A coarser type must be faster by more than the noise.
constexpr double time_margin = 0.95;
/// A sampler's latent, in AutoencoderKL's space, has a standard deviation of up to this.
constexpr float max_latent_deviation = 8;
/// Most flat latents overflow SDXL's decoder in fp16, where white noise does not.
constexpr int flat_latents = 8;

/// Runs a small decode in one type, to measure its error and its time.
class Probe {
 public:
  Probe(Graph graph, const Optimisations& optimisations, std::unique_ptr<Backend> backend,
        JobShape shape)
      : backend_(std::move(backend)),
        optimisations_(optimisations),
        executor_(*backend_, optimisations_, counters_, progress_),
        plane_values_(shape.latent.area()) {
    backend_->take_weights(graph, {graph, shape, {}}, plugin::Arguments({}));
    latent_.resize(Shape{graph.latent_channels, shape.latent, shape.latent_frames}.size());
    picture_values_ = Shape{graph.output_channels(), shape.latent.times(graph.scale()),
                            graph.output_frames(shape.latent_frames)}
                          .size();
    from_ = backend_->allocate(latent_.size() * sizeof(float), false);
    to_ = backend_->allocate(picture_values_ * sizeof(float), false);
    executor_.plan(make_schedule(graph, backend_->traits().dtype, shape, {}));
    executor_.prepare();
  }

  std::vector<float> decode_noise(float deviation) {
    std::mt19937 random;  // The default seed gives the same probe every time.
    std::normal_distribution<float> noise(0, deviation);
    std::ranges::generate(latent_, [&] { return noise(random); });
    return decode();
  }

  /// Tries latents as large as a real one: noise, and flat ones like a picture's smooth regions.
  bool overflows() {
    const auto is_finite = [](float value) { return std::isfinite(value); };
    if (!std::ranges::all_of(decode_noise(max_latent_deviation), is_finite)) return true;
    std::mt19937 random;
    std::normal_distribution<float> level(0, max_latent_deviation);
    for (int i = 0; i < flat_latents; ++i) {
      for (auto plane = latent_.begin(); plane != latent_.end(); plane += plane_values_)
        std::fill_n(plane, plane_values_, level(random));
      if (!std::ranges::all_of(decode(), is_finite)) return true;
    }
    return false;
  }

  double best_time() { return std::min({time_once(), time_once(), time_once()}); }

 private:
  std::vector<float> decode() {
    backend_->upload(from_.get(), latent_.data(), latent_.size() * sizeof(float));
    time_once();
    std::vector<float> picture(picture_values_);
    backend_->download(picture.data(), to_.get(), picture.size() * sizeof(float));
    return picture;
  }

  double time_once() {
    Spans untimed(false);
    const auto start = std::chrono::steady_clock::now();
    executor_.run(from_.get(), to_.get(), untimed);
    backend_->wait();
    return Seconds(std::chrono::steady_clock::now() - start).count();
  }

  std::unique_ptr<Backend> backend_;
  Optimisations optimisations_;
  Counters counters_;
  Progress progress_;
  Executor executor_;
  std::int64_t plane_values_;
  std::vector<float> latent_;
  std::size_t picture_values_ = 0;
  Allocation from_;
  Allocation to_;
};

JobShape probe_shape(const Request& request, const Graph& graph, bool is_gpu) {
  const std::int64_t side = graph.is_streamed()
                                ? (is_gpu ? 256 : 64) / std::min<std::int64_t>(graph.scale(), 32)
                            : is_gpu ? 64
                                     : 16;
  const JobShape job = request.shape();
  return {1,
          {std::min(job.latent.height, side), std::min(job.latent.width, side)},
          std::min<std::int64_t>(job.latent_frames, 2)};
}

/// Caches the probes' times on disk for a day, so that every worker of a run chooses alike.
class CachedTimes {
 public:
  CachedTimes(const fs::path& cache, const std::string& probe_key) : cache_(cache / "probes") {
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    // Another build, or another number of threads, may rank the types differently.
    std::error_code ignored;
    const char* threads = std::getenv("OMP_NUM_THREADS");
    key_ = fmt::format("{} {} {} {}", host.data(), probe_key, threads != nullptr ? threads : "",
                       fs::last_write_time(this_library(), ignored).time_since_epoch().count());
    std::istringstream in(cache_.find(key_, std::chrono::days(1)).value_or(""));
    std::string name;
    for (double seconds = 0; in >> name >> seconds;) times_[name] = seconds;
  }

  double of(const std::string& dtype, Probe& probe) {
    if (times_.contains(dtype)) return times_.at(dtype);
    times_[dtype] = probe.best_time();
    std::string text;
    for (const auto& [name, seconds] : times_) text += fmt::format("{} {}\n", name, seconds);
    cache_.store(key_, text);
    return times_.at(dtype);
  }

 private:
  decodebench::DiskCache cache_;
  std::string key_;
  Times times_;
};

}  // namespace

DtypeChoice choose_dtype(const plugin::Job& job, const Graph& graph,
                         const Optimisations& optimisations, const OpenBackend& open) {
  if (!job.settings.has("tolerance")) {
    return {"fp32", "dtype auto: fp32, since the case gives no 'tolerance'"};
  }
  const Backend::Traits traits = open("fp32")->traits();
  const JobShape shape = probe_shape(Request(job), graph, traits.is_gpu);
  CachedTimes times(
      job.host.cache_folder(),
      fmt::format("{} {} {} {} {} {:d}{:d}{:d}{:d}{:d}", traits.identity, fingerprint(graph),
                  shape.latent.height, shape.latent.width, shape.latent_frames,
                  optimisations.memory_pool, optimisations.blocked_layout, optimisations.cache,
                  optimisations.captures_graph, optimisations.winograd));
  std::vector<float> want;
  double fp32_time = 0;
  double best_time = 0;
  DtypeChoice choice{"fp32"};
  std::vector<std::string> findings;
  for (const std::string dtype : {"fp32", "tf32", "fp16", "bf16"}) try {
      Probe probe(graph, optimisations, open(dtype), shape);
      if (want.empty()) {
        want = probe.decode_noise(1);
        fp32_time = best_time = times.of(dtype, probe);
        continue;
      }
      const double error = decodebench::tensorfile::relative_l2(probe.decode_noise(1), want);
      if (!std::isfinite(error) || (dtype == "fp16" && probe.overflows())) {
        findings.push_back(dtype + " overflows");
      } else if (error > error_margin * job.settings.real("tolerance")) {
        findings.push_back(fmt::format("{} errs by {:.1e}", dtype, error));
      } else {
        const double time = times.of(dtype, probe);
        findings.push_back(fmt::format("{} is {:.2f}x at {:.1e}", dtype, fp32_time / time, error));
        if (time < time_margin * best_time)
          std::tie(choice.dtype, best_time) = std::pair(dtype, time);
      }
    } catch (const plugin::Unsupported&) {
      if (want.empty()) throw;
    }
  choice.reason =
      fmt::format("dtype auto: {}; on a probe, {}", choice.dtype, fmt::join(findings, ", "));
  return choice;
}

}  // namespace vae
