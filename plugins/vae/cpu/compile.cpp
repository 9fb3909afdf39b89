// The convolutions choose the layouts, and our other kernels follow them. If any convolution uses
// Winograd's algorithm, all use NHWC.
#include "vae/cpu/compile.hpp"

#include <algorithm>
#include <utility>

#include "vae/cpu/banded_conv.hpp"
#include "vae/cpu/cpu_builder.hpp"
#include "vae/cpu/in_place_conv.hpp"
#include "vae/runtime/move_step.hpp"

namespace vae::cpu {
namespace {

ConvSpec spec_of(const Layer& layer, Shape source) {
  return {.source = source,
          .channels = layer.channels,
          .kernel = layer.kernel,
          .pad_top = layer.kernel / 2,
          .pad_left = layer.kernel / 2,
          .bias = !layer.bias.empty()};
}

NormFusionSupport fusion_support(const Setup& setup) {
  return {.can_fuse = [&](const Layer& conv) { return setup.winograd.contains(conv.output); },
          .can_apply = [](const Layer& norm,
                          const Layer&) { return norm.channels <= max_channel_block; }};
}

class Compiler : public CpuBuilder {
 public:
  Compiler(const Graph& graph, WeightStore& weights, Extent extent, std::int64_t images,
           const Setup& setup)
      : CpuBuilder(graph, setup.dtype, setup.keeps_layout),
        weights_(weights),
        setup_(setup),
        values_(graph.value_count()) {
    if (setup.fuses_norms) fusion_ = plan_norm_fusion(graph, fusion_support(setup));
    std::size_t buffer = Program::input;
    for (const auto& [value, channels] : graph.sources()) {
      if (images == 0) break;
      const KernelTensor input{buffer++,
                               {channels, extent, images},
                               Tag::nchw,
                               value == latent_value ? Dtype::fp32 : dtype_};
      // Substitutes are promised aligned tensors, and an image within a batch may not be aligned.
      const bool usable = input.dtype == dtype_ && setup.substitutes.empty();
      values_[value] =
          (usable ? input : convert_dtype(input, new_tensor(input.shape, Tag::nchw))).tensor();
    }
    for_each_layer([&](const Layer& layer) {
      const Tensor result = lower(layer);
      // To an eager framework, a convolution and the moves that feed it are one operation.
      values_[layer.output] = setup.keeps_layout || layer.op == Op::move
                                  ? result
                                  : to_layout(result, Tag::nchw).tensor();
    });
    const Tensor& last = values_[graph.result()];
    if (last.shape.images == 0) return;
    const KernelTensor output{Program::output, last.shape, Tag::nchw,
                              graph.is_picture ? Dtype::fp32 : dtype_};
    if (has_native_arithmetic(dtype_)) {
      emit(reorder_step(last.buffer, last.desc, output.buffer, output.tensor().desc));
    } else {
      convert_dtype(to_layout(last, Tag::nchw), output);
    }
  }

 private:
  /// Whether this layer may overwrite `buffer`, which holds `value` or a copy of it.
  [[nodiscard]] bool can_overwrite(ValueId value, std::size_t buffer) const {
    return buffer != values_[value].buffer ||
           (is_last_use(value) && buffer >= Program::first_internal);
  }

  KernelTensor result_for(const Layer& layer, const KernelTensor& x) {
    return setup_.keeps_layout && can_overwrite(layer.input, x.buffer) ? x
                                                                       : new_tensor(x.shape, x.tag);
  }

