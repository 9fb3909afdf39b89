// From layers to steps. Convolutions choose the layouts, our own kernels follow them, and a reorder
// goes wherever two disagree.
#include "vae/cpu/compile.hpp"

#include "vae/cpu/kernels.hpp"
#include "vae/cpu/primitive_steps.hpp"

namespace vae::cpu {
namespace {

using Addresses = Program::Addresses;

struct Tensor {
  std::size_t buffer = 0;
  Shape shape;
  Desc desc;
};

/// A tensor in a layout that our kernels know.
struct Known {
  std::size_t buffer = 0;
  Shape shape;
  Tag tag = Tag::nchw;

  [[nodiscard]] Tensor tensor() const { return {buffer, shape, activations(shape, tag)}; }
  /// 0 if the channels do not fill whole blocks.
  [[nodiscard]] std::int64_t block() const {
    if (tag == Tag::nchw) return 1;
    if (tag == Tag::nhwc) return shape.channels;
    const std::int64_t size = tag == Tag::nChw8c ? 8 : 16;
    return shape.channels % size == 0 ? size : 0;
  }
  [[nodiscard]] View view(Addresses addresses) const { return {addresses[buffer], shape, block()}; }
};

class Compiler {
 public:
  Compiler(const Graph& graph, WeightCache& weights, Extent latent, bool keep_layout)
      : weights_(weights),
        keep_layout_(keep_layout),
        last_reader_(graph.last_readers()),
        values_(graph.value_count()) {
    values_[latent_value] = Known{Program::input, {graph.latent_channels, latent}}.tensor();
    for (const Layer& layer : graph.layers) {
      const Tensor result = lower(layer);
      values_[layer.output] =
          keep_layout_ ? result : as(result, activations(result.shape, Tag::nchw));
      ++index_;
    }
    const Tensor& last = values_.back();
    steps_.push_back(
        reorder_step(last.buffer, last.desc, Program::output, activations(last.shape, Tag::nchw)));
  }

  Program take() { return {std::move(steps_), bytes_}; }

 private:
  std::size_t new_buffer(std::size_t bytes) {
    bytes_.push_back(bytes);
    return bytes_.size() - 1;
  }

  Known fresh(Shape shape, Tag tag) {
    Known known{new_buffer(shape.size() * sizeof(float)), shape, tag};
    if (known.block() == 0) known.tag = Tag::nchw;
    return known;
  }

  Tensor copy(const Tensor& x, const Desc& desc) {
    Tensor y{new_buffer(desc.get_size()), x.shape, desc};
    steps_.push_back(reorder_step(x.buffer, x.desc, y.buffer, desc));
    return y;
  }

  Tensor as(const Tensor& x, const Desc& desc) { return x.desc == desc ? x : copy(x, desc); }

  Known known(const Tensor& x) {
    for (const Tag tag : {Tag::nChw16c, Tag::nChw8c, Tag::nchw, Tag::nhwc}) {
      const Known candidate{x.buffer, x.shape, tag};
      if (candidate.block() != 0 && candidate.tensor().desc == x.desc) return candidate;
    }
    return {copy(x, activations(x.shape, Tag::nchw)).buffer, x.shape};
  }

  /// Whether this layer may overwrite `buffer`, which holds `value` or a copy of it.
  [[nodiscard]] bool is_spare(ValueId value, std::size_t buffer) const {
    return buffer != values_[value].buffer ||
           (last_reader_[value] == index_ && buffer != Program::input);
  }

  Known in_place_if_spare(const Layer& layer, const Known& x) {
    return is_spare(layer.input, x.buffer) ? x : fresh(x.shape, x.tag);
  }

  void emit(const Layer& layer, std::vector<std::size_t> buffers,
            std::function<void(Addresses)> run) {
    steps_.push_back({kind_name(layer.op), std::move(buffers), std::move(run)});
  }

  Tensor lower(const Layer& layer) {
    if (layer.op == Op::conv) return layer.folded ? folded_conv(layer) : conv(layer);
    const Known x = known(values_[layer.input]);
    switch (layer.op) {
      case Op::group_norm: return norm(layer, x).tensor();
      case Op::activation: return activation(layer, x).tensor();
      case Op::add: return sum(layer, x).tensor();
      case Op::upsample: return upsample(layer, x).tensor();
      default: return attend(layer, x).tensor();
    }
  }

