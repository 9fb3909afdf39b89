#include "conv2d/inputs.hpp"

#include <algorithm>
#include <array>

#include "tensorfile/float16.hpp"

namespace conv2d {
namespace {

/// Fills with random integers from `minimum` up, cutting each 64-bit word into `Bits`-bit values.
template <unsigned Bits, class T>
void fill_random(std::span<T> values, std::uint64_t& state, std::int32_t minimum) {
  constexpr std::size_t per_word = 64 / Bits;
  for (std::size_t first = 0; first < values.size(); first += per_word) {
    std::uint64_t word = split_mix(++state);
    for (T& value : values.subspan(first, std::min(per_word, values.size() - first))) {
      value = static_cast<T>(minimum + static_cast<std::int32_t>(word % (1U << Bits)));
      word >>= Bits;
    }
  }
}

void narrow(std::span<const std::uint8_t> numbers, std::uint16_t (*convert)(float),
            std::span<std::uint16_t> halves) {
  std::array<std::uint16_t, 128> table{};
  for (std::size_t i = 0; i < table.size(); ++i) table.at(i) = convert(static_cast<float>(i));
  std::ranges::transform(numbers, halves.begin(),
                         [&](std::uint8_t number) { return table[number]; });
}

/// Returns the int8 input, which is the one that the others are copies of.
std::span<std::uint8_t> numbers_of(plugin::Tensors inputs) {
  return inputs[3].values<std::uint8_t>();
}

void copy_to_other_types(plugin::Tensors inputs) {
  const std::span<const std::uint8_t> numbers = numbers_of(inputs);
  std::ranges::copy(numbers, inputs[0].values<float>().begin());
  narrow(numbers, decodebench::tensorfile::to_fp16, inputs[1].values<std::uint16_t>());
  narrow(numbers, decodebench::tensorfile::to_bf16, inputs[2].values<std::uint16_t>());
}

struct HardKind {
  const char* name;
  const char* help;
  /// Replaces an ordinary value. `is_corner` says that it belongs to the first or the last pixel.
  int (*replace)(int value, bool is_corner);
};

constexpr std::array<HardKind, 3> hard_kinds{{
    {"extremes", "only 0 and 127, which saturate narrow sums",
     [](int value, bool /*is_corner*/) { return value < 32 ? 0 : 127; }},
    {"lone_corners", "zeros, apart from the first and the last pixel",
     [](int value, bool is_corner) { return is_corner ? value : 0; }},
    {"small_counts", "only 0 and 1", [](int value, bool /*is_corner*/) { return value % 2; }},
}};

}  // namespace

void make_conv_inputs(std::uint64_t seed, plugin::Tensors inputs) {
  std::uint64_t state = split_mix(seed + 1);
  fill_random<7>(numbers_of(inputs), state, 0);
  copy_to_other_types(inputs);
  if (inputs.size() > residual_input)
    fill_random<16>(inputs[residual_input].values<float>(), state, -32768);
}

std::vector<plugin::HardInput> hard_conv_inputs() {
  std::vector<plugin::HardInput> all;
  all.reserve(hard_kinds.size());
  for (const HardKind& kind : hard_kinds) all.push_back({kind.name, kind.help});
  return all;
}

void make_hard_conv_input(std::string_view kind, plugin::Tensors inputs) {
  const auto replace = std::ranges::find(hard_kinds, kind, &HardKind::name)->replace;
  const std::span<std::uint8_t> numbers = numbers_of(inputs);
  const auto channels = static_cast<std::size_t>(inputs[0].shape().back());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_corner = i < channels || i >= numbers.size() - channels;
    numbers[i] = static_cast<std::uint8_t>(replace(numbers[i], is_corner));
  }
  copy_to_other_types(inputs);
}

}  // namespace conv2d
