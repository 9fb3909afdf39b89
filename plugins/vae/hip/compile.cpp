#include "vae/hip/compile.hpp"

#include <utility>

#include "vae/runtime/gpu_builder.hpp"

namespace vae::hip {
namespace {

/// Only our own kernel on patches fuses norms. `shapes` is indexed by value.
NormFusionSupport fusion_support(const Setup& setup, const std::vector<Shape>& shapes) {
  const auto can_fuse = [&](const Layer& conv) {
    return !setup.library_runs(conv) && is_patch(product_of(conv, shapes[conv.input], setup).block);
  };
  const auto can_apply = [](const Layer& norm, const Layer& conv) {
    return norm.activation == Activation::silu && conv.kernel == 3 && !conv.folded;
  };
  return {can_fuse, can_apply};
}

class Compiler : public GpuBuilder {
 public:
  Compiler(const Graph& graph, const Weights& weights, Extent extent, std::int64_t images,
           const Setup& setup)
      : GpuBuilder(graph, setup.dtype, setup.channels_last,
                   [stream = setup.stream](const Tensor& from, const Tensor& to) {
                     convert(from, to, stream);
                   }),
        weights_(weights),
        setup_(setup),
        stream_(setup.stream) {
    if (setup.fuses_norms && setup.channels_last)
      fusion_ = plan_norm_fusion(graph, fusion_support(setup, graph.shapes(extent, images)));
    build(extent, images,
          [this](const Layer& layer, const BufferTensor& x) { return lower(layer, x); });
  }

 private:
  /// Applies the bias, the layer's skip and its activation from `x` into `y`. Returns `x` if there
  /// is nothing to apply.
  BufferTensor epilogue(const Layer& layer, const BufferTensor& x, const BufferTensor& y,
                        const float* bias) {
    const bool skips = layer.skip != no_value;
    if (!skips && bias == nullptr && layer.activation == Activation::none) return x;
    const std::size_t skip = skips ? value(layer.skip).buffer : x.buffer;
    emit(layer, {x.buffer, skip, y.buffer}, [=, &layer, stream = stream_](Addresses at) {
      pointwise(x.in(at), {nullptr, bias, skips ? at[skip] : nullptr, layer.activation},
                at[y.buffer], stream);
    });
    return y;
  }

  BufferTensor lower(const Layer& layer, const BufferTensor& x) {
    switch (layer.op) {
      case Op::conv:
        return setup_.library_runs(layer) ? library_conv(layer, x) : own_conv(layer, x);
      case Op::group_norm: return norm(layer, x);
      case Op::rms_norm: return rms_norm_layer(layer, x);
      case Op::move:
        return move(layer, x,
                    [stream = stream_](const StridedCopy& what, const void* from, void* to) {
                      copy(what, from, to, stream);
                    });
      case Op::upsample: return upsample_layer(layer, x);
      case Op::attention: return attention_layer(layer, to_layout(x, true));
      case Op::activation:
      case Op::add: return epilogue(layer, x, result_for(layer, x), nullptr);
      case Op::frame_stack:
      case Op::shuffle:
      case Op::pad_or_crop: break;
    }
    throw_unsupported_layer(layer, "the GPU's decoder");
  }

  BufferTensor library_conv(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = new_result(layer, x);
    // Except for 16-bit NHWC, cuDNN's best algorithms may keep transposed copies in the workspace.
    const bool native = x.tensor.channels_last && setup_.dtype != Dtype::fp32;
    const std::size_t max_workspace =
        (64U << 20U) + (native ? 0 : x.tensor.bytes() + y.tensor.bytes());
    const LibraryConv& conv =
        setup_.library->plan(x.tensor, y.tensor.shape.channels, layer.kernel, max_workspace);
    const DeviceWeights& weights = weights_.at(layer.output);
    const std::size_t workspace = new_buffer(conv.workspace_bytes);
    emit(layer, {x.buffer, y.buffer, workspace}, [=, &conv, &weights](Addresses at) {
      conv.run(at[x.buffer], weights.weight.get(), at[y.buffer], at[workspace]);
    });
    return epilogue(layer, y, y, floats(weights.bias));
  }

