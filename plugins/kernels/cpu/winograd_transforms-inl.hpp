// Winograd's three transforms along one axis, unrolled for each grid. Highway includes this once
// for each instruction set.
#if defined(KERNELS_WINOGRAD_TRANSFORMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_TRANSFORMS_INL
#undef KERNELS_WINOGRAD_TRANSFORMS_INL
#else
#define KERNELS_WINOGRAD_TRANSFORMS_INL
#endif

#include "kernels/cpu/vectors-inl.hpp"
#include "kernels/cpu/winograd_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// Sums values[First], values[First + 2] and so on, weighted by `vanishing_polynomial(Point)`.
template <Grid G, int Point, int First, int Term = 0>
HWY_INLINE Vector weighted(const Vector* values) {
  if constexpr (Term == G.pairs() - (Point < Grid::first_paired ? 0 : 1)) {
    return values[First + 2 * Term];
  } else {
    constexpr auto weight = static_cast<float>(G.vanishing_polynomial(Point)[Term]);
    return mul_add(weight, values[First + 2 * Term], weighted<G, Point, First, Term + 1>(values));
  }
}

/// The input transform, from `points()` pixels to the values at the points.
template <Grid G, int Point = Grid::first_paired>
HWY_INLINE void transform_source(const Vector* pixels, Vector* values) {
  if constexpr (Point == G.points()) {
    values[Grid::zero] = weighted<G, Grid::zero, 0>(pixels);
    values[Grid::infinity] = weighted<G, Grid::infinity, 1>(pixels);
  } else {
    constexpr auto x = static_cast<float>(G.x_of(Point));
    const Vector even = weighted<G, Point, 2>(pixels);
    const Vector odd = weighted<G, Point, 1>(pixels);
    values[Point] = mul_add(x, odd, even);
    values[Point + 1] = hn::NegMulAdd(hn::Set(Floats(), x), odd, even);
    transform_source<G, Point + 2>(pixels, values);
  }
}

/// The filter transform, from three taps to a value for each product. See `Grid::taps`.
template <Grid G, int Point = Grid::first_paired>
HWY_INLINE void transform_taps(Vector a, Vector b, Vector c, Vector* values) {
  if constexpr (Point == G.points()) {
    values[Grid::zero] = a;
    values[Grid::infinity] = c;
  } else {
    constexpr auto x = static_cast<float>(G.x_of(Point));
    const Vector even = G.upsamples ? a : mul_add(x * x, c, a);
    const Vector odd = G.upsamples ? hn::Add(b, c) : b;
    values[Point] = mul_add(x, odd, even);
    values[Point + 1] = hn::NegMulAdd(hn::Set(Floats(), x), odd, even);
    if constexpr (G.upsamples) {
      if (Point > Grid::first_paired) values[Point + G.side - 1] = mul_add(x, c, hn::Add(a, b));
      values[Point + G.side] = hn::NegMulAdd(hn::Set(Floats(), x), c, hn::Add(a, b));
    }
    transform_taps<G, Point + 2>(a, b, c, values);
  }
}

/// Adds the pairs' terms from `Point` on to every `Stride`th pixel. `paired` is indexed by point.
template <Grid G, std::ptrdiff_t Stride, int Point>
HWY_INLINE void add_pairs(const Vector* paired, Vector* pixels) {
  if constexpr (Point < G.points()) {
    constexpr double x = G.x_of(Point);
    constexpr int side = G.side;
    const Vector sum = hn::Add(paired[Point], paired[Point + 1]);
    const Vector difference = hn::Sub(paired[Point], paired[Point + 1]);
    double power = 1;
    HWY_UNROLL(8)
    for (int i = 0; i < side; ++i, power *= x) {
      const Vector part = i % 2 == 0 ? sum : difference;
      Vector& pixel = pixels[i * Stride];
      if (Point > Grid::first_paired) {
        pixel = mul_add(static_cast<float>(power), part, pixel);
      } else {
        pixel = power == 1 ? part : hn::Mul(hn::Set(Floats(), static_cast<float>(power)), part);
      }
    }
    add_pairs<G, Stride, Point + 2>(paired, pixels);
  }
}

/// The output transform, from `products()` products to `results()` pixels.
template <Grid G>
HWY_INLINE void transform_back(const Vector* products, Vector* pixels) {
  add_pairs<G, G.upsamples ? 2 : 1, Grid::first_paired>(products, pixels);
  if constexpr (G.upsamples) {
    constexpr int points = G.points();
    Vector odd[points];
    odd[Grid::first_paired] = products[Grid::first_paired];
    HWY_UNROLL(8)
    for (int point = Grid::first_paired + 1; point < points; ++point)
      odd[point] = products[point + G.side - 1];
    add_pairs<G, 2, Grid::first_paired>(odd, pixels + 1);
  }
  pixels[0] = hn::Add(pixels[0], products[Grid::zero]);
  pixels[G.results() - 1] = hn::Add(pixels[G.results() - 1], products[Grid::infinity]);
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
