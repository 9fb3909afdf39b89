// Implements <decodebench/vae_layers.h>: the `original` decoder, with some of its layers replaced
// by another plugin's.
#include <decodebench/vae_layers.h>

#include <deque>

#include "vae/cpu/backend.hpp"
#include "vae/cpu/variants.hpp"
#include "vae/runtime/decoder.hpp"

namespace vae::cpu {
namespace {

/// Thrown when the replacement has failed, and has already given the host its message.
struct ReplacementFailed {
  dcb_status status;
};

template <class Action>
dcb_status guard_replacement(const dcb_host* host, const Action& action) {
  dcb_status replacement_status = DCB_OK;
  const dcb_status decoder_status = plugin::detail::guarded(host, [&] {
    try {
      action();
    } catch (const ReplacementFailed& failure) {
      replacement_status = failure.status;
    }
  });
  return decoder_status != DCB_OK ? decoder_status : replacement_status;
}

/// Returns the layer's kind in the C interface, or 0 for a layer that cannot be replaced.
std::int32_t kind_of(const Layer& layer) {
  switch (layer.op) {
    case Op::conv: return DCB_VAE_CONV;
    case Op::group_norm: return DCB_VAE_GROUP_NORM;
    case Op::add: return DCB_VAE_ADD;
    case Op::upsample: return DCB_VAE_UPSAMPLE;
    case Op::attention: return DCB_VAE_ATTENTION;
    default: break;
  }
  return layer.activation == Activation::relu   ? DCB_VAE_RELU
         : layer.activation == Activation::silu ? DCB_VAE_SILU
                                                : 0;
}

struct RawShape {
  explicit RawShape(Shape shape)
      : lengths{1, shape.channels, shape.extent.height, shape.extent.width},
        strides{shape.channels * shape.extent.area(), shape.extent.area(), shape.extent.width, 1} {}
  dcb_tensor at(float* data) {
    return {data, DCB_DEVICE_CPU, 0, 4, plugin::fp32, lengths.data(), strides.data(), 0};
  }

  std::array<std::int64_t, 4> lengths;
  std::array<std::int64_t, 4> strides;
};

class PatchedDecoder {
 public:
  PatchedDecoder(const dcb_host* host, const dcb_job& job, const dcb_vae_replacement& replacement)
      : host_(host),
        job_(job),
        replacement_(replacement),
        // The job's options belong to the replacement, so the decoder gets none.
        decoder_(plugin::Job(host, {job.parameters, {}, job.settings, job.inputs, job.outputs}),
                 eager, backend_for(eager, [this](const Layer& layer) { return offer(layer); })) {
    if (job.inputs.items[0].ndim != 4)
      throw plugin::Unsupported("a video decoder's layers cannot be replaced");
  }

  void load() {
    decoder_.load();
    if (states_.empty()) throw plugin::Unsupported("it replaces no layer of this decoder");
    decoder_.plan();
  }

  void run(const dcb_tensors& inputs, const dcb_tensors& outputs) {
    decoder_.run(plugin::Tensors(inputs), plugin::Tensors(outputs));
  }

  void report(plugin::Host host) {
    decoder_.report(host);
    host.counter("replaced_layers", states_.size());
    if (replacement_.precision != nullptr) host.precision(replacement_.precision);
  }

 private:
  Substitute offer(const Layer& layer) {
    const std::int64_t index = offered_++;
    if (kind_of(layer) == 0) return {};
    const auto values = [](const std::vector<float>& all) {
      return all.empty() ? nullptr : all.data();
    };
    layers_.push_back({kind_of(layer), index, layer.in_channels, layer.channels, layer.kernel,
                       layer.groups, layer.epsilon, values(layer.weight), values(layer.bias)});
    void* state = nullptr;
    const dcb_status status = replacement_.open(host_, &job_, &layers_.back(), &state);
    if (status == DCB_UNSUPPORTED) return {};
    if (status != DCB_OK) throw ReplacementFailed{status};
    states_.emplace_back(state, replacement_.close != nullptr ? replacement_.close : [](void*) {});
    return [this, state, &layer](Shape shape, float* input, float* skip, float* result) {
      static constexpr std::array names{"input", "skip", "output"};
      RawShape from(shape);
      RawShape to(layer.result(shape));
      const std::array tensors{from.at(input), from.at(skip), to.at(result)};
      const dcb_tensors inputs{tensors.data(), names.data(), skip == nullptr ? 1U : 2U};
      const dcb_tensors outputs{&tensors[2], &names[2], 1};
      if (const dcb_status ran = replacement_.run(host_, state, &inputs, &outputs); ran != DCB_OK)
        throw ReplacementFailed{ran};
    };
  }

  const dcb_host* host_;
  const dcb_job& job_;
  const dcb_vae_replacement& replacement_;
  Decoder decoder_;
  std::int64_t offered_ = 0;
  std::deque<dcb_vae_layer> layers_;
  std::vector<std::shared_ptr<void>> states_;
};

}  // namespace

const void* offer_layers(const void* /*self*/, const char* id) {
  static const dcb_variant decoder{
      .open =
          [](const dcb_host* host, const void* self, const dcb_job* job, void** instance) {
            return guard_replacement(host, [&] {
              *instance =
                  new PatchedDecoder(host, *job, *static_cast<const dcb_vae_replacement*>(self));
            });
          },
      .close = plugin::detail::destroy<PatchedDecoder>,
      .load =
          [](const dcb_host* host, void* instance) {
            return guard_replacement(host, [&] { static_cast<PatchedDecoder*>(instance)->load(); });
          },
      .run =
          [](const dcb_host* host, void* instance, const dcb_tensors* inputs,
             const dcb_tensors* outputs) {
            return guard_replacement(
                host, [&] { static_cast<PatchedDecoder*>(instance)->run(*inputs, *outputs); });
          },
      .report = plugin::detail::call_with_host<PatchedDecoder, &PatchedDecoder::report>};
  return std::string_view(id) == DCB_VAE_LAYERS ? &decoder : nullptr;
}

}  // namespace vae::cpu
