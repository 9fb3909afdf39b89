// conv2d on the CPU: oneDNN's direct convolution, or the bundled Winograd kernel.
#include <fmt/core.h>

#include <optional>

#include "conv2d/problem.hpp"
#include "kernels/cpu/call.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/cpu/winograd.hpp"
#include "kernels/folding.hpp"

namespace conv2d {
namespace {

using namespace kernels::cpu;
using kernels::Dtype;
using Type = dnnl::memory::data_type;
using Dims = dnnl::memory::dims;

/// One oneDNN convolution with an fp32 result.
class Direct {
 public:
  Direct(const Problem& p, Dtype dtype, const float* weights, const std::vector<float>& biases) {
    // The inputs are never negative, so as u8 they need no correction and cannot saturate.
    const Type input = dtype == Dtype::int8   ? Type::u8
                       : dtype == Dtype::bf16 ? Type::bf16
                                              : Type::f32;
    const Axis& y = p.down;
    const Axis& x = p.across;
    Dims filters{p.filters / p.groups, p.channels / p.groups, y.taps, x.taps};
    if (p.groups > 1) filters.insert(filters.begin(), p.groups);
    const auto descriptor = describe_any_conv(
        p.residual, p.relu, dnnl::algorithm::convolution_direct,
        Desc({p.batch, p.channels, y.length, x.length}, input, Tag::nhwc),
        Desc(filters, input == Type::u8 ? Type::s8 : input, Tag::any),
        p.bias ? Desc({p.filters}, Type::f32, Tag::a) : Desc(),
        Desc({p.batch, p.filters, p.result_length(y), p.result_length(x)}, Type::f32, Tag::nhwc),
        Dims{y.stride, x.stride}, Dims{y.dilation - 1, x.dilation - 1}, Dims{y.before, x.before},
        Dims{y.after, x.after});
    packed_ = allocate_resident(descriptor.weights_desc().get_size());
    reorder(Desc(filters, Type::f32, p.groups > 1 ? Tag::goihw : Tag::oihw), weights,
            descriptor.weights_desc(), packed_.get());
    scratchpad_ = allocate_resident(descriptor.scratchpad_desc().get_size());
    call_ = PrimitiveCall::conv(descriptor, {0, 1, 2, 0}, packed_.get(), biases);
  }

  void run(void* source, void* result) const {
    call_.run(std::array<void*, 3>{source, result, scratchpad_.get()});
  }

 private:
  Memory packed_;
  Memory scratchpad_;
  PrimitiveCall call_;
};

bool can_be_winograd(const Problem& problem, const std::string& dtype) {
  return dtype == "fp32" && problem.is_plain_3x3() && winograd_supports(problem.channels);
}

class Optimized {
 public:
  static constexpr std::array<dcb_parameter, 8> options{{
      dtype_option,
      {"algorithm", DCB_TYPE_TEXT,
       "direct is oneDNN's; winograd takes plain 3x3 layers in fp32, and the options below", "auto",
       "auto|direct|winograd"},
      {"block_tiles", DCB_TYPE_INTEGER, "Tiles that share a read of the filters", "auto", "auto", 1,
       1024},
      {"block_outputs", DCB_TYPE_INTEGER,
       "Outputs that are multiplied before any is transformed back", "auto", "auto", 1, 65536},
      {"register_rows", DCB_TYPE_INTEGER, "Tiles whose sums stay in registers: 4, 6, 8 or 12",
       "auto", "auto", 4, 12},
      {"register_vectors", DCB_TYPE_INTEGER, "Vectors of sums for each of those", "auto", "auto", 1,
       4},
      {"prefetch", DCB_TYPE_BOOL, "Fetches the next filters during a product", "true"},
      {"tile_side", DCB_TYPE_INTEGER, "Of Winograd's tiles: 4, 6 or 8", "auto", "auto", 4, 8},
  }};
  static constexpr std::array<dcb_knob, 7> knobs{
      {{"algorithm", "direct|winograd"},
       {"block_tiles", "4|6|8|12|16|18|24|32|36|48|64|72|96|144|192"},
       {"block_outputs", "16|32|64|128|256|512"},
       {"register_rows", "4|6|8|12"},
       {"register_vectors", "1|2|3|4"},
       {"prefetch", "true|false"},
       {"tile_side", "4|6|8"}}};

  static bool allows(const plugin::Arguments& parameters, const plugin::Arguments& arguments) {
    const Problem p(parameters);
    const Blocking b = Blocking::from(arguments, "");
    if (!can_be_winograd(p, dtype_of(parameters, arguments))) return false;
    if (arguments.is("algorithm", "direct")) {
      return b.tiles == 4 && b.outputs == 16 && b.rows == 4 && b.vectors == 1 && b.prefetch &&
             b.side <= 4;
    }
    const std::int64_t tiles =
        p.batch * ((p.result_length(p.down) + 3) / 4) * ((p.result_length(p.across) + 3) / 4);
    const std::int64_t panel = std::max<std::int64_t>(b.vectors, 1) * simd::vector_lanes();
    return b.tiles % std::max<std::int64_t>(b.rows, 1) == 0 && b.tiles < tiles + 12 &&
           (b.outputs == 0 ||
            (2 * b.outputs > panel && b.outputs < std::max<std::int64_t>(2 * p.filters, 32)));
  }