  Tensor lower(const Layer& layer) {
    if (setup_.substitutes.contains(layer.output)) return substitute(layer).tensor();
    if (setup_.winograd.contains(layer.output)) return winograd_conv(layer).tensor();
    if (setup_.pointwise.contains(layer.output)) return pointwise_conv(layer).tensor();
    const auto x = [&] { return for_kernels(values_[layer.input]); };
    switch (layer.op) {
      case Op::conv: return layer.folded ? folded_conv(layer) : conv(layer);
      case Op::group_norm:
        return (fusion_.deferred_norms.contains(layer.output) ? defer_norm(layer)
                                                              : norm(layer, x()))
            .tensor();
      case Op::rms_norm: return rms_norm_layer(layer, x()).tensor();
      case Op::activation: return activation(layer, x()).tensor();
      case Op::add: return sum(layer, x()).tensor();
      case Op::upsample: return upsample(layer, x()).tensor();
      case Op::attention: return attention_layer(layer, x()).tensor();
      case Op::move: return move(layer);
      case Op::frame_stack:
      case Op::shuffle:
      case Op::pad_or_crop: break;
    }
    throw_unsupported_layer(layer, "the CPU's decoder");
  }

  KernelTensor substitute(const Layer& layer) {
    const Tensor x = values_[layer.input];
    const KernelTensor y = new_tensor(layer.result(x.shape), Tag::nchw);
    const bool skips = layer.skip != no_value;
    const std::size_t skip = skips ? values_[layer.skip].buffer : x.buffer;
    emit({"replaced",
          {x.buffer, skip, y.buffer},
          [=, &run = setup_.substitutes.at(layer.output)](Addresses at) {
            run(x.shape, static_cast<float*>(at[x.buffer]),
                skips ? static_cast<float*>(at[skip]) : nullptr, static_cast<float*>(at[y.buffer]));
          }});
    return y;
  }

  Tensor convolve(const Layer& layer, ConvSpec spec, std::int64_t phase = 0) {
    spec.dtype = dtype_;
    if (!setup_.winograd.empty()) spec.layout = Tag::nhwc;
    const FilterSource filter{&weights_, &layer, phase, setup_.keeps_packed_weights};
    if (!has_native_arithmetic(dtype_)) return convolve_in_bands(layer, spec, filter);
    // Work in place where possible. A block's shortcut would otherwise set the peak memory, being
    // alive together with its input and the block's own tensor.
    if (const Tensor& x = values_[layer.input]; setup_.keeps_layout &&
                                                can_convolve_in_place(spec) &&
                                                can_overwrite(layer.input, x.buffer)) {
      const std::size_t buffer = to_layout(x, Tag::nhwc).buffer;
      emit(in_place_conv_step(spec, filter, buffer,
                              [this](std::size_t bytes) { return new_buffer(bytes); }));
      return KernelTensor{buffer, spec.result(), Tag::nhwc, dtype_}.tensor();
    }
    const auto primitive = describe_conv(spec);
    Tensor& source = values_[layer.input];
    const Tensor x = to_layout(source, primitive.src_desc());
    if (layer.folded) source = x;  // The other three phases want the same layout.
    Tensor y{0, spec.result(), primitive.dst_desc()};
    if (spec.accumulate) {
      const Tensor& skip = values_[layer.skip];
      const bool reuse =
          skip.desc == y.desc && can_overwrite(layer.skip, skip.buffer) && skip.buffer != x.buffer;
      y.buffer = reuse ? skip.buffer : copy_of(skip, y.desc).buffer;
    } else {
      y.buffer = new_buffer(y.desc.get_size());
    }
    emit(conv_step(spec, primitive, filter,
                   {x.buffer, y.buffer, new_buffer(primitive.scratchpad_desc().get_size()),
                    new_buffer(filter.keeps_packed ? 0 : primitive.weights_desc().get_size())}));
    return y;
  }

  Tensor convolve_in_bands(const Layer& layer, const ConvSpec& spec, const FilterSource& filter) {
    const std::size_t x = values_[layer.input].buffer;
    const std::size_t skip = spec.accumulate ? values_[layer.skip].buffer : x;
    const Tensor y = skip != x && can_overwrite(layer.skip, skip)
                         ? values_[layer.skip]
                         : new_tensor(spec.result(), Tag::nchw).tensor();
    const auto conv = std::make_shared<BandedConv>(spec, filter);
    const std::size_t scratch = new_buffer(conv->scratch_bytes());
    emit({kind_name(Op::conv),
          {x, skip, y.buffer, scratch},
          [=, to = y.buffer](Addresses at) { conv->run(at[x], at[skip], at[to], at[scratch]); },
          [conv] { conv->prepare(); }});
    return y;
  }

