#include "vae/schedule/schedule.hpp"

#include <algorithm>

namespace vae {

Location Schedule::add_buffer(Buffer buffer) {
  buffers.push_back(buffer);
  return {buffers.size() - 1};
}

Location Schedule::reserve(Location place, std::size_t bytes) {
  buffers[place.buffer].bytes = std::max(buffers[place.buffer].bytes, place.offset + bytes);
  return place;
}

std::size_t Schedule::add_section(Graph graph) {
  const std::size_t workspace = add_buffer({}).buffer;
  sections.push_back({std::move(graph), workspace, add_buffer({}).buffer});
  return sections.size() - 1;
}

void Schedule::add_copy(const RegionOrigin& from, const RegionOrigin& to, Shape size,
                        std::size_t element_bytes) {
  const auto axis = [&](std::int64_t count, std::int64_t from_pitch, std::int64_t to_pitch) {
    return StridedCopy::Axis{static_cast<std::size_t>(count), from_pitch * element_bytes,
                             to_pitch * element_bytes};
  };
  steps.emplace_back(Copy{from.place(element_bytes),
                          to.place(element_bytes),
                          {size.extent.width * element_bytes,
                           axis(size.extent.height, from.plane.width, to.plane.width),
                           axis(size.channels, from.plane.area(), to.plane.area())}});
}

std::map<ProgramKey, const Schedule::Run*> Schedule::programs() const {
  std::map<ProgramKey, const Run*> all;
  for (const Step& step : steps) {
    if (const auto* run = std::get_if<Run>(&step)) all.emplace(run->key, run);
  }
  return all;
}

std::vector<Lifetime> Schedule::lifetimes() const {
  std::vector<Lifetime> all;
  all.reserve(buffers.size());
  for (const Buffer& buffer : buffers) all.push_back({buffer.bytes, steps.size(), 0});
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto use = [&](std::initializer_list<Location> places, std::size_t further = 0) {
      for (const Location place : places) {
        Lifetime& life = all[place.buffer];
        life.first = std::min(life.first, index);
        life.last = std::max(life.last, index + further);
      }
    };
    const Step& step = steps[index];
    if (const auto* it = std::get_if<Clear>(&step)) use({it->place});
    if (const auto* it = std::get_if<Copy>(&step)) use({it->from, it->to});
    if (const auto* it = std::get_if<BlendTile>(&step)) use({it->from.image, it->to.image});
    if (const auto* it = std::get_if<ComputeStatistics>(&step)) use({it->from, it->to});
    if (const auto* it = std::get_if<CachedTile>(&step)) use({it->latent, it->tile}, it->steps);
    if (const auto* it = std::get_if<Run>(&step)) {
      use({it->from, it->second, it->to, it->state, {sections[it->key.section].workspace}});
    }
  }
  return all;
}

}  // namespace vae
