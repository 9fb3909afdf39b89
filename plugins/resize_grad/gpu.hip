// resize_grad on a GPU. Every thread gathers one value, so there are no atomics.
#include <optional>

#include "kernels/hip/kernel.hpp"
#include "resize_grad/cubic.hpp"

namespace resize_grad {
namespace {

using namespace gpu;
using plugin::Tensors;

/// The range [begin, end) of resized pixels that may have a tap on this source pixel.
struct Candidates {
  __device__ Candidates(int pixel, const Axis& axis) {
    begin = pixel < 3 ? 0 : (pixel - 3) * axis.resized / axis.source;
    end = pixel + 4 > axis.source ? axis.resized : (pixel + 3) * axis.resized / axis.source + 1;
    if (end > axis.resized) end = axis.resized;
  }

  int begin;
  int end;
};

template <class Indexing>
__device__ float weight_of(int pixel, int i, const Axis& axis) {
  const SamplePoint point = Indexing::point(i, axis);
  float weight = 0;
#pragma unroll
  for (int tap = 0; tap < 4; ++tap)
    weight += point.pixel(tap, axis) == pixel ? point.weight(tap) : 0;
  return weight;
}

template <class Indexing>
__global__ void gather_kernel(const float* dy, float* dx, std::int64_t count, Axis down,
                              Axis across) {
  const std::int64_t index = global_thread_index();
  if (index >= count) return;
  const auto x = static_cast<int>(index % across.source);
  const auto y = static_cast<int>(index / across.source % down.source);
  dy += index / across.source / down.source * down.resized * across.resized;
  const Candidates rows(y, down);
  const Candidates columns(x, across);
  float sum = 0;
  for (int i = rows.begin; i < rows.end; ++i) {
    const float row = weight_of<Indexing>(y, i, down);
    for (int j = columns.begin; row != 0 && j < columns.end; ++j) {
      sum += row * weight_of<Indexing>(x, j, across) * dy[i * across.resized + j];
    }
  }
  dx[index] = sum;
}

struct DeviceTaps {
  const int* first;
  const int* count;
  const float* weights;
  int max_count;
};

/// Computes the gradient along one axis, whose pixels are `step` values apart.
__global__ void axis_kernel(const float* from, float* to, std::int64_t count, Axis axis,
                            std::int64_t step, DeviceTaps taps) {
  const std::int64_t index = global_thread_index();
  if (index >= count) return;
  const std::int64_t pixel = index / step % axis.source;
  from += (index / step / axis.source * axis.resized + taps.first[pixel]) * step + index % step;
  float sum = 0;
  for (int i = 0; i < taps.count[pixel]; ++i)
    sum += taps.weights[pixel * taps.max_count + i] * from[i * step];
  to[index] = sum;
}

template <class Indexing>
class Gather {
 public:
  explicit Gather(const plugin::Job& job) : sizes_(job), stream_(job.stream) {
    use_device(job.inputs[0].raw().device_id);
  }

  void plan() { sizes_.plan(); }

  void run(Tensors inputs, Tensors outputs) const {
    const auto count = static_cast<std::int64_t>(outputs[0].size());
    launch(gather_kernel<Indexing>, blocks_for(count), stream_, inputs[0].values<float>().data(),
           outputs[0].values<float>().data(), count, sizes_.down, sizes_.across);
  }

 private:
  Sizes sizes_;
  Stream stream_;
};

class Separable {
 public:
  explicit Separable(const plugin::Job& job) : sizes_(job), stream_(job.stream) {
    use_device(job.inputs[0].raw().device_id);
  }

  void plan() {
    rows_.emplace(sizes_.down);
    columns_.emplace(sizes_.across);
  }

  void prepare() {
    on_device_[0] = upload_taps(*rows_);
    on_device_[1] = upload_taps(*columns_);
    intermediate_ = allocate(intermediate_count() * sizeof(float));
  }

  void run(Tensors inputs, Tensors outputs) const {
    auto* const intermediate = static_cast<float*>(intermediate_.get());
    const auto count = static_cast<std::int64_t>(outputs[0].size());
    launch(axis_kernel, blocks_for(intermediate_count()), stream_, inputs[0].values<float>().data(),
           intermediate, intermediate_count(), sizes_.down, sizes_.across.resized, on_device_[0]);
    launch(axis_kernel, blocks_for(count), stream_, intermediate, outputs[0].values<float>().data(),
           count, sizes_.across, 1, on_device_[1]);
  }

 private:
  [[nodiscard]] std::int64_t intermediate_count() const {
    return sizes_.planes * sizes_.down.source * sizes_.across.resized;
  }

  template <class T>
  const T* upload_array(const std::vector<T>& values) {
    return static_cast<const T*>(
        allocations_.emplace_back(upload(values.data(), values.size() * sizeof(T))).get());
  }
  DeviceTaps upload_taps(const Taps& taps) {
    return {upload_array(taps.first), upload_array(taps.count), upload_array(taps.weights),
            taps.max_count};
  }

  Sizes sizes_;
  Stream stream_;
  std::optional<Taps> rows_;
  std::optional<Taps> columns_;
  std::vector<Memory> allocations_;
  DeviceTaps on_device_[2] = {};
  Memory intermediate_;
};

}  // namespace

std::vector<dcb_variant> gpu_variants() {
  return {
      plugin::variant<Gather<FloatIndexing>>("resize_grad", "float_indexing", "hip", float_help),
      plugin::variant<Gather<IntIndexing>>("resize_grad", "int_indexing", "hip", int_help),
      plugin::variant<Separable>("resize_grad", "separable", "hip", separable_help)};
}

}  // namespace resize_grad