  Tensor conv(const Layer& layer) {
    ConvSpec spec = spec_of(layer, values_[layer.input].shape);
    spec.accumulate = layer.skip != no_value;
    spec.relu = layer.activation == Activation::relu;
    return convolve(layer, spec);
  }

  Tensor folded_conv(const Layer& layer) {
    ConvSpec spec = spec_of(layer, values_[layer.input].shape);
    spec.kernel = 2;
    KernelTensor y;
    for (std::int64_t phase = 0; phase < 4; ++phase) {
      spec.pad_top = 1 - phase / 2;
      spec.pad_left = 1 - phase % 2;
      const KernelTensor part = for_kernels(convolve(layer, spec, phase));
      if (phase == 0) y = new_tensor(layer.result(spec.source), part.tag);
      emit_interleave(to_layout(part.tensor(), y.tag), y, phase);
    }
    return y.tensor();
  }

  void emit_interleave(const KernelTensor& x, const KernelTensor& y, std::int64_t phase) {
    emit({kind_name(Op::upsample), {x.buffer, y.buffer}, [=](Addresses at) {
            interleave(x.view(at), at[y.buffer], phase / 2, phase % 2);
          }});
  }

  KernelTensor upsample(const Layer& layer, const KernelTensor& x) {
    const KernelTensor y = new_tensor(layer.result(x.shape), x.tag);
    for (std::int64_t phase = 0; phase < 4; ++phase) emit_interleave(x, y, phase);
    return y;
  }

  /// Chooses the layout of a move. The choice must not depend on the number of frames, since
  /// programs share the state.
  [[nodiscard]] Tag layout_for(const Moves& moves) const {
    if (!setup_.winograd.empty()) return Tag::nhwc;
    if (!has_native_arithmetic(dtype_)) return Tag::nchw;
    const Shape frame = moves.input.one_image();
    const Tag preferred = tag_like(frame, describe_conv({.source = frame,
                                                         .channels = frame.channels,
                                                         .kernel = 3,
                                                         .pad_top = 1,
                                                         .pad_left = 1,
                                                         .dtype = dtype_})
                                              .src_desc());
    const auto keeps_blocks = [&](const Moves::Box& box) {
      return box.size.channels == frame.channels;
    };
    if (preferred == Tag::nhwc || std::ranges::all_of(moves.boxes, keeps_blocks)) return preferred;
    return setup_.keeps_layout ? Tag::nhwc : Tag::nchw;
  }

  Tensor move(const Layer& layer) {
    const Tag tag = layout_for(layer.moves);
    const Shape result = layer.moves.result;
    const std::size_t from =
        layer.input == no_value ? Program::state : to_layout(values_[layer.input], tag).buffer;
    if (const Layer* reader = sole_reader(); !layer.moves.taps.empty() && reader != nullptr &&
                                             setup_.winograd.contains(reader->output) &&
                                             winograd_supports(layer.in_channels)) {
      stack_.emplace(layer.moves, MoveLayout{0, size_of(dtype_)}, from, copy);
      return KernelTensor{from, result, tag, dtype_}.tensor();
    }
    const KernelTensor y{new_buffer(result.size() * size_of(dtype_)), result, tag, dtype_};
    const std::int64_t block =
        tag == Tag::nhwc ? 0 : KernelTensor{0, layer.moves.input, tag}.block();
    emit(move_step(layer.moves, {block, size_of(dtype_)}, from, y.buffer, copy));
    return result.images > 0 ? y.tensor() : Tensor{y.buffer, result, {}};
  }

