#include "vae/runtime/move_step.hpp"

#include <algorithm>

#include "kernels/dtype.hpp"

namespace vae {
namespace {

struct PlacedCopy {
  std::size_t from = 0;  // `from` and `to` are buffer numbers.
  std::size_t to = 0;
  std::size_t from_offset = 0;
  std::size_t to_offset = 0;
  StridedCopy spec;
};

/// The source or the destination of a box, in bytes. Its axes are lanes (the channels of a block),
/// columns, rows, blocks and frames.
struct StridedView {
  StridedView(const Moves& moves, const MoveLayout& layout, const Moves::Endpoint& end) {
    const Shape shape = end.side == Moves::Side::result ? moves.result : moves.input;
    const std::int64_t unit = layout.channel_unit;
    const std::int64_t channels = (shape.channels + unit - 1) / unit * unit;
    const std::int64_t block = layout.block > 0 ? layout.block : channels;
    const std::size_t lane = layout.element_bytes;
    const std::size_t pixel = lane * block;
    const std::size_t row = pixel * shape.extent.width;
    const std::size_t slab = row * shape.extent.height;
    const std::size_t frame = slab * channels / block;
    offset = (end.side == Moves::Side::state ? moves.state_offset * lane : 0) + end.frame * frame +
             end.channel / block * slab + end.top * row + end.left * pixel +
             end.channel % block * lane;
    pitches = {lane * end.channel_step, pixel * end.pixel_step, row * end.pixel_step,
               slab * end.channel_step, frame * end.frame_step};
  }

  std::size_t offset = 0;
  std::array<std::size_t, 5> pitches{};
};

/// Lists a copy's axes from the innermost, merging those that continue each other. The first is
/// contiguous.
std::vector<StridedCopy::Axis> axes_of(Shape size, const MoveLayout& layout,
                                       const StridedView& from, const StridedView& to) {
  const std::int64_t lanes = layout.block > 0 ? layout.block : size.channels;
  const std::array counts{lanes, size.extent.width, size.extent.height, size.channels / lanes,
                          size.images};
  std::vector<StridedCopy::Axis> axes{{layout.element_bytes, 1, 1}};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const StridedCopy::Axis axis{static_cast<std::size_t>(counts.at(i)), from.pitches.at(i),
                                 to.pitches.at(i)};
    StridedCopy::Axis& inner = axes.back();
    if (axis.from_pitch == inner.count * inner.from_pitch &&
        axis.to_pitch == inner.count * inner.to_pitch) {
      inner.count *= axis.count;
    } else if (axis.count > 1) {
      axes.push_back(axis);
    }
  }
  return axes;
}

/// A device's copy has two axes besides the contiguous one, so any further axes are unrolled into
/// separate copies, shortest first.
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
void add_copies(std::vector<PlacedCopy>& copies, PlacedCopy copy,
                std::vector<StridedCopy::Axis> axes) {
  if (axes.size() <= 3) {
    axes.resize(3);
    copy.spec = {axes[0].count, axes[1], axes[2]};
    copies.push_back(copy);
    return;
  }
  const auto shortest =
      std::ranges::min_element(axes.begin() + 1, axes.end(), {}, &StridedCopy::Axis::count);
  const StridedCopy::Axis unrolled = *shortest;
  axes.erase(shortest);
  for (std::size_t i = 0; i < unrolled.count; ++i) {
    add_copies(copies, copy, axes);
    copy.from_offset += unrolled.from_pitch;
    copy.to_offset += unrolled.to_pitch;
  }
}

}  // namespace

Program::Step move_step(const Moves& moves, const MoveLayout& layout, std::size_t from,
                        std::size_t to, const CopyStrided& copy) {
  const auto buffer_of = [&](const Moves::Endpoint& end) {
    return std::array{from, Program::state, to}.at(static_cast<std::size_t>(end.side));
  };
  std::vector<PlacedCopy> copies;
  for (const Moves::Box& box : moves.boxes) {
    const StridedView source(moves, layout, box.from);
    const StridedView target(moves, layout, box.to);
    add_copies(copies, {buffer_of(box.from), buffer_of(box.to), source.offset, target.offset, {}},
               axes_of(box.size, layout, source, target));
  }
  return {moves.kind, {from, to}, [copies, copy](Program::Addresses at) {
            for (const PlacedCopy& placed : copies) {
              copy(placed.spec, advance_bytes(at[placed.from], placed.from_offset),
                   advance_bytes(at[placed.to], placed.to_offset));
            }
          }};
}

UnbuiltStack::UnbuiltStack(Moves moves, const MoveLayout& layout, std::size_t from,
                           const CopyStrided& copy) {
  for (const Moves::Endpoint& tap : moves.taps) {
    frames.push_back({tap.side == Moves::Side::state ? Program::state : from,
                      StridedView(moves, layout, tap).offset});
  }
  std::erase_if(moves.boxes,
                [](const Moves::Box& box) { return box.to.side == Moves::Side::result; });
  update_state = move_step(moves, layout, from, Program::state, copy);
}

const float* const* UnbuiltStack::locate(Program::Addresses at, void* table) const {
  auto* const addresses = static_cast<const float**>(table);
  std::ranges::transform(frames, addresses, [&](const Frame& frame) {
    return static_cast<const float*>(advance_bytes(at[frame.buffer], frame.offset));
  });
  return addresses;
}

}  // namespace vae
