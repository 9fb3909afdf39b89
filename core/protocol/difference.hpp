// Measures the error between two tensors of any element type.
#pragma once

#include <span>
#include <string_view>

#include "core/protocol/descriptions.hpp"
#include "core/records/result.hpp"

namespace decodebench {

/// One element may be off by this many times the tolerance.
inline constexpr double worst_element_factor = 20;

/// The byte that fills outputs before a call, to expose unwritten elements. All ones is a NaN in
/// every floating-point type, and differs from the NaN that arithmetic makes.
inline constexpr std::byte poison{0xff};

struct Difference {
  double relative_l2 = 0;
  double root_mean_square = 0;
  /// The largest error of one element, relative to that element's size or to the tensor's root mean
  /// square, whichever is larger.
  double worst = 0;
  std::size_t worst_index = 0;
  double scale = 1;  ///< the wanted tensor's root mean square, or 1 if that is zero

  /// Whether either error is over the tolerance. A limit of 0 demands equal values.
  [[nodiscard]] bool exceeds(double limit) const {
    return !(relative_l2 <= limit) || worst > worst_element_factor * limit;
  }
};

Difference difference(const TensorSpec& spec, std::string_view got, std::string_view want);

/// Finds the first element that is too far off by itself. If only the errors together exceed the
/// limit, it finds the first element whose own error does.
std::size_t first_wrong_element(const TensorSpec& spec, std::string_view got, std::string_view want,
                                double limit);

/// Says where an element of an output lies.
Mismatch mismatch_at(const TensorSpec& spec, std::size_t index);
/// Names an element by its coordinates, as in "output[0, 2, 255, 17]".
std::string element_name(const TensorSpec& spec, std::size_t index);
/// Formats an element's value with all its digits.
std::string element_text(const TensorSpec& spec, std::string_view bytes, std::size_t index);
std::optional<std::size_t> first_not_finite(const TensorSpec& spec, std::string_view bytes);

inline std::string_view as_string_view(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace decodebench
