#include "core/answers/buffer_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/protocol/difference.hpp"
#include "core/protocol/elements.hpp"

namespace decodebench::answers {
namespace {

// This reads as a huge number in every float type, so a read past an input spoils the answer.
constexpr std::byte guard_byte{0xfe};

bool filled_with(std::span<const std::byte> bytes, std::byte value) {
  return bytes.empty() ||
         (bytes[0] == value && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

struct Region {
  const TensorSpec* spec;
  bool is_input;
  std::size_t offset;
};

/// Lists the tensors of the first `slots` slots, in address order.
std::vector<Region> regions(const BufferLayout& layout, std::size_t slots) {
  std::vector<Region> all;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    for (std::size_t i = 0; i < layout.inputs().size(); ++i) {
      all.push_back({&layout.inputs()[i], true, layout.input_offset(slot, i)});
    }
    for (std::size_t i = 0; i < layout.outputs().size(); ++i) {
      all.push_back({&layout.outputs()[i], false, layout.output_offset(slot, i)});
    }
  }
  return all;
}

std::span<std::byte> between(const SharedBuffers& buffers, std::size_t begin, std::size_t end) {
  return buffers.all().subspan(begin, end - begin);
}

std::optional<Failure> check_guards(const SharedBuffers& buffers, std::size_t slots) {
  const std::vector<Region> all = regions(buffers.layout(), slots);
  std::size_t begin = BufferLayout::header_bytes;
  for (std::size_t next = 0; next <= all.size(); ++next) {
    const std::size_t end = next < all.size() ? all[next].offset : buffers.layout().end_of(slots);
    const std::span<std::byte> guard = between(buffers, begin, end);
    if (!filled_with(guard, guard_byte)) {
      const bool overrun = next == all.size() ||
                           (next > 0 && !filled_with(guard.first(guard.size() / 2), guard_byte));
      return Failure(Status::wrong,
                     overrun ? fmt::format("wrote past the end of '{}'", all[next - 1].spec->name)
                             : fmt::format("wrote before the start of '{}'", all[next].spec->name),
                     Failure::Kind::out_of_bounds_write);
    }
    if (next < all.size()) begin = end + all[next].spec->bytes();
  }
  return std::nullopt;
}

/// A value is not finite when all the bits of its exponent are set. This form vectorises well.
template <class Bits>
bool all_finite(std::span<const std::byte> bytes, Bits exponent) {
  Bits found = 0;
  for (const Bits value : view_as<const Bits>(bytes))
    found |= (value & exponent) == exponent ? 1 : 0;
  return found == 0;
}

bool all_finite(const TensorSpec& spec, std::span<const std::byte> bytes) {
  if (spec.bits == 64) return all_finite<std::uint64_t>(bytes, 0x7ffULL << 52U);
  if (spec.bits == 32) return all_finite<std::uint32_t>(bytes, 0xffU << 23U);
  return all_finite<std::uint16_t>(bytes, spec.code == DCB_DTYPE_BFLOAT ? 0x7f80 : 0x7c00);
}

std::optional<Failure> check_output(const TensorSpec& spec, std::span<const std::byte> bytes) {
  if (!spec.is_float() || all_finite(spec, bytes)) return std::nullopt;
  return with_elements(spec, bytes, [&](const auto& element) {
    const std::size_t count = spec.size();
    std::size_t bad = 0;
    for (std::size_t i = 0; i < count; ++i) bad += std::isfinite(element(i)) ? 0 : 1;
    std::size_t first = 0;
    while (std::isfinite(element(first))) ++first;
    const std::size_t width = spec.bits / 8U;
    const bool unwritten = filled_with(bytes.subspan(first * width, width), poison);
    Failure fault(Status::wrong,
                  fmt::format("{} of {} values {}, the first at {}", bad, count,
                              unwritten ? "were not written" : "are NaN or infinite",
                              element_name(spec, first)),
                  unwritten ? Failure::Kind::other : Failure::Kind::not_finite);
    fault.mismatch = mismatch_at(spec, first);
    return fault;
  });
}

}  // namespace

void prepare_buffers(const SharedBuffers& buffers, const SharedBuffers& source, std::size_t slots) {
  std::size_t done = BufferLayout::header_bytes;
  for (const Region& region : regions(buffers.layout(), slots)) {
    std::ranges::fill(between(buffers, done, region.offset), guard_byte);
    done = region.offset + region.spec->bytes();
    const std::span<std::byte> tensor = between(buffers, region.offset, done);
    if (region.is_input) {
      std::ranges::copy(between(source, region.offset, done), tensor.begin());
    } else {
      std::memset(tensor.data(), std::to_integer<int>(poison), tensor.size());
    }
  }
  std::ranges::fill(between(buffers, done, buffers.layout().end_of(slots)), guard_byte);
}

std::optional<Failure> check_buffers(const SharedBuffers& buffers, const SharedBuffers& source,
                                     std::size_t slots) {
  if (auto fault = check_guards(buffers, slots)) return fault;
  for (const Region& region : regions(buffers.layout(), slots)) {
    const std::span<std::byte> tensor = buffers.all().subspan(region.offset, region.spec->bytes());
    if (!region.is_input) {
      if (auto fault = check_output(*region.spec, tensor)) return fault;
    } else if (std::memcmp(tensor.data(), &source.all()[region.offset], tensor.size()) != 0) {
      return Failure(Status::wrong, fmt::format("wrote to its input '{}'", region.spec->name),
                     Failure::Kind::input_modified);
    }
  }
  return std::nullopt;
}

}  // namespace decodebench::answers
