// The interface between a decoder and a device. A Backend runs layers and moves data, in one dtype.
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
    std::string precision;  ///< The precision that is reported to the host.
    std::string identity;   ///< Whatever else affects the back end's speed, for a cache key.
    /// The device has memory of its own, and the functions below only queue their work.
    bool is_gpu = false;
    /// The memory that the back end needs in addition to every Footprint.
    std::size_t fixed_bytes = 0;
    std::size_t max_allocation = SIZE_MAX;
  };
  struct Footprint {
    std::size_t arena = 0;
    std::size_t code = 0;  ///< The bytes of generated code, which programs cannot share.
  };

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual Traits traits() const = 0;
  /// Reports the back end's remarks, and with `monitoring` its counters too.
  virtual void report(const decodebench::plugin::Host& host, bool monitoring) const = 0;
  /// Returns the work that was queued since the last call, by counter name.
  virtual std::map<std::string, double> take_work_counters() { return {}; }

  /// Moves the convolutions' weights out of `graph`. Sections find them by their layer's `output`.
  /// Each is packed for the algorithm that the job's `settings` name, or else that suits `shapes`.
  virtual void take_weights(Graph& graph, const LayerShapes& shapes,
                            const plugin::Arguments& settings) = 0;
  /// Returns the choices that take_weights would make without tuning. Decoders with equal choices
  /// can share their packed weights.
  [[nodiscard]] virtual std::vector<bool> packing_choices(const Graph& /*graph*/,
                                                          const LayerShapes& /*shapes*/) const {
    return {};
  }
  /// Packs the weights again. A decoder with `cache` off calls it before it plans each call.
  virtual void repack_weights() {}
  /// `graph` must outlive the program.
  virtual Program compile(const Graph& graph, Extent extent, std::int64_t images) = 0;
  /// Returns an upper bound on a program's memory, more cheaply than compiling it.
  virtual Footprint footprint(const Graph& graph, Extent extent, std::int64_t images) = 0;
  /// Records the commands that `work` queues, and returns a function that replays them more
  /// cheaply. The function is empty on a device where that gains nothing.
  virtual std::function<void()> capture(const std::function<void()>& /*work*/) { return {}; }

  /// Allocates memory for one step or one call, as a tensor library would.
  virtual Allocation allocate_temporary(std::size_t bytes) = 0;
  /// Allocates long-lived memory: zeroed on the device, or `on_host` and visible to the device.
  virtual Allocation allocate(std::size_t bytes, bool on_host) = 0;

  virtual void clear(void* data, std::size_t bytes) = 0;
  virtual void copy(const StridedCopy& spec, const void* from, void* to) = 0;
  virtual void blend(const Blend& spec) = 0;
  /// Computes from a whole NCHW image the state that a norm with `external_statistics` reads.
  virtual void compute_statistics(const Layer& norm, Shape shape, const void* from,
                                  void* state) = 0;
  [[nodiscard]] virtual std::size_t statistics_bytes(const Layer& norm, Shape shape) const = 0;

  /// Uploads and downloads run after all earlier work, and have finished when they return.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() {}
};

/// Opens a back end for "fp32", "tf32", "fp16" or "bf16". Throws plugin::Unsupported for a dtype
/// that the device lacks.
using OpenBackend = std::function<std::unique_ptr<Backend>(const std::string& dtype)>;

}  // namespace vae
