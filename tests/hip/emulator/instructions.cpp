// Shuffles, and NVIDIA's instructions that span a warp. The layouts are written here from its PTX
// manual, and share nothing with plugins/kernels/hip, which they test.
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "tensorfile/float16.hpp"
#include "tests/hip/emulator/fibres.hpp"

namespace hip_emulator {
namespace {

using Lanes = std::span<void* const>;
template <std::size_t Columns>
using Tile = std::array<std::array<float, Columns>, 16>;

struct Operands {
  bool bf16;
  const void* a;
  const void* b;
  float* c;
  std::uint64_t descriptor = 0;

  static const Operands& of(Lanes lanes, std::size_t lane) {
    return *static_cast<Operands*>(lanes[lane]);
  }

  /// Element number `i` of a run of registers, from low to high.
  [[nodiscard]] float element(const void* registers, std::size_t i) const {
    std::uint16_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(registers) + 2 * i, 2);
    return bf16 ? decodebench::tensorfile::from_bf16(bits)
                : decodebench::tensorfile::from_fp16(bits);
  }
};

template <std::size_t Columns>
Tile<Columns> product(const Tile<16>& a, const Tile<Columns>& b) {
  Tile<Columns> c{};
  for (std::size_t row = 0; row < 16; ++row) {
    for (std::size_t k = 0; k < 16; ++k) {
      for (std::size_t column = 0; column < Columns; ++column)
        c[row][column] += a[row][k] * b[k][column];
    }
  }
  return c;
}

/// The left operand of both `mma` and `wgmma`.
Tile<16> warp_a(Lanes lanes) {
  if (lanes.size() != 32) fault("mma needs a warp of 32");
  Tile<16> a;
  for (std::size_t lane = 0; lane < 32; ++lane) {
    const Operands& own = Operands::of(lanes, lane);
    const std::size_t group = lane >> 2U;
    const std::size_t pair = lane % 4 * 2;
    for (std::size_t i = 0; i < 8; ++i) {
      const bool upper = i < 2 || (i >= 4 && i < 6);
      a[upper ? group : group + 8][pair + (i & 1U) + (i >= 4 ? 8 : 0)] = own.element(own.a, i);
    }
  }
  return a;
}

/// A lane has four sums of each 8 columns.
template <std::size_t Columns>
void add_to_warp(Lanes lanes, const Tile<Columns>& c) {
  for (std::size_t lane = 0; lane < 32; ++lane) {
    for (std::size_t i = 0; i < Columns / 2; ++i) {
      Operands::of(lanes, lane).c[i] +=
          c[(lane >> 2U) + (i % 4 >= 2 ? 8 : 0)][i / 4 * 8 + lane % 4 * 2 + (i & 1U)];
    }
  }
}

void mma(Lanes lanes) {
  const Tile<16> a = warp_a(lanes);
  Tile<8> b;
  for (std::size_t lane = 0; lane < 32; ++lane) {
    const Operands& own = Operands::of(lanes, lane);
    for (std::size_t i = 0; i < 4; ++i)
      b[lane % 4 * 2 + (i & 1U) + (i >= 2 ? 8 : 0)][lane >> 2U] = own.element(own.b, i);
  }
  add_to_warp(lanes, product(a, b));
}

/// B is K-major and unswizzled: core matrices of 8 columns by 16 bytes. The descriptor's leading
/// offset leads to the next 8 depths, and its stride offset to the next 8 columns.
void wgmma(Lanes lanes) {
  const Operands& first = Operands::of(lanes, 0);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    const Operands& own = Operands::of(lanes, lane);
    if (own.b != first.b || own.descriptor != first.descriptor)
      fault("wgmma's descriptor differs between lanes");
  }
  const auto field = [&](unsigned shift) { return (first.descriptor >> shift & 0x3fffU) * 8; };
  Tile<128> b;
  for (std::size_t k = 0; k < 16; ++k) {
    for (std::size_t n = 0; n < 128; ++n) {
      b[k][n] = first.element(first.b,
                              field(0) + k / 8 * field(16) + n / 8 * field(32) + n % 8 * 8 + k % 8);
    }
  }
  add_to_warp(lanes, product(warp_a(lanes), b));
}