  KernelTensor winograd_conv(const Layer& layer) {
    const Winograd& conv = setup_.winograd.at(layer.output);
    const KernelTensor x = to_layout(values_[layer.input], Tag::nhwc);
    const Shape result = layer.result(x.shape);
    const bool skips = layer.skip != no_value;
    const std::size_t skip = skips ? to_layout(values_[layer.skip], Tag::nhwc).buffer : x.buffer;
    const bool reuse = skip != x.buffer && can_overwrite(layer.skip, skip);
    const KernelTensor y{reuse ? skip : new_buffer(result.size() * sizeof(float)), result,
                         Tag::nhwc};
    const std::optional<Statistics> norm = std::exchange(deferred_, std::nullopt);
    const bool gathers = fusion_.gathering_convs.contains(layer.output);
    const std::size_t moments =
        new_buffer(gathers ? result.images * result.channels * 2 * sizeof(double) : 0);
    if (gathers) moments_[layer.output] = moments;
    // Each image has its own statistics, so a fused norm takes one call for each image.
    const std::int64_t calls = norm || gathers ? result.images : 1;
    const Shape part = calls == 1 ? x.shape : x.shape.one_image();
    const std::size_t scratch = new_buffer(conv.scratch_bytes(part));
    const std::optional<UnbuiltStack> stack = std::exchange(stack_, std::nullopt);
    const std::int64_t taps = stack ? std::ssize(stack->frames) / x.shape.images : 1;
    const std::size_t table = new_buffer(stack ? stack->frames.size() * sizeof(float*) : 0);
    emit(layer, {x.buffer, skip, y.buffer, scratch, moments, table, norm ? norm->buffer : x.buffer},
         [=, &conv, &layer](Addresses at) {
           const float* const* const frames = stack ? stack->locate(at, at[table]) : nullptr;
           for (std::int64_t i = 0; i < calls; ++i) {
             const auto floats = [&](std::size_t buffer, Shape shape) {
               return static_cast<float*>(at[buffer]) + i * shape.one_image().size();
             };
             conv.run(
                 {.source = floats(x.buffer, part),
                  .shape = part,
                  .statistics = norm ? norm->of(i, at) : nullptr,
                  .silu = norm && norm->activation == Activation::silu,
                  .reflects = layer.reflects,
                  .skip = skips ? floats(skip, result) : nullptr,
                  .relu = layer.activation == Activation::relu,
                  .result = floats(y.buffer, result),
                  .moments = gathers ? static_cast<double*>(at[moments]) + i * 2 * result.channels
                                     : nullptr,
                  .frames = stack ? frames + i * taps : nullptr,
                  .taps = taps},
                 at[scratch]);
           }
         });
    if (stack) emit(stack->update_state);
    return y;
  }

  KernelTensor pointwise_conv(const Layer& layer) {
    const Int16Pointwise& conv = setup_.pointwise.at(layer.output);
    const KernelTensor x = to_layout(values_[layer.input], Tag::nhwc);
    const Shape result = layer.result(x.shape);
    const bool skips = layer.skip != no_value;
    const std::size_t skip = skips ? to_layout(values_[layer.skip], Tag::nhwc).buffer : x.buffer;
    const std::size_t bytes = result.size() * sizeof(float);
    // In place, the first pixels cannot be shared among threads, so only large tensors do that.
    const bool reuse = skips ? skip != x.buffer && can_overwrite(layer.skip, skip)
                             : bytes >= 4U << 20U && 2 * layer.channels <= layer.in_channels &&
                                   can_overwrite(layer.input, x.buffer);
    const KernelTensor y{reuse ? skip : new_buffer(bytes), result, Tag::nhwc};
    const std::size_t scratch = new_buffer(conv.scratch_bytes());
    emit(layer, {x.buffer, skip, y.buffer, scratch}, [=, &conv](Addresses at) {
      conv.run({.source = static_cast<float*>(at[x.buffer]),
                .pixels = result.images * result.extent.area(),
                .skip = skips ? static_cast<float*>(at[skip]) : nullptr,
                .result = static_cast<float*>(at[y.buffer])},
               at[scratch]);
    });
    return y;
  }

