#include "core/analysis/sweeps.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

/// A timed result, located either by its case's parameters or by its variant's options.
struct Spot {
  Values place;
  std::string family;  ///< Results of different families are never in one sweep.
  std::string curve;
  Sweep::Point point;
};

std::optional<double> number_at(const Values& place, const std::string& name) {
  const auto found = place.find(name);
  if (found == place.end()) return std::nullopt;
  if (const auto* whole = std::get_if<std::int64_t>(&found->second))
    return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

/// Returns whether two parameters map one to one, as the width and height of square images do.
bool move_together(std::span<const Spot> spots, const std::string& one, const std::string& other) {
  std::map<std::optional<double>, std::optional<double>> forth;
  std::map<std::optional<double>, std::optional<double>> back;
  return std::ranges::all_of(spots, [&](const Spot& spot) {
    const std::optional<double> a = number_at(spot.place, one);
    const std::optional<double> b = number_at(spot.place, other);
    return forth.emplace(a, b).first->second == b && back.emplace(b, a).first->second == a;
  });
}

/// Returns whether a sorted curve has at least three points, all with different values. Two points
/// with one value must differ in something that no parameter shows.
bool is_curve(const Sweep::Curve& curve) {
  return curve.points.size() >= 3 &&
         std::ranges::adjacent_find(curve.points, {}, &Sweep::Point::value) == curve.points.end();
}

void add_sweeps_along(std::span<const Spot> spots, const std::vector<std::string>& axes,
                      const std::set<std::string>& varying, std::vector<Sweep>& sweeps) {
  std::vector<Sweep> found;
  std::map<std::string, std::size_t> places;
  for (const Spot& spot : spots) {
    const std::optional<double> value = number_at(spot.place, axes.front());
    if (!value) continue;
    Values rest = spot.place;
    std::erase_if(rest, [&](const auto& entry) {
      return !varying.contains(entry.first) || std::ranges::count(axes, entry.first) > 0;
    });
    const std::string text(trim(spot.family + " " + to_text(rest)));
    if (places.emplace(text, found.size()).second) found.push_back({join(axes, ", "), text});
    std::vector<Sweep::Curve>& curves = found[places.at(text)].curves;
    auto curve = std::ranges::find(curves, spot.curve, &Sweep::Curve::name);
    if (curve == curves.end()) curve = curves.insert(curve, {spot.curve});
    curve->points.push_back({*value, spot.point.item, spot.point.result});
  }
  for (Sweep& sweep : found) {
    for (Sweep::Curve& curve : sweep.curves)
      std::ranges::sort(curve.points, {}, &Sweep::Point::value);
    std::erase_if(sweep.curves, [](const Sweep::Curve& curve) { return !is_curve(curve); });
    if (!sweep.curves.empty()) sweeps.push_back(std::move(sweep));
  }
}

void add_sweeps(std::span<const Spot> spots, std::vector<Sweep>& sweeps) {
  std::map<std::string, std::set<Value>> seen;
  for (const Spot& spot : spots) {
    for (const auto& [name, value] : spot.place) seen[name].insert(value);
  }
  std::set<std::string> varying;
  for (const auto& [name, values] : seen) {
    if (values.size() > 1) varying.insert(name);
  }
  std::set<std::string> done;
  for (const std::string& name : varying) {
    if (seen[name].size() < 3 || done.contains(name)) continue;
    std::vector axes{name};
    for (const std::string& other : varying) {
      if (other > name && move_together(spots, name, other)) axes.push_back(other);
    }
    const std::size_t before = sweeps.size();
    add_sweeps_along(spots, axes, varying, sweeps);
    if (sweeps.size() > before) done.insert(axes.begin(), axes.end());
  }
}

}  // namespace

std::vector<Sweep> find_sweeps(const Summary& summary) {
  std::vector<Spot> by_parameters;
  std::vector<Spot> by_options;
  for (const CaseSummary& item : summary.cases) {
    Values place = item.record.parameters;
    // Times of another stage, or of another kind of machine, do not lie on one curve.
    for (const char* name : {"stage", "cache", "inputs"}) {
      if (item.record.settings.contains(name)) place[name] = item.record.settings.at(name);
    }
    const std::string host = summary.machines.empty() ? "" : item.record.machine.cpu;
    for (const ResultSummary& result : item.results) {
      if (!result.times) continue;
      const ResultRecord& record = result.record;
      by_parameters.push_back({place, host, record.variant, {0, &item, &result}});
      by_options.push_back({record.options,
                            record.use + " on " + record.device,
                            item.record.name,
                            {0, &item, &result}});
    }
  }
  std::vector<Sweep> sweeps;
  add_sweeps(by_parameters, sweeps);
  const std::size_t over_parameters = sweeps.size();
  add_sweeps(by_options, sweeps);
  for (Sweep& sweep : std::span(sweeps).subspan(over_parameters)) sweep.over_option = true;
  return sweeps;
}

}  // namespace decodebench::analysis
