#include "vae/schedule/exact.hpp"

#include <algorithm>

#include "vae/graph/sections.hpp"

namespace vae {
namespace {

/// The windows along one axis, in the sources' pixels. Windows at the edges move inwards rather
/// than shrink, so that a section needs only one program.
struct Axis {
  struct Position {
    std::int64_t window;  // Where the window starts.
    std::int64_t first;   // Where the part that is not halo starts; `kept` is its length.
    std::int64_t kept;
  };

  Axis(std::int64_t length, std::int64_t max_kept, std::int64_t halo) {
    const std::int64_t count =
        max_kept + 2 * halo >= length ? 1 : (length + max_kept - 1) / max_kept;
    const std::int64_t kept = (length + count - 1) / count;
    window = std::min(kept + 2 * halo, length);
    for (std::int64_t first = 0; first < length; first += kept) {
      positions.push_back({std::clamp<std::int64_t>(first - halo, 0, length - window), first,
                           std::min(kept, length - first)});
    }
  }

  std::int64_t window = 0;
  std::vector<Position> positions;
};

class ExactScheduler {
 public:
  ExactScheduler(Schedule& schedule, const Graph& graph, Dtype dtype, const ExactTiling& windows,
                 Extent latent)
      : schedule_(schedule),
        windows_(windows),
        element_(size_of(dtype)),
        sections_(cut_into_sections(graph, windows.stored_levels)),
        shapes_(graph.shapes(latent)),
        stored_(shapes_.size()) {}

  void add_all(Location from, Location to) {
    stored_.front() = from;
    for (std::size_t index = 0; index < sections_.size(); ++index) {
      const Graph& graph = sections_[index].graph;
      const Location result = graph.is_picture ? to : place_result(index);
      stored_[graph.layers.back().output] = result;
      const std::size_t number = schedule_.add_section(graph);
      if (index == 0) {
        schedule_.steps.emplace_back(Schedule::Run{{number, shapes_.front().extent}, from, result});
      } else {
        add_windows(sections_[index], number, result);
      }
    }
  }

 private:
  [[nodiscard]] bool is_read_after(ValueId value, std::size_t index) const {
    return std::any_of(sections_.begin() + index + 1, sections_.end(), [&](const Section& later) {
      return std::ranges::count(later.graph.stored_sources, value, &Graph::Source::value) > 0;
    });
  }

  /// Chooses the buffer for a section's result. It overwrites a source that needs no halo and is
  /// never read again, such as a block's skip. A later window then sees new values only in its
  /// halo, which is cropped.
  Location place_result(std::size_t index) {
    const Section& section = sections_[index];
    const Shape shape = shapes_[section.graph.layers.back().output];
    for (std::size_t i = 0; i < section.halos.size(); ++i) {
      const auto [value, channels] = section.graph.stored_sources[i];
      if (section.halos[i] == 0 && section.graph.scale() == 1 && channels >= shape.channels &&
          !is_read_after(value, index)) {
        return stored_[value];
      }
    }
    return schedule_.add_buffer({shape.size() * element_, windows_.on_host});
  }

  Location add_statistics(const Graph& graph, std::size_t number) {
    const auto norm = std::ranges::find_if(graph.layers, &Layer::external_statistics);
    if (norm == graph.layers.end()) return {};
    const Location statistics{schedule_.sections[number].statistics};
    schedule_.steps.emplace_back(Schedule::ComputeStatistics{number, shapes_[norm->input],
                                                             stored_[norm->input], statistics});
    return statistics;
  }

  void add_windows(const Section& section, std::size_t number, Location result) {
    const Graph& graph = section.graph;
    const Extent whole = shapes_[graph.stored_sources.front().value].extent;
    const std::int64_t scale = graph.scale();
    const std::int64_t side = std::max<std::int64_t>(windows_.side / scale, 1);
    const Axis down(whole.height, side, std::ranges::max(section.halos));
    const Axis across(whole.width, side, std::ranges::max(section.halos));
    const Extent window{down.window, across.window};

    std::array<Location, 2> inputs;
    for (std::size_t i = 0; i < graph.stored_sources.size(); ++i) {
      inputs.at(i) =
          schedule_.add_buffer({Shape{graph.stored_sources[i].channels, window}.size() * element_});
    }
    const Shape computed{graph.output_channels(), window.times(scale)};
    const std::size_t element = graph.is_picture ? sizeof(float) : element_;
    const Schedule::Run run{{number, window},
                            inputs[0],
                            schedule_.add_buffer({computed.size() * element}),
                            inputs[1],
                            add_statistics(graph, number)};
    for (const Axis::Position row : down.positions) {
      for (const Axis::Position column : across.positions) {
        for (std::size_t i = 0; i < graph.stored_sources.size(); ++i) {
          const auto [value, channels] = graph.stored_sources[i];
          schedule_.add_copy({stored_[value], whole, row.window, column.window},
                             {inputs.at(i), window}, {channels, window}, element_);
        }
        schedule_.steps.emplace_back(run);
        schedule_.add_copy({run.to, computed.extent, (row.first - row.window) * scale,
                            (column.first - column.window) * scale},
                           {result, whole.times(scale), row.first * scale, column.first * scale},
                           {computed.channels, Extent{row.kept, column.kept}.times(scale)},
                           element);
      }
    }
    if (graph.is_picture)
      schedule_.tiles = std::ssize(down.positions) * std::ssize(across.positions);
  }

  Schedule& schedule_;
  ExactTiling windows_;
  std::size_t element_;
  std::vector<Section> sections_;
  std::vector<Shape> shapes_;  // `shapes_` and `stored_` are indexed by value.
  std::vector<Location> stored_;
};

}  // namespace

void add_exact_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                      const ExactTiling& windows, Location from, Extent latent, Location to) {
  ExactScheduler(schedule, graph, dtype, windows, latent).add_all(from, to);
}

}  // namespace vae
