// What a decoder needs of a device, in one dtype: it runs layers, and moves data.
#pragma once

#include <decodebench/plugin.hpp>
#include <map>

#include "kernels/dtype.hpp"
#include "kernels/moves.hpp"
#include "vae/runtime/program.hpp"
#include "vae/workload/tasks.hpp"

namespace vae {

using Allocation = std::shared_ptr<void>;

class Backend {
 public:
  struct Traits {
    Dtype dtype = Dtype::fp32;
    std::string precision;  ///< as the host is told it
    std::string identity;   ///< whatever else decides its speed
    /// It has memory of its own, and its functions only queue their work.
    bool is_gpu = false;
    std::size_t fixed_bytes = 0;  ///< that it needs beside every Footprint
    std::size_t max_allocation = SIZE_MAX;
  };
  struct Footprint {
    std::size_t arena = 0;
    std::size_t code = 0;  ///< which programs cannot share
  };

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual Traits traits() const = 0;
  /// Its own remarks, and with `monitoring` its counters.
  virtual void report(const decodebench::plugin::Host& host, bool monitoring) const = 0;
  /// Counts of the work queued since the last call, by the names of counters.
  virtual std::map<std::string, double> take_work_counters() { return {}; }

  /// Moves the convolutions' weights out of `graph`. Sections find them by their layer's `output`.
  /// Each is packed for the way that suits `shapes`, or that the job's `settings` name.
  virtual void take_weights(Graph& graph, const LayerShapes& shapes,
                            const plugin::Arguments& settings) = 0;
  /// Equal for shapes for which take_weights would pack the weights alike, if nothing is tuned.
  [[nodiscard]] virtual std::vector<bool> packing_choices(const Graph& /*graph*/,
                                                          const LayerShapes& /*shapes*/) const {
    return {};
  }
  /// Before the plans of a decoder that keeps none are made again.
  virtual void repack_weights() {}
  /// `graph` must outlive the program.
  virtual Program compile(const Graph& graph, Extent extent, std::int64_t images) = 0;
  /// At least what `compile` would need, at less cost.
  virtual Footprint footprint(const Graph& graph, Extent extent, std::int64_t images) = 0;
  /// Records what `work` does, to do it again more cheaply. Empty where that gains nothing.
  virtual std::function<void()> capture(const std::function<void()>& /*work*/) { return {}; }

  /// For one step or one call, as a tensor library would give it.
  virtual Allocation allocate_temporary(std::size_t bytes) = 0;
  /// For good. The device's own is zeroed; that `on_host` can be reached by the device too.
  virtual Allocation allocate(std::size_t bytes, bool on_host) = 0;

  virtual void clear(void* data, std::size_t bytes) = 0;
  virtual void copy(const StridedCopy& spec, const void* from, void* to) = 0;
  virtual void blend(const Blend& spec) = 0;
  /// From a whole NCHW image, the state that a norm with `given_statistics` reads.
  virtual void compute_statistics(const Layer& norm, Shape shape, const void* from,
                                  void* state) = 0;
  [[nodiscard]] virtual std::size_t statistics_bytes(const Layer& norm, Shape shape) const = 0;

  /// These two come after all earlier work, and have finished when they return.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() {}
};

/// Takes "fp32", "tf32", "fp16" or "bf16", and throws plugin::Unsupported for one that it lacks.
using OpenBackend = std::function<std::unique_ptr<Backend>(const std::string& dtype)>;

}  // namespace vae
