// What the lowerings for GPUs share: tensors with padded channels, in NHWC or NCHW.
#pragma once

#include <map>

#include "kernels/gpu_tensor.hpp"
#include "vae/runtime/frame_steps.hpp"
#include "vae/runtime/program_builder.hpp"

namespace vae {

class GpuBuilder : public ProgramBuilder {
 protected:
  using Convert = std::function<void(const Tensor& from, const Tensor& to)>;

  struct Placed {
    [[nodiscard]] Tensor in(Addresses at) const {
      Tensor placed = tensor;
      placed.data = at[buffer];
      return placed;
    }

    std::size_t buffer = 0;
    Tensor tensor;
  };

  /// The moments of a value, in `parts` for each channel.
  struct Gathered {
    std::size_t buffer = 0;
    std::int64_t parts = 0;
  };

  GpuBuilder(const Graph& graph, Dtype dtype, bool channels_last, Convert convert)
      : ProgramBuilder(graph),
        graph_(graph),
        dtype_(dtype),
        channels_last_(channels_last),
        convert_(std::move(convert)),
        values_(graph.value_count()) {}

  /// Brings the sources in, has `lower` turn each layer and its input into its result, and writes
  /// the last one out.
  template <class Lower>
  void build(Extent extent, std::int64_t images, const Lower& lower) {
    std::size_t buffer = Program::input;
    for (const auto& [source, channels] : graph_.sources()) {
      const Dtype dtype = source == latent_value ? Dtype::fp32 : dtype_;
      const Placed given{buffer++, {nullptr, dtype, {channels, extent, images}}};
      values_[source] = relayout(given, fresh(given.tensor.shape, channels_last_));
    }
    for_each_layer(
        [&](const Layer& layer) { values_[layer.output] = lower(layer, values_[layer.input]); });
    Tensor result{nullptr, graph_.is_picture ? Dtype::fp32 : dtype_, values_.back().tensor.shape};
    result.shape.channels = graph_.output_channels();
    relayout(values_.back(), {Program::output, result});
  }

  [[nodiscard]] bool channels_last() const { return channels_last_; }
  [[nodiscard]] const Placed& value(ValueId id) const { return values_[id]; }

  Placed fresh(Shape shape, bool last) {
    shape.channels = padded(shape.channels);
    const Tensor tensor{nullptr, dtype_, shape, last};
    return {new_buffer(tensor.bytes()), tensor};
  }
  /// For the layer's result, in the layout of its input.
  Placed like(const Layer& layer, const Placed& x) {
    return fresh(layer.result(x.tensor.shape), x.tensor.channels_last);
  }
  /// An eager framework makes a new tensor for every operation, and so does the NCHW form.
  Placed result_for(const Layer& layer, const Placed& x) {
    return channels_last_ && dies_here(layer.input) ? x : like(layer, x);
  }
  Placed as(const Placed& x, bool last) {
    return x.tensor.channels_last == last ? x : relayout(x, fresh(x.tensor.shape, last));
  }
  static Frames frames_of(const Placed& x) {
    return {x.buffer, x.tensor.shape, x.tensor.channels_last, size_of(x.tensor.dtype)};
  }

  std::map<ValueId, Gathered> moments_;  ///< as the convolutions that made the values gathered them

 private:
  Placed relayout(const Placed& x, const Placed& y) {
    emit({"reorder", {x.buffer, y.buffer}, [=, convert = convert_](Addresses at) {
            convert(x.in(at), y.in(at));
          }});
    return y;
  }

  const Graph& graph_;
  Dtype dtype_;
  bool channels_last_;
  Convert convert_;
  std::vector<Placed> values_;
};

}  // namespace vae
