#include "vae/vulkan/compile.hpp"

#include <utility>

#include "vae/runtime/gpu_builder.hpp"

namespace vae::vulkan {
namespace {

class Compiler : public GpuBuilder {
 public:
  Compiler(Gpu& gpu, const Graph& graph, const Weights& weights, const Setup& setup, Extent extent,
           std::int64_t images)
      : GpuBuilder(graph, setup.dtype, setup.channels_last,
                   [&gpu](const Tensor& from, const Tensor& to) { convert(gpu, from, to); }),
        gpu_(&gpu),
        weights_(weights) {
    const auto always = [](const auto&... /*layers*/) { return true; };
    if (setup.fuses_norms && setup.channels_last)
      fusion_ = plan_norm_fusion(graph, {.can_fuse = always, .can_apply = always});
    build(extent, images,
          [this](const Layer& layer, const BufferTensor& x) { return lower(layer, x); });
  }

 private:
  BufferTensor lower(const Layer& layer, const BufferTensor& x) {
    switch (layer.op) {
      case Op::conv: return conv(layer, to_layout(x, true));
      case Op::group_norm: return group_norm(layer, x);
      case Op::rms_norm: return rms_norm_layer(layer, x);
      case Op::move: return move(layer, x, std::bind_front(copy, std::ref(*gpu_)));
      case Op::upsample: return upsample_layer(layer, x);
      case Op::attention: return attention_layer(layer, to_layout(x, true));
      case Op::activation:
      case Op::add: return pointwise_layer(layer, x, result_for(layer, x), {});
      case Op::frame_stack:
      case Op::shuffle:
      case Op::pad_or_crop: break;
    }
    throw_unsupported_layer(layer, "the Vulkan decoder");
  }

  /// Applies `norm` if there is one, then the layer's skip and activation, from `x` into `y`.
  BufferTensor pointwise_layer(const Layer& layer, const BufferTensor& x, const BufferTensor& y,
                               std::optional<Statistics> norm) {
    const bool skips = layer.skip != no_value;
    const std::size_t skip = skips ? value(layer.skip).buffer : x.buffer;
    emit(layer, {x.buffer, skip, y.buffer, norm ? norm->buffer : x.buffer},
         [=, &layer, gpu = gpu_](Addresses at) {
           pointwise(*gpu, x.in(at),
                     {norm ? at[norm->buffer] : nullptr, norm ? norm->stride : 0, layer.activation},
                     skips ? at[skip] : nullptr, at[y.buffer]);
         });
    return y;
  }

  /// The kernel is NHWC, so an NCHW tensor is converted before and after, as vendors' libraries do.
  BufferTensor conv(const Layer& layer, const BufferTensor& x) {
    const LayerWeights& weights = weights_.at(layer.output);
    const Shape source = x.tensor.shape;
    const BufferTensor y = new_tensor(layer.result(source), true);
    const bool skips = channels_last() && layer.skip != no_value;
    const bool relu = channels_last() && layer.activation == Activation::relu;
    const std::size_t skip = skips ? value(layer.skip).buffer : x.buffer;
    const std::optional<Statistics> norm = std::exchange(deferred_, std::nullopt);
    MomentsBuffer moments{y.buffer};
    if (fusion_.gathering_convs.contains(layer.output)) {
      moments = new_moments(y.tensor.shape, weights.product->moment_parts(source.extent));
      moments_[layer.output] = moments;
    }
    emit({kind_name(layer.op),
          {x.buffer, skip, y.buffer, moments.buffer, norm ? norm->buffer : x.buffer},
          [=, &weights, gpu = gpu_](Addresses at) {
            weights.product->run(
                *gpu,
                {.source = at[x.buffer],
                 .extent = source.extent,
                 .out_extent = source.extent,
                 .images = source.images,
                 .filters = weights.weight.get(),
                 .result = at[y.buffer],
                 .bias = weights.bias.get(),
                 .skip = skips ? at[skip] : nullptr,
                 .relu = relu,
                 .norm = norm ? NormStatistics{at[norm->buffer], norm->stride, norm->activation}
                              : NormStatistics{},
                 .moments = moments.parts > 0 ? at[moments.buffer] : nullptr});
          },
          [&weights, gpu = gpu_] { gpu->shader_for(weights.product->kernel()); }});
    const BufferTensor back = to_layout(y, channels_last());
    const bool done =
        channels_last() || (layer.skip == no_value && layer.activation == Activation::none);
    return done ? back : pointwise_layer(layer, back, back, {});
  }

  MomentsBuffer new_moments(Shape shape, std::int64_t parts) {
    return {new_buffer(shape.images * parts * shape.channels * moments_bytes), parts};
  }

  Statistics compute_statistics(const Layer& layer, const BufferTensor& x) {
    if (layer.external_statistics) return {.activation = layer.activation};
    const Shape shape = x.tensor.shape;
    const bool known = moments_.contains(layer.input);
    const MomentsBuffer moments =
        known ? moments_.at(layer.input) : new_moments(shape, moment_parts(shape.extent));
    const std::size_t stride = statistics_stride(layer);
    const std::size_t buffer = new_buffer(shape.images * stride);
    emit(layer, {x.buffer, moments.buffer, buffer},
         [=, norm = weights_.at(layer.output).norm(layer), gpu = gpu_](Addresses at) {
           if (!known) gather_moments(*gpu, x.in(at), at[moments.buffer]);
           group_statistics(*gpu, shape, at[moments.buffer], moments.parts, norm, at[buffer],
                            stride);
         });
    return {buffer, stride, layer.activation};
  }

  BufferTensor group_norm(const Layer& layer, const BufferTensor& x) {
    const Statistics statistics = compute_statistics(layer, x);
    if (fusion_.deferred_norms.contains(layer.output)) {
      deferred_ = statistics;
      return x;
    }
    return pointwise_layer(layer, x, result_for(layer, x), statistics);
  }

  BufferTensor rms_norm_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = result_for(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, norm = weights_.at(layer.output).norm(layer), gpu = gpu_](Addresses at) {
           rms_norm(*gpu, x.in(at), norm, at[y.buffer]);
         });
    return y;
  }

  BufferTensor upsample_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = new_result(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, gpu = gpu_](Addresses at) { convert(*gpu, x.in(at), y.in(at)); });
    return y;
  }

  BufferTensor attention_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = new_result(layer, x);
    const std::size_t scratch = new_buffer(attention_scratch_bytes(*gpu_, x.tensor));
    emit(layer, {x.buffer, y.buffer, scratch}, [=, gpu = gpu_](Addresses at) {
      for (std::int64_t i = 0; i < x.tensor.shape.images; ++i)
        attention(*gpu, x.in(at).image(i), y.in(at).image(i).data, at[scratch]);
    });
    return to_layout(y, channels_last());
  }

  Gpu* gpu_;
  const Weights& weights_;
};

}  // namespace

Program compile(Gpu& gpu, const Graph& graph, const Weights& weights, const Setup& setup,
                Extent extent, std::int64_t images) {
  return Compiler(gpu, graph, weights, setup, extent, images).take();
}

}  // namespace vae::vulkan