  /// Computes only the norm's statistics. Returns its input, which the next layer normalises.
  KernelTensor defer_norm(const Layer& layer) {
    const KernelTensor x = to_layout(values_[layer.input], Tag::nhwc);
    deferred_ = {.activation = layer.activation};
    if (layer.external_statistics) return x;
    deferred_->stride = group_norm_scratch_bytes({nullptr, x.shape, x.block()});
    deferred_->buffer = new_buffer(x.shape.images * deferred_->stride);
    const bool gathered = moments_.contains(layer.input);
    const std::size_t source = gathered ? moments_.at(layer.input) : x.buffer;
    emit(layer, {source, deferred_->buffer}, [=, &layer, statistics = *deferred_](Addresses at) {
      for (std::int64_t i = 0; i < x.shape.images; ++i) {
        float* const image_statistics = statistics.of(i, at);
        if (gathered) {
          statistics_from_moments(layer.norm(),
                                  static_cast<double*>(at[source]) + i * 2 * layer.channels,
                                  x.shape.extent.area(), image_statistics);
        } else {
          group_statistics(layer.norm(), x.view(at).image(i), image_statistics);
        }
      }
    });
    return x;
  }

  KernelTensor norm(const Layer& layer, const KernelTensor& x) {
    const KernelTensor y = result_for(layer, x);
    const std::size_t scratch = new_buffer(group_norm_scratch_bytes({nullptr, x.shape, x.block()}));
    const std::size_t statistics = layer.external_statistics ? Program::state : scratch;
    emit(layer, {x.buffer, y.buffer, scratch}, [=, &layer](Addresses at) {
      for (std::int64_t i = 0; i < x.shape.images; ++i) {
        const View image = x.view(at).image(i);
        if (!layer.external_statistics) group_statistics(layer.norm(), image, at[scratch]);
        apply_statistics(layer.norm(), image, static_cast<const float*>(at[statistics]),
                         y.view(at).image(i).data, at[scratch]);
      }
    });
    return y;
  }

  KernelTensor rms_norm_layer(const Layer& layer, const KernelTensor& x) {
    const KernelTensor y = result_for(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, &layer](Addresses at) { rms_norm(layer.norm(), x.view(at), at[y.buffer]); });
    return y;
  }

  KernelTensor activation(const Layer& layer, const KernelTensor& x) {
    const KernelTensor y = result_for(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, &layer](Addresses at) { activate(x.view(at), at[y.buffer], layer.activation); });
    return y;
  }

  KernelTensor sum(const Layer& layer, const KernelTensor& x) {
    const std::size_t skip = to_layout(values_[layer.skip], x.tag).buffer;
    const KernelTensor y = result_for(layer, x);
    emit(layer, {x.buffer, skip, y.buffer},
         [=](Addresses at) { add(x.view(at), at[skip], at[y.buffer]); });
    return y;
  }

  KernelTensor attention_layer(const Layer& layer, const KernelTensor& input) {
    const bool wide = dtype_ == Dtype::fp32;
    const Shape result = layer.result(input.shape);
    const KernelTensor x =
        wide ? input : convert_dtype(input, new_tensor(input.shape, input.tag, Dtype::fp32));
    const KernelTensor y = new_tensor(result, x.tag, Dtype::fp32);
    const std::size_t scratch = new_buffer(attention_scratch_bytes(result));
    emit(layer, {x.buffer, y.buffer, scratch}, [=](Addresses at) {
      for (std::int64_t i = 0; i < result.images; ++i)
        attention(x.view(at).image(i), y.view(at).image(i), at[scratch]);
    });
    return wide ? y : convert_dtype(y, new_tensor(result, y.tag));
  }

  WeightStore& weights_;
  const Setup& setup_;
  std::vector<Tensor> values_;
  // The buffers of the moments that convolutions gathered.
  std::map<ValueId, std::size_t> moments_;
  // The frames that the next layer, a Winograd convolution, reads in place of its input.
  std::optional<UnbuiltStack> stack_;
};

}  // namespace

Program compile(const Graph& graph, WeightStore& weights, Extent extent, std::int64_t images,
                const Setup& setup) {
  return Compiler(graph, weights, extent, images, setup).take();
}

}  // namespace vae::cpu
