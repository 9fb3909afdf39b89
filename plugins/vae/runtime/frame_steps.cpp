#include "vae/runtime/frame_steps.hpp"

#include "kernels/dtype.hpp"

namespace vae {
namespace {

/// Frames of the narrower tensor's width, the first at `offset`.
struct Side {
  std::size_t buffer;
  std::size_t offset;
  std::size_t row_pitch;
  std::size_t frame_pitch;
};

struct Move {
  Side from;
  Side to;
  std::size_t frames;
};

/// A frame of the narrower tensor is `rows` runs of `run` bytes. The wider one has `parts` of those
/// runs side by side.
struct Geometry {
  std::size_t rows;
  std::size_t run;

  [[nodiscard]] std::size_t frame() const { return rows * run; }
  [[nodiscard]] Side narrow(std::size_t buffer, std::size_t offset, std::size_t step = 1) const {
    return {buffer, offset, run, step * frame()};
  }
  [[nodiscard]] Side wide(std::size_t buffer, std::size_t parts, std::size_t first_frame,
                          std::size_t part) const {
    return {buffer, first_frame * parts * frame() + part * run, parts * run, parts * frame()};
  }
};

std::vector<Move> recall(const Geometry& g, std::size_t from, std::size_t frames, std::size_t to,
                         std::size_t state) {
  std::vector<Move> moves;
  for (std::size_t part = 0; part < 3; ++part) {
    const std::size_t carried = std::min(2 - part, frames);
    moves.push_back(
        {g.narrow(Program::state, state + part * g.frame()), g.wide(to, 3, 0, part), carried});
    moves.push_back({g.narrow(from, 0), g.wide(to, 3, carried, part), frames - carried});
  }
  // The last frame of the result ends with the two that the next call needs.
  for (std::size_t part = 1; part < 3; ++part) {
    moves.push_back({g.wide(to, 3, frames - 1, part),
                     g.narrow(Program::state, state + (part - 1) * g.frame()), 1});
  }
  std::erase_if(moves, [](const Move& move) { return move.frames == 0; });
  return moves;
}

std::vector<Move> split(const Geometry& g, std::size_t from, std::size_t frames, std::size_t to) {
  return {{g.wide(from, 2, 0, 0), g.narrow(to, 0, 2), frames},
          {g.wide(from, 2, 0, 1), g.narrow(to, g.frame(), 2), frames}};
}

}  // namespace

Program::Step frame_step(const Layer& layer, const Frames& from, std::size_t to, Extent latent,
                         const CopyStrided& copy) {
  const Shape narrower{std::min(layer.in_channels, layer.channels), from.shape.extent};
  const std::size_t rows = from.channels_last ? narrower.extent.area() : 1;
  const Geometry g{rows, narrower.size() * from.element_bytes / rows};
  const std::size_t state = layer.state_offset * latent.area() * from.element_bytes;
  const std::vector<Move> moves = layer.op == Op::recall
                                      ? recall(g, from.buffer, from.shape.images, to, state)
                                      : split(g, from.buffer, from.shape.images, to);
  return {kind_name(layer.op), {from.buffer, to}, [=](Program::Addresses at) {
            for (const auto& [source, target, frames] : moves) {
              copy({g.run,
                    {g.rows, source.row_pitch, target.row_pitch},
                    {frames, source.frame_pitch, target.frame_pitch}},
                   advanced(at[source.buffer], source.offset),
                   advanced(at[target.buffer], target.offset));
            }
          }};
}

}  // namespace vae