  /// Our kernel is NHWC, so an NCHW tensor is converted before and after, as vendors' libraries do.
  BufferTensor own_conv(const Layer& layer, const BufferTensor& input) {
    const BufferTensor x = to_layout(input, true);
    const BufferTensor y = new_tensor(layer.result(x.tensor.shape), true);
    const bool fused = setup_.channels_last;
    const bool skips = fused && layer.skip != no_value;
    const std::size_t skip = skips ? value(layer.skip).buffer : x.buffer;
    Product unbound = product_of(layer, x.tensor.shape, setup_);
    unbound.packed = weights_.at(layer.output).weight.get();
    unbound.bias = floats(weights_.at(layer.output).bias);
    unbound.relu = fused && layer.activation == Activation::relu;
    const std::optional<Statistics> norm = std::exchange(deferred_, std::nullopt);
    const bool gathers = fusion_.gathering_convs.contains(layer.output);
    std::size_t moments = y.buffer;
    if (gathers) {
      const std::int64_t parts = moment_parts(unbound);
      moments = new_buffer(unbound.images * unbound.outputs * parts * sizeof(Moments));
      moments_[layer.output] = {moments, parts};
    }
    emit(layer, {x.buffer, skip, y.buffer, moments, norm ? norm->buffer : x.buffer},
         [=, stream = stream_](Addresses at) {
           Product product = unbound;
           product.source = at[x.buffer];
           product.skip = skips ? at[skip] : nullptr;
           product.result = at[y.buffer];
           if (gathers) product.moments = static_cast<Moments*>(at[moments]);
           if (norm) {
             product.norm = norm->of(0, at);
             product.norm_stride = static_cast<std::int64_t>(norm->stride / sizeof(float));
           }
           multiply(product, stream);
         });
    if (fused) return y;
    const BufferTensor back = to_layout(y, false);
    return epilogue(layer, back, back, nullptr);
  }

  Statistics compute_statistics(const Layer& layer, const BufferTensor& x) {
    if (layer.external_statistics) return {};
    const Shape shape = x.tensor.shape;
    const std::size_t stride = group_norm_scratch_bytes(layer.channels, layer.groups);
    const std::size_t buffer = new_buffer(shape.images * stride);
    const MomentsBuffer from =
        moments_.contains(layer.input) ? moments_.at(layer.input) : MomentsBuffer{x.buffer};
    emit(layer, {from.buffer, buffer},
         [=, norm = norm_of(layer, weights_), stream = stream_](Addresses at) {
           for (std::int64_t i = 0; i < shape.images; ++i) {
             void* const to = advance_bytes(at[buffer], i * stride);
             if (from.parts == 0) {
               group_statistics(x.in(at).image(i), norm, to, stream);
             } else {
               const auto* moments = static_cast<const Moments*>(at[from.buffer]);
               group_statistics(shape, moments + i * shape.channels * from.parts, from.parts, norm,
                                to, stream);
             }
           }
         });
    return {buffer, stride};
  }

  BufferTensor norm(const Layer& layer, const BufferTensor& x) {
    const Statistics statistics = compute_statistics(layer, x);
    if (fusion_.deferred_norms.contains(layer.output)) {
      deferred_ = statistics;
      return x;
    }
    const BufferTensor y = result_for(layer, x);
    emit(layer, {x.buffer, y.buffer, statistics.buffer},
         [=, &layer, stream = stream_](Addresses at) {
           for (std::int64_t i = 0; i < x.tensor.shape.images; ++i) {
             const float* scale = statistics.of(i, at);
             pointwise(x.in(at).image(i),
                       {scale, scale + layer.channels, nullptr, layer.activation},
                       y.in(at).image(i).data, stream);
           }
         });
    return y;
  }

  BufferTensor rms_norm_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = result_for(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, norm = norm_of(layer, weights_), stream = stream_](Addresses at) {
           rms_norm(x.in(at), norm, at[y.buffer], stream);
         });
    return y;
  }

  BufferTensor upsample_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = new_result(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, stream = stream_](Addresses at) { upsample(x.in(at), at[y.buffer], stream); });
    return y;
  }

  BufferTensor attention_layer(const Layer& layer, const BufferTensor& x) {
    const BufferTensor y = new_tensor(layer.result(x.tensor.shape), true);
    const std::size_t scratch =
        new_buffer(attention_scratch_bytes(x.tensor, setup_.max_scores, setup_.card));
    emit(layer, {x.buffer, y.buffer, scratch},
         [=, stream = stream_, most = setup_.max_scores, card = setup_.card](Addresses at) {
           for (std::int64_t i = 0; i < x.tensor.shape.images; ++i) {
             attention(x.in(at).image(i), most, card, y.in(at).image(i).data, at[scratch], stream);
           }
         });
    return to_layout(y, setup_.channels_last);
  }

  const Weights& weights_;
  const Setup& setup_;
  gpu::Stream stream_;
};

}  // namespace

Program compile(const Graph& graph, const Weights& weights, Extent extent, std::int64_t images,
                const Setup& setup) {
  return Compiler(graph, weights, extent, images, setup).take();
}

std::size_t arena_bound(const Graph& graph, const Weights& weights, Extent extent,
                        std::int64_t images, const Setup& setup) {
  struct WorstCaseEngine final : LibraryEngine {
    const LibraryConv& plan(const Tensor& source, std::int64_t outputs, std::int64_t /*kernel*/,
                            std::size_t max_workspace) override {
      // A tensor too large for the library gets a workspace that no budget can fit.
      conv.workspace_bytes = fits_library(source, outputs) ? max_workspace : std::size_t{1} << 50U;
      return conv;
    }
    LibraryConv conv;
  } worst_case;
  Setup assumed = setup;
  if (setup.library != nullptr) assumed.library = &worst_case;
  return compile(graph, weights, extent, images, assumed).arena_bytes();
}

}  // namespace vae::hip