/// By thread.
std::vector<Operands>& started_wgmmas() {
  static std::map<unsigned, std::vector<Operands>> started;
  return started[threadIdx.x];
}

struct MatrixRow {
  const void* row;
  std::uint32_t* loaded;
};

/// Lane 4g + t gets, in register m, word t of the row that lane 8m + g names.
void ldmatrix(Lanes lanes) {
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    for (std::size_t m = 0; m < 4; ++m) {
      const void* row = static_cast<MatrixRow*>(lanes[8 * m + lane / 4])->row;
      static_cast<MatrixRow*>(lanes[lane])->loaded[m] =
          static_cast<const std::uint32_t*>(row)[lane % 4];
    }
  }
}

struct Bytes {
  const std::int8_t* a;
  const std::int8_t* b;
  std::int32_t* c;

  static const Bytes& of(Lanes lanes, std::size_t lane) {
    return *static_cast<Bytes*>(lanes[lane]);
  }
};

/// Lane 4g + t holds depths 4t to 4t + 3 of rows g and g + 8 of A, and of column g of B.
void integer_mma(Lanes lanes) {
  if (lanes.size() != 32) fault("mma needs a warp of 32");
  for (std::size_t lane = 0; lane < 32; ++lane) {
    for (std::size_t i = 0; i < 4; ++i) {
      const std::size_t column = lane % 4 * 2 + (i & 1U);
      for (std::size_t k = 0; k < 16; ++k) {
        Bytes::of(lanes, lane).c[i] +=
            Bytes::of(lanes, (lane >> 2U) * 4 + k / 4).a[(i >= 2 ? 4 : 0) + k % 4] *
            Bytes::of(lanes, column * 4 + k / 4).b[k % 4];
      }
    }
  }
}

struct Shuffle {
  float given;
  std::size_t mask;
  float taken;
};

void shuffle(Lanes lanes) {
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    auto* const own = static_cast<Shuffle*>(lanes[lane]);
    if (own->mask >= lanes.size()) fault("a shuffle reaches outside its wavefront");
    own->taken = static_cast<Shuffle*>(lanes[lane ^ own->mask])->given;
  }
}

}  // namespace

void mma_m16n8k16(bool bf16, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1, float* c) {
  const std::array b{b0, b1};
  Operands own{bf16, a, b.data(), c};
  with_whole_wave(&own, mma);
}

void mma_m16n8k16_s8(const std::uint32_t* a, std::uint32_t b, std::int32_t* c) {
  Bytes own{reinterpret_cast<const std::int8_t*>(a), reinterpret_cast<const std::int8_t*>(&b), c};
  with_whole_wave(&own, integer_mma);
}

void ldmatrix_x4(const void* row, std::uint32_t* loaded) {
  MatrixRow own{row, loaded};
  with_whole_wave(&own, ldmatrix);
}

void wgmma_m64n128k16(bool bf16, const std::uint32_t* a, const void* shared,
                      std::uint64_t descriptor, float* c) {
  started_wgmmas().push_back({bf16, a, shared, c, descriptor});
}

void wgmma_wait() {
  for (Operands& own : std::exchange(started_wgmmas(), {})) with_whole_wave(&own, wgmma);
}

}  // namespace hip_emulator

// NOLINTNEXTLINE(bugprone-reserved-identifier)
float __shfl_xor(float value, int mask) {
  hip_emulator::Shuffle own{value, static_cast<std::size_t>(mask), 0};
  hip_emulator::with_whole_wave(&own, hip_emulator::shuffle);
  return own.taken;
}
