#include "vae/runtime/decoder.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <utility>

#include "vae/runtime/choose_approach.hpp"
#include "vae/runtime/choose_dtype.hpp"

namespace vae {

Decoder::Decoder(const plugin::Job& job, const Optimisations& optimisations, OpenBackend open)
    : job_(job),
      request_(job),
      optimisations_(optimisations),
      open_(std::move(open)),
      progress_(job.host) {
  const bool names_dtype = job.options.has("dtype") && !job.options.is("dtype", "auto");
  backend_ = open_(names_dtype ? job.options.text("dtype") : "fp32");
  spans_ = Spans(optimisations.monitoring && !backend_->traits().is_gpu);
}

void Decoder::load() {
  graph_ = request_.load();
  optimisations_.apply_passes(graph_, request_.shape());
  if (job_.options.is("dtype", "auto")) {
    const DtypeChoice choice = choose_dtype(job_, graph_, optimisations_, open_);
    backend_ = open_(choice.dtype);
    dtype_reason_ = choice.reason;
  }
  backend_->take_weights(graph_, shapes_of(graph_), job_.settings);
}

bool Decoder::borrow_weights(const Decoder& lender) {
  const Graph& graph = lender.graph_;
  const auto is_still = [](const Decoder& decoder) {
    return decoder.request_.shape().latent_frames == 1;
  };
  if (is_still(*this) != is_still(lender)) return false;
  if (lender.backend_->packing_choices(graph, shapes_of(graph)) !=
      lender.backend_->packing_choices(graph, lender.shapes_of(graph))) {
    return false;
  }
  graph_ = graph;
  backend_ = lender.backend_;
  dtype_reason_ = lender.dtype_reason_;
  return true;
}

void Decoder::plan() {
  approach_ = choose_approach(request_, graph_, optimisations_, *backend_);
  executor_.emplace(*backend_, optimisations_, counters_, progress_);
  make_plans();
  // Drop a pool too large to allocate, unless there is a budget, which only the pool can keep.
  if (executor_->pool_bytes() > backend_->traits().max_allocation && !request_.has_budget()) {
    optimisations_.memory_pool = false;
    pool_too_large_ = true;
    make_plans();
  }
}

void Decoder::make_plans() {
  executor_->plan(make_schedule(graph_, backend_->traits().dtype, request_.shape(), approach_));
}

void Decoder::prepare() {
  if (!optimisations_.cache) return;
  executor_->prepare();
  ::malloc_trim(0);
}

void Decoder::run(plugin::Tensors inputs, plugin::Tensors outputs) {
  if (optimisations_.cache) {
    ++counters_.masks.hits;
  } else {
    spans_.time("plan", [&] {
      backend_->repack_weights();
      make_plans();
      executor_->prepare();
    });
  }
  const std::int64_t step = executor_->schedule().images;
  if (progress_.is_wanted()) {
    progress_.begin(executor_->step_count() *
                    static_cast<std::size_t>(request_.shape().batch / step));
  }
  for (std::int64_t image = 0; image < request_.shape().batch; image += step) {
    executor_->run(&inputs[0].values<float>()[image * request_.latent().size()],
                   &outputs[0].values<float>()[image * request_.picture().size()], spans_);
    ++runs_since_report_;
  }
}

void Decoder::report(plugin::Host host) {
  request_.report_tiling(host, approach_.tiling);
  explain_approach(host, request_, optimisations_, approach_, executor_->schedule().tiles);
  host.precision(backend_->traits().precision);
  if (!dtype_reason_.empty()) host.remark(dtype_reason_);
  if (pool_too_large_) host.remark("memory_pool is off, since no buffer here can hold the pool");
  backend_->report(host, optimisations_.monitoring);
  if (const auto [hits, misses] = counters_.tiles; hits + misses > 0) {
    const double rate = static_cast<double>(hits) / static_cast<double>(hits + misses);
    counters_.tiles.report(host, "tile_cache");
    host.counter("tile_cache_hit_rate", rate);
    host.remark(fmt::format("tile cache: {:.0f}% hits, warm-up and checks included", 100 * rate));
  }
  if (!optimisations_.monitoring) return;
  counters_.report(host);
  executor_->report(host);
  report_spans(host);
}

/// Waiting for a GPU after each layer would slow the timed calls, so its spans come from one more,
/// untimed decode.
void Decoder::report_spans(const plugin::Host& host) {
  const auto runs = static_cast<double>(std::exchange(runs_since_report_, 0));
  if (!backend_->traits().is_gpu) return spans_.report(host);
  const std::size_t bytes = executor_->schedule().images * sizeof(float);
  const Allocation latents = backend_->allocate(request_.latent().size() * bytes, false);
  const Allocation pictures = backend_->allocate(request_.picture().size() * bytes, false);
  backend_->wait();
  Spans spans(true, [this] { backend_->wait(); });
  backend_->take_work_counters();
  executor_->run(latents.get(), pictures.get(), spans, false);
  spans.report(host, runs);
  const std::int64_t runs_per_call = request_.shape().batch / executor_->schedule().images;
  for (const auto& [name, count] : backend_->take_work_counters())
    host.counter(name.c_str(), count * static_cast<double>(runs_per_call));
}

}  // namespace vae