  Tensor convolve(const Layer& layer, const ConvSpec& spec, std::int64_t phase = 0) {
    const auto described = describe_conv(spec);
    Tensor& source = values_[layer.input];
    const Tensor x = as(source, described.src_desc());
    if (layer.folded) source = x;  // the other three phases want the same
    Tensor y{0, {spec.channels, spec.source.extent}, described.dst_desc()};
    if (spec.accumulate) {
      const Tensor& skip = values_[layer.skip];
      const bool reuse =
          skip.desc == y.desc && is_spare(layer.skip, skip.buffer) && skip.buffer != x.buffer;
      y.buffer = reuse ? skip.buffer : copy(skip, y.desc).buffer;
    } else {
      y.buffer = new_buffer(y.desc.get_size());
    }
    steps_.push_back(
        conv_step(spec, described, weights_, {&layer, phase},
                  {x.buffer, y.buffer, new_buffer(described.scratchpad_desc().get_size())}));
    return y;
  }

  Tensor conv(const Layer& layer) {
    ConvSpec spec = ConvSpec::plain(layer, values_[layer.input].shape);
    spec.accumulate = layer.skip != no_value;
    spec.relu = layer.activation == Activation::relu;
    return convolve(layer, spec);
  }

  Tensor folded_conv(const Layer& layer) {
    ConvSpec spec = ConvSpec::plain(layer, values_[layer.input].shape);
    spec.kernel = 2;
    Known y;
    for (std::int64_t phase = 0; phase < 4; ++phase) {
      spec.pad_top = 1 - phase / 2;
      spec.pad_left = 1 - phase % 2;
      Known part = known(convolve(layer, spec, phase));
      if (phase == 0) y = fresh(layer.result(spec.source), part.tag);
      part = {as(part.tensor(), activations(part.shape, y.tag)).buffer, part.shape, y.tag};
      emit_interleave(part, y, phase);
    }
    return y.tensor();
  }

  void emit_interleave(const Known& x, const Known& y, std::int64_t phase) {
    steps_.push_back({kind_name(Op::upsample), {x.buffer, y.buffer}, [=](Addresses at) {
                        interleave(x.view(at), at[y.buffer], phase / 2, phase % 2);
                      }});
  }

  Known upsample(const Layer& layer, const Known& x) {
    const Known y = fresh(layer.result(x.shape), x.tag);
    for (std::int64_t phase = 0; phase < 4; ++phase) emit_interleave(x, y, phase);
    return y;
  }

  Known norm(const Layer& layer, const Known& x) {
    const Known y = in_place_if_spare(layer, x);
    const std::size_t scratch = new_buffer(group_norm_scratch_bytes({nullptr, x.shape, x.block()}));
    emit(layer, {x.buffer, y.buffer, scratch},
         [=, &layer](Addresses at) { group_norm(layer, x.view(at), at[y.buffer], at[scratch]); });
    return y;
  }

  Known activation(const Layer& layer, const Known& x) {
    const Known y = in_place_if_spare(layer, x);
    emit(layer, {x.buffer, y.buffer},
         [=, &layer](Addresses at) { activate(x.view(at), at[y.buffer], layer.activation); });
    return y;
  }

  Known sum(const Layer& layer, const Known& x) {
    const std::size_t skip = as(values_[layer.skip], x.tensor().desc).buffer;
    const Known y = in_place_if_spare(layer, x);
    emit(layer, {x.buffer, skip, y.buffer},
         [=](Addresses at) { add(x.view(at), at[skip], at[y.buffer]); });
    return y;
  }

  Known attend(const Layer& layer, const Known& x) {
    const Known y = fresh(layer.result(x.shape), x.tag);
    const std::size_t scratch = new_buffer(attention_scratch_bytes(y.shape));
    emit(layer, {x.buffer, y.buffer, scratch},
         [=](Addresses at) { attention(x.view(at), y.view(at), at[scratch]); });
    return y;
  }

  WeightCache& weights_;
  bool keep_layout_;
  std::vector<std::size_t> last_reader_;
  std::vector<Tensor> values_;
  std::size_t index_ = 0;  // of the layer being lowered
  std::vector<Program::Step> steps_;
  std::vector<std::size_t> bytes_{0, 0};  // by buffer; the first two are the caller's
};

}  // namespace

Program compile(const Graph& graph, WeightCache& weights, Extent latent, bool keep_layout) {
  return Compiler(graph, weights, latent, keep_layout).take();
}

}  // namespace vae::cpu
