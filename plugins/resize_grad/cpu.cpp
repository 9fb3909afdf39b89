// The resize_grad workload, its reference, and its variants on the CPU. They use one thread.
#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <string>

#include "resize_grad/cubic.hpp"

namespace resize_grad {
namespace {

using plugin::Tensors;

struct ResizeGrad {
  static constexpr std::array<dcb_parameter, 6> parameters{{
      {"batch_size", DCB_TYPE_INTEGER, "Images in one call", "32", nullptr, 1, 65536},
      {"channels", DCB_TYPE_INTEGER, "Of each", "3", nullptr, 1, 65536},
      {"height", DCB_TYPE_INTEGER, "Of the source, and so of dx", "32", nullptr, 1, 16384},
      {"width", DCB_TYPE_INTEGER, "Of the source, and so of dx", "32", nullptr, 1, 16384},
      {"resized_height", DCB_TYPE_INTEGER, "Of dy", "64", nullptr, 1, 16384},
      {"resized_width", DCB_TYPE_INTEGER, "Of dy", "32", nullptr, 1, 16384},
  }};
  static constexpr std::array<dcb_tolerance, 1> tolerances{{{"fp32", 1e-4}}};
  static constexpr std::array check_cases{
      "batch_size=2", "batch_size=1 channels=1 height=1 width=1 resized_height=5 resized_width=1",
      "batch_size=1 height=7 width=41 resized_height=16 resized_width=5"};

  static dcb_problem resolve(const plugin::Case& item) {
    constexpr std::array names{"batch_size", "channels", "resized_height", "resized_width"};
    std::vector<std::int64_t> dy(names.size());
    if (!item.file.empty() &&
        (item.file[0].shape().size() != 4 || (item.file.size() > 1 && item.file[1].size() > 0))) {
      throw plugin::Invalid(
          "input", "dy is one tensor of batch x channels x height x width; name it as FILE:TENSOR");
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      const char* name = names.at(i);
      dy[i] = item.file.empty() ? item.parameters.integer(name) : item.file[0].shape()[i];
      if (item.parameters.given(name) && item.parameters.integer(name) != dy[i]) {
        throw plugin::Invalid(name, std::string("the input sets ") + name + "; leave it out");
      }
      if (i >= 2 && dy[i] > 16384)
        throw plugin::Invalid("input", "dy may be up to 16384 pixels high and wide");
      item.host.parameter(name, dy[i]);
    }
    const std::int64_t height = item.parameters.integer("height");
    const std::int64_t width = item.parameters.integer("width");
    item.host.input("dy", dy);
    item.host.output("dx", {dy[0], dy[1], height, width});
    const auto planes = static_cast<double>(dy[0] * dy[1]);
    return {.flop = 2 * 16 * planes * static_cast<double>(dy[2] * dy[3]),
            .bytes = sizeof(float) * planes * static_cast<double>(dy[2] * dy[3] + height * width)};
  }

  static void make_inputs(const plugin::Case& /*item*/, std::uint64_t seed, Tensors inputs) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<float> noise(-1, 1);
    std::ranges::generate(inputs[0].values<float>(), [&] { return noise(random); });
  }

  static std::vector<plugin::HardInput> hard_inputs(const plugin::Case& /*item*/) {
    return {{"standard"},
            {"odd_shape", "small, odd sizes",
             "batch_size=1 channels=2 height=7 width=41 resized_height=17 resized_width=5",
             DCB_HARD_INPUT_QUICK}};
  }

  static void read_inputs(const plugin::Case& item, Tensors inputs) {
    std::ranges::copy(item.file[0].values<const float>(), inputs[0].values<float>().begin());
  }
};

/// Multiplies by the transposes of the resize's two matrices, in double precision. It shares no
/// arithmetic with the variants that it checks.
class Reference {
 public:
  explicit Reference(const plugin::Job& job) : sizes_(job) {}

  void run(Tensors inputs, Tensors outputs) const {
    const std::vector<Contribution> rows = contributions(sizes_.down);
    const std::vector<Contribution> columns = contributions(sizes_.across);
    const std::span<float> dy = inputs[0].values<float>();
    std::vector<double> dx(outputs[0].size());
    for (std::int64_t plane = 0; plane < sizes_.planes; ++plane) {
      for (const Contribution& y : rows) {
        for (const Contribution& x : columns) {
          dx[(plane * sizes_.down.source + y.source) * sizes_.across.source + x.source] +=
              y.weight * x.weight *
              dy[(plane * sizes_.down.resized + y.resized) * sizes_.across.resized + x.resized];
        }
      }
    }
    std::ranges::copy(dx, outputs[0].values<float>().begin());
  }

