#include "core/protocol/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/protocol/elements.hpp"

namespace decodebench {
namespace {

template <class Reader>
using Stored = typename decltype(Reader::all)::value_type;

/// A double cannot tell neighbouring 64-bit integers apart, so those are subtracted first.
template <class Reader>
double distance_at(const Reader& got, const Reader& want, std::size_t i) {
  if constexpr (std::is_integral_v<Stored<Reader>> && sizeof(Stored<Reader>) == 8) {
    const auto [low, high] = std::minmax(got.all[i], want.all[i]);
    return static_cast<double>(static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
  }
  return std::abs(got(i) - want(i));
}

/// Returns a power of two that keeps the squares of fp64 values from overflowing or vanishing.
template <class Reader>
double scale_for_squares(const Reader& got, const Reader& want) {
  if constexpr (std::is_same_v<Stored<Reader>, double>) {
    for (const Reader* side : {&want, &got}) {
      double maximum = 0;
      for (const double value : side->all) maximum = std::max(maximum, std::abs(value));
      if (maximum > 0) return std::ldexp(1.0, std::clamp(-std::ilogb(maximum), -1000, 1000));
    }
  }
  return 1;
}

template <class Reader>
Difference measure_difference(std::size_t count, const Reader& got, const Reader& want) {
  // One vectorised pass makes the sums, and notes the largest difference in each block.
  constexpr std::size_t block = 256;
  const double factor = scale_for_squares(got, want);
  std::vector<double> block_maxima;
  double want_squares = 0;
  double error_squares = 0;
  for (std::size_t first = 0; first < count; first += block) {
    const std::size_t end = std::min(count, first + block);
    double maximum = 0;
#pragma omp simd reduction(+ : want_squares, error_squares) reduction(max : maximum)
    for (std::size_t i = first; i < end; ++i) {
      const double error = distance_at(got, want, i);
      want_squares += (factor * want(i)) * (factor * want(i));
      error_squares += (factor * error) * (factor * error);
      maximum = error > maximum ? error : maximum;
    }
    block_maxima.push_back(maximum);
  }
  // If the wanted tensor is all zeros, the error is absolute.
  const double scale =
      want_squares > 0 ? std::sqrt(want_squares / static_cast<double>(count)) / factor : 1;
  Difference result{.scale = scale};
  result.root_mean_square = std::sqrt(error_squares / static_cast<double>(count)) / factor;
  result.relative_l2 = result.root_mean_square / scale;
  for (std::size_t first = 0; first < count; first += block) {
    if (block_maxima[first / block] <= result.worst * scale) continue;
    for (std::size_t i = first; i < std::min(count, first + block); ++i) {
      const double relative = distance_at(got, want, i) / std::max(std::abs(want(i)), scale);
      if (relative > result.worst) {
        result.worst = relative;
        result.worst_index = i;
      }
    }
  }
  return result;
}

std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

}  // namespace

Difference difference(const TensorSpec& spec, std::string_view got, std::string_view want) {
  if (got == want) return {};
  Difference result = with_elements(spec, bytes_of(got), [&]<class Reader>(const Reader& reader) {
    return measure_difference(spec.size(), reader, Reader(bytes_of(want)));
  });
  if (!std::isfinite(result.relative_l2)) {
    result.worst_index = first_not_finite(spec, got).value_or(
        first_not_finite(spec, want).value_or(result.worst_index));
  }
  return result;
}

std::size_t first_wrong_element(const TensorSpec& spec, std::string_view got, std::string_view want,
                                double limit) {
  const Difference error = difference(spec, got, want);
  const double allowed =
      error.worst > worst_element_factor * limit ? worst_element_factor * limit : limit;
  return with_elements(spec, bytes_of(got), [&]<class Reader>(const Reader& given) {
    const Reader wanted(bytes_of(want));
    for (std::size_t i = 0; i < error.worst_index; ++i) {
      if (distance_at(given, wanted, i) > allowed * std::max(std::abs(wanted(i)), error.scale))
        return i;
    }
    return error.worst_index;
  });
}

Mismatch mismatch_at(const TensorSpec& spec, std::size_t index) {
  std::vector<std::int64_t> coordinates(spec.shape.size());
  auto rest = static_cast<std::int64_t>(index);
  for (std::size_t axis = coordinates.size(); axis-- > 0;) {
    coordinates[axis] = rest % spec.shape[axis];
    rest /= spec.shape[axis];
  }
  return {.output = spec.name, .index = coordinates};
}

std::string element_name(const TensorSpec& spec, std::size_t index) {
  return fmt::format("{}[{}]", spec.name, fmt::join(mismatch_at(spec, index).index, ", "));
}

std::string element_text(const TensorSpec& spec, std::string_view bytes, std::size_t index) {
  return with_elements(spec, bytes_of(bytes), [&](const auto& element) {
    return spec.is_float() && spec.bits == 16
               ? fmt::format("{}", static_cast<float>(element(index)))
               : fmt::format("{}", +element.all[index]);
  });
}

std::optional<std::size_t> first_not_finite(const TensorSpec& spec, std::string_view bytes) {
  return with_elements(spec, bytes_of(bytes), [&](const auto& element) {
    std::size_t index = 0;
    while (index < element.all.size() && std::isfinite(element(index))) ++index;
    return index < element.all.size() ? std::optional(index) : std::nullopt;
  });
}

}  // namespace decodebench
