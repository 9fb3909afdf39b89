#include "vae/model/graph.hpp"

#include <algorithm>
#include <array>

namespace vae {

const char* kind_name(Op op) {
  constexpr std::array names{"conv", "norm", "activation", "add", "upsample", "attention"};
  return names.at(static_cast<std::size_t>(op));
}

std::int64_t Graph::scale() const {
  return std::int64_t{1} << std::ranges::count_if(layers, &Layer::enlarges);
}

std::vector<std::size_t> Graph::last_readers() const {
  std::vector<std::size_t> last(value_count());
  for (std::size_t index = 0; index < layers.size(); ++index) {
    for (const ValueId value : {layers[index].input, layers[index].skip}) {
      if (value != no_value) last[value] = index;
    }
  }
  last.back() = layers.size();
  return last;
}

double Graph::flop(Extent latent) const {
  std::vector<Shape> shapes(value_count());
  shapes[latent_value] = {latent_channels, latent};
  double total = 0;
  for (const Layer& layer : layers) {
    const Shape shape = shapes[layer.output] = layer.result(shapes[layer.input]);
    const auto values = static_cast<double>(shape.size());
    if (layer.op == Op::conv) {
      total += 2 * values * static_cast<double>(layer.in_channels * layer.kernel * layer.kernel);
    } else if (layer.op == Op::attention) {
      total += 4 * values * static_cast<double>(shape.extent.area());
    }
  }
  return total;
}

std::size_t Graph::parameter_count() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.weight.size() + layer.bias.size();
  return count;
}

}  // namespace vae
