#include "conv2d/problem.hpp"

#include <fmt/core.h>

#include <charconv>

namespace conv2d {
namespace {

/// "3", "3x5" or, where `most` allows, "0x1x2x3". A shorter list repeats.
std::vector<std::int64_t> numbers_in(const plugin::Arguments& given, const char* name,
                                     std::int64_t least, std::size_t most) {
  const std::string text = given.text(name);
  std::vector<std::int64_t> all;
  bool sound = true;
  for (std::size_t start = 0; sound && start <= text.size();) {
    const std::size_t end = std::min(text.find('x', start), text.size());
    std::int64_t& number = all.emplace_back(-1);
    sound = std::from_chars(&text[start], &text[end], number).ptr == &text[end] &&
            number >= least && number <= 1024;
    start = end + 1;
  }
  if (!sound || most % all.size() != 0) {
    throw plugin::Invalid(
        name, fmt::format("{} is '{}'; give a whole number from {} to 1024, or ROWSxCOLUMNS{}",
                          name, text, least, most == 4 ? ", or TOPxLEFTxBOTTOMxRIGHT" : ""));
  }
  for (std::size_t i = 0; all.size() < most; ++i) all.push_back(all[i]);
  return all;
}

Axis axis_of(const plugin::Arguments& given, const char* length, std::size_t index) {
  const std::vector<std::int64_t> padding = numbers_in(given, "padding", 0, 4);
  return {given.integer(length),
          numbers_in(given, "filter", 1, 2)[index],
          numbers_in(given, "stride", 1, 2)[index],
          numbers_in(given, "dilation", 1, 2)[index],
          padding[index],
          padding[2 + index]};
}

/// The bound is a constant, to spare a division for each.
template <std::uint64_t Most>
std::vector<float> whole_numbers(std::int64_t count) {
  std::uint64_t state = 0;
  std::vector<float> values(count);
  for (float& value : values) {
    value = static_cast<float>(scrambled(++state) % (2 * Most + 1)) - static_cast<float>(Most);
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
    if (axis.reach() <= padded) continue;
    throw plugin::Invalid("filter",
                          fmt::format("the filter spans {} pixels, and the padded input has {}",
                                      axis.reach(), padded));
  }
  // Up to here, no int32 sum can overflow.
  if (constexpr std::int64_t deepest = 131072;
      channels / groups * down.taps * across.taps > deepest) {
    throw plugin::Invalid("channels",
                          fmt::format("each output would sum over {} products", deepest));
  }
}

double Problem::flop() const {
  const std::int64_t steps = (bias ? 1 : 0) + (residual ? 1 : 0) + (relu ? 1 : 0);
  const std::int64_t each = 2 * (channels / groups) * down.taps * across.taps + steps;
  return static_cast<double>(batch * filters) *
         static_cast<double>(result_length(down) * result_length(across)) *
         static_cast<double>(each);
}

std::vector<float> Problem::weights() const {
  return whole_numbers<127>(filters * (channels / groups) * down.taps * across.taps);
}

std::vector<float> Problem::biases() const { return whole_numbers<32767>(bias ? filters : 0); }

std::string dtype_of(const plugin::Arguments& parameters, const plugin::Arguments& options) {
  return (options.has("dtype") ? options : parameters).text("dtype");
}

}  // namespace conv2d