 private:
  struct Contribution {
    int resized;
    int source;
    double weight;
  };

  static std::vector<Contribution> contributions(const Axis& axis) {
    std::vector<Contribution> all;
    for (int i = 0; i < axis.resized; ++i) {
      const double at = (i + 0.5) * axis.source / axis.resized - 0.5;
      const int below = static_cast<int>(std::floor(at));
      for (int pixel = below - 1; pixel <= below + 2; ++pixel) {
        const double d = std::abs(at - pixel);
        all.push_back(
            {i, std::clamp(pixel, 0, axis.source - 1),
             d <= 1 ? 1.25 * d * d * d - 2.25 * d * d + 1 : -0.75 * (d - 1) * (d - 2) * (d - 2)});
      }
    }
    return all;
  }

  Sizes sizes_;
};

/// Adds each value of dy to the 16 source pixels that it was sampled from.
template <class Indexing>
class Scatter {
 public:
  explicit Scatter(const plugin::Job& job) : sizes_(job) {}

  void plan() { sizes_.plan(); }

  void run(Tensors inputs, Tensors outputs) const {
    const float* dy = inputs[0].values<float>().data();
    std::ranges::fill(outputs[0].values<float>(), 0.0F);
    for (std::int64_t plane = 0; plane < sizes_.planes; ++plane) {
      float* const dx =
          &outputs[0].values<float>()[plane * sizes_.down.source * sizes_.across.source];
      for (int y = 0; y < sizes_.down.resized; ++y) {
        const SamplePoint row = Indexing::point(y, sizes_.down);
        for (int x = 0; x < sizes_.across.resized; ++x)
          add(*dy++, row, Indexing::point(x, sizes_.across), dx);
      }
    }
  }

 private:
  void add(float value, SamplePoint row, SamplePoint column, float* dx) const {
    for (int i = 0; i < 4; ++i) {
      float* const line = dx + std::int64_t{row.pixel(i, sizes_.down)} * sizes_.across.source;
      for (int j = 0; j < 4; ++j)
        line[column.pixel(j, sizes_.across)] += value * row.weight(i) * column.weight(j);
    }
  }

  Sizes sizes_;
};

class Separable {
 public:
  explicit Separable(const plugin::Job& job) : sizes_(job) {}

  void plan() {
    rows_.emplace(sizes_.down);
    columns_.emplace(sizes_.across);
  }
  void prepare() { line_.resize(sizes_.across.resized); }

  void run(Tensors inputs, Tensors outputs) {
    const std::span<float> dy = inputs[0].values<float>();
    float* dx = outputs[0].values<float>().data();
    const std::int64_t width = sizes_.across.resized;
    for (std::int64_t line = 0; line < sizes_.planes * sizes_.down.source; ++line) {
      const std::int64_t y = line % sizes_.down.source;
      std::ranges::fill(line_, 0.0F);
      for (int i = 0; i < rows_->count[y]; ++i) {
        const float weight = rows_->weights[y * rows_->max_count + i];
        const float* from =
            &dy[(line / sizes_.down.source * sizes_.down.resized + rows_->first[y] + i) * width];
        for (std::int64_t x = 0; x < width; ++x) line_[x] += weight * from[x];
      }
      for (std::int64_t x = 0; x < sizes_.across.source; ++x) {
        float sum = 0;
        for (int i = 0; i < columns_->count[x]; ++i)
          sum += columns_->weights[x * columns_->max_count + i] * line_[columns_->first[x] + i];
        *dx++ = sum;
      }
    }
  }

 private:
  Sizes sizes_;
  std::optional<Taps> rows_;
  std::optional<Taps> columns_;
  std::vector<float> line_;
};

}  // namespace
}  // namespace resize_grad

using namespace resize_grad;

DECODEBENCH_PLUGIN(
    "resize_grad", DECODEBENCH_VERSION,
    workload<ResizeGrad>("resize_grad", "reference",
                         "The gradient of a bicubic resize (half-pixel, alpha -0.75)"),
    variant<Reference>("resize_grad", "reference", "cpu", "In double precision"),
    variant<Scatter<FloatIndexing>>("resize_grad", "float_indexing", "cpu", float_help),
    variant<Scatter<IntIndexing>>("resize_grad", "int_indexing", "cpu", int_help),
    variant<Separable>("resize_grad", "separable", "cpu", separable_help))
