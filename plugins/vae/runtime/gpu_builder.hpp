// The base of the HIP and Vulkan compilers. Its tensors are NHWC or NCHW, with padded channels.
#pragma once

#include <map>

#include "kernels/gpu_tensor.hpp"
#include "vae/runtime/move_step.hpp"
#include "vae/runtime/program_builder.hpp"

namespace vae {

class GpuBuilder : public ProgramBuilder {
 protected:
  using Convert = std::function<void(const Tensor& from, const Tensor& to)>;

  /// A tensor in one of the program's buffers, whose address is known only when the program runs.
  struct BufferTensor {
    [[nodiscard]] Tensor in(Addresses at) const {
      Tensor placed = tensor;
      placed.data = at[buffer];
      return placed;
    }

    std::size_t buffer = 0;
    Tensor tensor;
  };

  /// A buffer of a value's moments, with `parts` partial results for each channel.
  struct MomentsBuffer {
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

  /// Emits the whole program. It converts the sources, calls `lower` with each layer and its input
  /// to get the layer's result, and converts the last result into the output.
  template <class Lower>
  void build(Extent extent, std::int64_t images, const Lower& lower) {
    std::size_t buffer = Program::input;
    for (const auto& [source, channels] : graph_.sources()) {
      if (images == 0) break;
      const Dtype dtype = source == latent_value ? Dtype::fp32 : dtype_;
      const BufferTensor input{buffer++, {nullptr, dtype, {channels, extent, images}}};
      values_[source] = relayout(input, new_tensor(input.tensor.shape, channels_last_));
    }
    for_each_layer([&](const Layer& layer) {
      values_[layer.output] =
          lower(layer, layer.input == no_value ? empty_tensor() : values_[layer.input]);
    });
    const BufferTensor& nhwc = values_[graph_.result()];
    Tensor result{nullptr, graph_.is_picture ? Dtype::fp32 : dtype_, nhwc.tensor.shape};
    result.shape.channels = graph_.output_channels();
    if (result.shape.images > 0) relayout(nhwc, {Program::output, result});
  }

  [[nodiscard]] bool channels_last() const { return channels_last_; }
  [[nodiscard]] const BufferTensor& value(ValueId id) const { return values_[id]; }

  BufferTensor new_tensor(Shape shape, bool nhwc) {
    shape.channels = padded_channels(shape.channels);
    const Tensor tensor{nullptr, dtype_, shape, nhwc};
    return {new_buffer(tensor.bytes()), tensor};
  }
  /// Makes a tensor for the layer's result, in the layout of its input.
  BufferTensor new_result(const Layer& layer, const BufferTensor& x) {
    return new_tensor(layer.result(x.tensor.shape), x.tensor.channels_last);
  }
  /// Returns `x` itself if the layer can work in place. In NCHW it never does, since an eager
  /// framework makes a new tensor for every operation.
  BufferTensor result_for(const Layer& layer, const BufferTensor& x) {
    return channels_last_ && is_last_use(layer.input) ? x : new_result(layer, x);
  }
  BufferTensor to_layout(const BufferTensor& x, bool nhwc) {
    return x.tensor.channels_last == nhwc ? x : relayout(x, new_tensor(x.tensor.shape, nhwc));
  }
  BufferTensor move(const Layer& layer, const BufferTensor& input, const CopyStrided& copy) {
    const BufferTensor x = to_layout(input, channels_last_);
    const BufferTensor y = layer.moves.result.images > 0
                               ? new_tensor(layer.moves.result, channels_last_)
                               : empty_tensor();
    emit(move_step(layer.moves, {channels_last_ ? 0 : 1, size_of(dtype_), padded_channels(1)},
                   x.buffer, y.buffer, copy));
    return y;
  }

  std::map<ValueId, MomentsBuffer>
      moments_;  ///< The moments that convolutions gathered as they wrote these values.

 private:
  /// Returns a tensor with no frames.
  [[nodiscard]] BufferTensor empty_tensor() const {
    return {Program::state, {nullptr, dtype_, {0, {}, 0}, channels_last_}};
  }
  BufferTensor relayout(const BufferTensor& x, const BufferTensor& y) {
    emit({"reorder", {x.buffer, y.buffer}, [=, convert = convert_](Addresses at) {
            convert(x.in(at), y.in(at));
          }});
    return y;
  }

  const Graph& graph_;
  Dtype dtype_;
  bool channels_last_;
  Convert convert_;
  std::vector<BufferTensor> values_;
};

}  // namespace vae
