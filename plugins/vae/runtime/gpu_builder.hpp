// What the lowerings for GPUs share: tensors with padded channels, in NHWC or NCHW.
#pragma once

#include <map>

#include "kernels/gpu_tensor.hpp"
#include "vae/runtime/move_step.hpp"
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
      if (images == 0) break;
      const Dtype dtype = source == latent_value ? Dtype::fp32 : dtype_;
      const Placed given{buffer++, {nullptr, dtype, {channels, extent, images}}};
      values_[source] = relayout(given, fresh(given.tensor.shape, channels_last_));
    }
    for_each_layer([&](const Layer& layer) {
      values_[layer.output] =
          lower(layer, layer.input == no_value ? unused() : values_[layer.input]);
    });
    const Placed& last = values_[graph_.result()];
    Tensor result{nullptr, graph_.is_picture ? Dtype::fp32 : dtype_, last.tensor.shape};
    result.shape.channels = graph_.output_channels();
    if (result.shape.images > 0) relayout(last, {Program::output, result});
  }

  [[nodiscard]] bool channels_last() const { return channels_last_; }
  [[nodiscard]] const Placed& value(ValueId id) const { return values_[id]; }

  Placed fresh(Shape shape, bool last) {
    shape.channels = padded_channels(shape.channels);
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
  Placed move(const Layer& layer, const Placed& given, const CopyStrided& copy) {
    const Placed x = as(given, channels_last_);
    const Placed y =
        layer.moves.result.images > 0 ? fresh(layer.moves.result, channels_last_) : unused();
    emit(move_step(layer.moves, {channels_last_ ? 0 : 1, size_of(dtype_), padded_channels(1)},
                   x.buffer, y.buffer, copy));
    return y;
  }

  std::map<ValueId, Gathered> moments_;  ///< as the convolutions that made the values gathered them

 private:
  /// A tensor of no frames.
  [[nodiscard]] Placed unused() const {
    return {Program::state, {nullptr, dtype_, {0, {}, 0}, channels_last_}};
  }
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
