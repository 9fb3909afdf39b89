#include "conv2d/problem.hpp"

#include <fmt/core.h>

#include <charconv>

namespace conv2d {
namespace {

/// Parses "3", "3x5" or "0x1x2x3" into `count` numbers, repeating a shorter list to fill them.
std::vector<std::int64_t> parse_sizes(const plugin::Arguments& parameters, const char* name,
                                      std::int64_t minimum, std::size_t count) {
  const std::string text = parameters.text(name);
  std::vector<std::int64_t> sizes;
  bool valid = true;
  for (std::size_t start = 0; valid && start <= text.size();) {
    const std::size_t end = std::min(text.find('x', start), text.size());
    std::int64_t& number = sizes.emplace_back(-1);
    valid = std::from_chars(&text[start], &text[end], number).ptr == &text[end] &&
            number >= minimum && number <= 1024;
    start = end + 1;
  }
  if (!valid || count % sizes.size() != 0) {
    throw plugin::Invalid(
        name, fmt::format("{} is '{}'; give a whole number from {} to 1024, or ROWSxCOLUMNS{}",
                          name, text, minimum, count == 4 ? ", or TOPxLEFTxBOTTOMxRIGHT" : ""));
  }
  for (std::size_t i = 0; sizes.size() < count; ++i) sizes.push_back(sizes[i]);
  return sizes;
}

Axis axis_of(const plugin::Arguments& parameters, const char* length, std::size_t index) {
  const std::vector<std::int64_t> padding = parse_sizes(parameters, "padding", 0, 4);
  return {parameters.integer(length),
          parse_sizes(parameters, "filter", 1, 2)[index],
          parse_sizes(parameters, "stride", 1, 2)[index],
          parse_sizes(parameters, "dilation", 1, 2)[index],
          padding[index],
          padding[2 + index]};
}

/// Returns random integers in [-Limit, Limit]. A constant limit saves a division for each value.
template <std::uint64_t Limit>
std::vector<float> random_integers(std::int64_t count) {
  std::uint64_t state = 0;
  std::vector<float> values(count);
  for (float& value : values) {
    value = static_cast<float>(split_mix(++state) % (2 * Limit + 1)) - static_cast<float>(Limit);
  }
  return values;
}

}  // namespace

Problem::Problem(const plugin::Arguments& parameters)
    : batch(parameters.integer("batch_size")),
      groups(parameters.integer("groups")),
      channels(parameters.integer("channels")),
      filters(parameters.integer("filters")),
      down(axis_of(parameters, "height", 0)),
      across(axis_of(parameters, "width", 1)),
      upsample(parameters.flag("upsample")),
      bias(parameters.flag("bias")),
      residual(parameters.flag("residual")),
      relu(parameters.flag("relu")) {
  if (channels % groups != 0 || filters % groups != 0) {
    throw plugin::Invalid(
        "groups", fmt::format("groups ({}) must divide both channels ({}) and filters ({})", groups,
                              channels, filters));
  }
  if (upsample && !is_plain_3x3()) {
    throw plugin::Invalid("upsample", "upsample takes one group, a 3x3 filter and a padding of 1");
  }
  for (const Axis& axis : {down, across}) {
    const std::int64_t padded = axis.length + axis.before + axis.after;
    if (axis.span() <= padded) continue;
    throw plugin::Invalid("filter",
                          fmt::format("the filter spans {} pixels, and the padded input has {}",
                                      axis.span(), padded));
  }
  // Within this limit, no int32 sum can overflow.
  if (constexpr std::int64_t max_depth = 131072;
      channels / groups * down.taps * across.taps > max_depth) {
    throw plugin::Invalid("channels",
                          fmt::format("each output would sum over {} products", max_depth));
  }
}

double Problem::flop() const {
  const std::int64_t steps = (bias ? 1 : 0) + (residual ? 1 : 0) + (relu ? 1 : 0);
  const std::int64_t flop_per_output = 2 * (channels / groups) * down.taps * across.taps + steps;
  return static_cast<double>(batch * filters) *
         static_cast<double>(result_length(down) * result_length(across)) *
         static_cast<double>(flop_per_output);
}

std::vector<float> Problem::weights() const {
  return random_integers<127>(filters * (channels / groups) * down.taps * across.taps);
}

std::vector<float> Problem::biases() const { return random_integers<32767>(bias ? filters : 0); }

std::string dtype_of(const plugin::Arguments& parameters, const plugin::Arguments& options) {
  return (options.has("dtype") ? options : parameters).text("dtype");
}

}  // namespace conv2d
