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

}  // namespace

void make_conv_inputs(std::uint64_t seed, plugin::Tensors inputs) {
  std::uint64_t state = split_mix(seed + 1);
  const std::span<std::int8_t> int8 = inputs[3].values<std::int8_t>();
  const std::span numbers(reinterpret_cast<std::uint8_t*>(int8.data()), int8.size());
  fill_random<7>(numbers, state, 0);
  std::ranges::copy(numbers, inputs[0].values<float>().begin());
  narrow(numbers, decodebench::tensorfile::to_fp16, inputs[1].values<std::uint16_t>());
  narrow(numbers, decodebench::tensorfile::to_bf16, inputs[2].values<std::uint16_t>());
  if (inputs.size() > residual_input)
    fill_random<16>(inputs[residual_input].values<float>(), state, -32768);
}

}  // namespace conv2d
