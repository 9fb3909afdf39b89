// The constants of Winograd's algorithm along one axis. `side` source pixels, plus one at each end,
// are transformed into values at `side` + 2 interpolation points. Each value is multiplied by the
// filter's value at that point, and the products are transformed back into result pixels.
//
// After a nearest upsampling, the taps (a, b, c) act on the source as (a, b + c, 0) for the even
// pixels of the result, and as (0, a + b, c) for the odd ones. The first has no value at infinity,
// the second has none at 0, and the two agree at 1. So 2 * side + 1 products give 2 * side pixels.
#pragma once

#include <array>

namespace kernels::cpu::simd {

struct Grid {
  // The points are 0, infinity, and then pairs of x and -x.
  static constexpr int zero = 0;
  static constexpr int infinity = 1;
  static constexpr int first_paired = 2;
  /// Upsampling multiplies this point and later ones twice.
  static constexpr int first_unshared = 3;
  static constexpr int max_side = 8;
  static constexpr int max_points = max_side + 2;  ///< Also the most products along an axis.

  [[nodiscard]] constexpr int points() const { return side + 2; }
  [[nodiscard]] constexpr int pairs() const { return side / 2; }
  [[nodiscard]] constexpr int products() const { return upsamples ? 2 * side + 1 : points(); }
  [[nodiscard]] constexpr int results() const { return upsamples ? 2 * side : side; }
  /// The number of products in a whole 2-D tile.
  [[nodiscard]] constexpr int positions() const { return products() * products(); }

  /// A product's point. Products past the first `points()` serve the odd pixels, from point -1 on.
  [[nodiscard]] constexpr int point_of(int product) const {
    return product < points() ? product : product - points() + first_unshared;
  }
  [[nodiscard]] constexpr int last_product_of(int point) const {
    return upsamples && point >= first_unshared ? point - first_unshared + points() : point;
  }

  /// The x of a paired point. A search chose `two` and `four` for the least rounding error.
  /// Upsampling needs the point 1.
  [[nodiscard]] constexpr double x_of(int point) const {
    constexpr std::array up_to_three{1.0, 2.0, 0.5};
    constexpr std::array two{0.625, 1.5};
    constexpr std::array four{0.8125, 1.25, 0.4375, 2.5};
    const int pair = (point - first_paired) / 2;
    const double sign = point % 2 == 0 ? 1 : -1;
    if (pairs() == 2 && !upsamples) return sign * two.at(pair);
    return sign * (pairs() == 4 ? four.at(pair) : up_to_three.at(pair));
  }

  /// The coefficients, lowest first, of the monic polynomial in x * x that is zero at every pair of
  /// points except the pair of `point`.
  [[nodiscard]] constexpr std::array<double, max_side / 2 + 1> vanishing_polynomial(
      int point) const {
    std::array<double, max_side / 2 + 1> terms{1};
    for (int other = first_paired; other < points(); other += 2) {
      if (other / 2 == point / 2) continue;
      const double root = x_of(other) * x_of(other);
      for (int i = pairs(); i >= 0; --i)
        terms.at(i) = (i > 0 ? terms.at(i - 1) : 0) - root * terms.at(i);
    }
    return terms;
  }

  /// The weights of the filter's three taps in a product, before scaling by `factor`.
  [[nodiscard]] constexpr std::array<double, 3> taps(int product) const {
    if (product == zero) return {1, 0, 0};
    if (product == infinity) return {0, 0, 1};
    const double x = x_of(point_of(product));
    if (!upsamples) return {1, x, x * x};
    return {1, product < points() ? x : 1, x};
  }

  [[nodiscard]] constexpr double factor(int product) const {
    if (product == infinity) return 1;
    if (product == zero) return 1 / vanishing_polynomial(zero)[0];
    const double x = x_of(point_of(product));
    const auto terms = vanishing_polynomial(point_of(product));
    double value = 0;
    for (int i = pairs(); i >= 0; --i) value = value * x * x + terms.at(i);
    return 1 / (2 * x * value * (product < points() ? x : 1));
  }

  int side = 4;  ///< 4, 6 or 8 source pixels, or with upsampling 2 or 4.
  bool upsamples = false;
};

/// Calls `use.operator()<Grid>()` with `grid` as a compile-time constant.
template <typename Use>
auto dispatch_grid(Grid grid, Use use) {
  if (grid.upsamples) {
    if (grid.side == 2) return use.template operator()<Grid{2, true}>();
    return use.template operator()<Grid{4, true}>();
  }
  if (grid.side == 4) return use.template operator()<Grid{4}>();
  if (grid.side == 6) return use.template operator()<Grid{6}>();
  return use.template operator()<Grid{8}>();
}

}  // namespace kernels::cpu::simd