  explicit Optimized(const plugin::Job& job)
      : problem_(job.parameters),
        dtype_name_(dtype_of(job.parameters, job.options)),
        dtype_(kernels::dtype_named(dtype_name_)),
        blocking_(Blocking::from(job.options, "").for_precision(Dtype::fp32, job.settings)),
        source_{problem_.channels, {problem_.down.length, problem_.across.length}, problem_.batch} {
    fit_threads_to_quota();
    if (dtype_ != Dtype::int8 && !has_native_arithmetic(dtype_)) {
      throw plugin::Unsupported(fmt::format("there are no {} products on this CPU", dtype_name_));
    }
    const bool winograd_possible = can_be_winograd(problem_, dtype_name_);
    if (job.options.is("algorithm", "winograd") && !winograd_possible) {
      throw plugin::Unsupported(
          "winograd takes AVX2 or NEON, fp32, one group of a multiple of 16 channels, and a 3x3 "
          "filter with a stride and a padding of 1");
    }
    const kernels::Shape result{problem_.filters, source_.extent.times(problem_.upsample ? 2 : 1),
                                problem_.batch};
    uses_winograd_ = job.options.is("algorithm", "auto")
                         ? winograd_possible && winograd_is_faster(problem_.channels, result)
                         : job.options.is("algorithm", "winograd");
    // Folded filters hold sums of weights, which the narrow types cannot represent exactly.
    if (problem_.upsample && !uses_winograd_ && (dtype_ != Dtype::fp32 || problem_.residual)) {
      throw plugin::Unsupported("a direct upsample is in fp32, and has no residual");
    }
  }

  void load() {
    weights_ = problem_.weights();
    biases_ = problem_.biases();
  }

  void prepare() {
    if (uses_winograd_) {
      winograd_.emplace(weights_, biases_, source_, problem_.upsample, blocking_);
      scratch_ = allocate_resident(winograd_->scratch_bytes(source_));
    } else if (problem_.upsample) {
      prepare_phases();
    } else {
      direct_.emplace_back(problem_, dtype_, weights_.data(), biases_);
    }
  }

  void run(plugin::Tensors inputs, plugin::Tensors outputs) {
    void* const source = inputs[static_cast<std::size_t>(dtype_)].raw().data;
    const std::span<float> result = outputs[0].values<float>();
    const float* skip = problem_.residual ? inputs[residual_input].values<float>().data() : nullptr;
    if (winograd_) {
      winograd_->run({.source = static_cast<float*>(source),
                      .shape = source_,
                      .skip = skip,
                      .relu = problem_.relu,
                      .result = result.data()},
                     scratch_.get());
    } else if (problem_.upsample) {
      const View part{
          scratch_.get(), {problem_.filters, source_.extent, source_.images}, problem_.filters};
      for (std::int64_t phase = 0; phase < 4; ++phase) {
        direct_[phase].run(source, part.data);
        interleave(part, result.data(), phase / 2, phase % 2);
      }
    } else {
      if (skip != nullptr) copy({result.size_bytes()}, skip, result.data());
      direct_.front().run(source, result.data());
    }
  }

  void report(plugin::Host host) const {
    host.precision(dtype_name_);
    host.counter("winograd", uses_winograd_);
  }

 private:
  void prepare_phases() {
    const std::vector<float> folded = kernels::folded_weights(weights_);
    Problem part = problem_;
    part.upsample = false;
    for (std::int64_t phase = 0; phase < 4; ++phase) {
      part.down = {part.down.length, 2, 1, 1, 1 - phase / 2, phase / 2};
      part.across = {part.across.length, 2, 1, 1, 1 - phase % 2, phase % 2};
      direct_.emplace_back(part, dtype_, &folded[phase * folded.size() / 4], biases_);
    }
    scratch_ = allocate_resident(part.result_size() * sizeof(float));
  }

  Problem problem_;
  std::string dtype_name_;
  Dtype dtype_;
  Blocking blocking_;
  kernels::Shape source_;
  bool uses_winograd_ = false;
  std::vector<float> weights_;
  std::vector<float> biases_;
  std::optional<Winograd> winograd_;
  std::vector<Direct> direct_;
  Memory scratch_;
};

}  // namespace
}  // namespace conv2d

DECODEBENCH_PLUGIN(
    "conv2d_cpu", DECODEBENCH_VERSION,
    variant<conv2d::Optimized>("conv2d", "optimized", "cpu",
                               "oneDNN's direct convolution, or the decoder's Winograd kernel"))
