// The kinds of hard input that the host makes itself, by changing the values of ordinary inputs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace decodebench {

/// One value of an ordinary input, with what a kind needs to know to replace it.
struct OrdinaryValue {
  double value = 0;
  double scale = 1;    ///< the tensor's root mean square, or 1 if that is zero
  double sign = 1;     ///< 1 or -1, at random
  double uniform = 0;  ///< a random number from 0 to 1
  std::size_t index = 0;
  std::size_t count = 0;  ///< the number of values in the tensor
  std::span<const std::int64_t> shape;
  bool is_in_first_input = true;
};

struct ValueKind {
  std::string_view name;
  std::string_view help;
  double (*replace)(const OrdinaryValue&);
  /// Whether a right variant that computes in fp16 could overflow or underflow on it.
  bool exceeds_fp16 = false;
};

/// Lists the kinds, starting with those that find most faults.
std::span<const ValueKind> value_kinds();

/// Returns those of the host's kinds that a name such as "small_shape+ties" contains.
std::vector<ValueKind> value_kinds_in(std::string_view name);

}  // namespace decodebench
