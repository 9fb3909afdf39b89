#include "core/analysis/sweeps.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace decodebench::analysis {
namespace {

/// A timed result, located either by its case's parameters or by its variant's options.
struct TimedResult {
  Values coords;
  std::string family;  ///< Results of different families are never in one sweep.
  std::string curve;
  Sweep::Point point;
};

std::optional<double> number_at(const Values& coords, const std::string& name) {
  const auto found = coords.find(name);
  if (found == coords.end()) return std::nullopt;
  if (const auto* integer = std::get_if<std::int64_t>(&found->second))
    return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&found->second);
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

/// Returns whether two parameters map one to one, as the width and height of square images do.
bool vary_together(std::span<const TimedResult> results, const std::string& name,
                   const std::string& other) {
  std::map<std::optional<double>, std::optional<double>> forward;
  std::map<std::optional<double>, std::optional<double>> backward;
  return std::ranges::all_of(results, [&](const TimedResult& timed) {
    const std::optional<double> a = number_at(timed.coords, name);
    const std::optional<double> b = number_at(timed.coords, other);
    return forward.emplace(a, b).first->second == b && backward.emplace(b, a).first->second == a;
  });
}

/// Returns whether a sorted curve has at least three points, all with different values. Two points
/// with one value must differ in something that no parameter shows.
bool is_curve(const Sweep::Curve& curve) {
  return curve.points.size() >= 3 &&
         std::ranges::adjacent_find(curve.points, {}, &Sweep::Point::value) == curve.points.end();
}

void add_sweeps_along(std::span<const TimedResult> results, const std::vector<std::string>& axes,
                      const std::set<std::string>& varying, std::vector<Sweep>& sweeps) {
  std::vector<Sweep> found;
  std::map<std::string, std::size_t> sweep_indices;
  for (const TimedResult& timed : results) {
    const std::optional<double> value = number_at(timed.coords, axes.front());
    if (!value) continue;
    Values rest = timed.coords;
    std::erase_if(rest, [&](const auto& entry) {
      return !varying.contains(entry.first) || std::ranges::count(axes, entry.first) > 0;
    });
    const std::string text(trim(timed.family + " " + to_text(rest)));
    if (sweep_indices.emplace(text, found.size()).second) found.push_back({join(axes, ", "), text});
    std::vector<Sweep::Curve>& curves = found[sweep_indices.at(text)].curves;
    auto curve = std::ranges::find(curves, timed.curve, &Sweep::Curve::name);
    if (curve == curves.end()) curve = curves.insert(curve, {timed.curve});
    curve->points.push_back({*value, timed.point.item, timed.point.result});
  }
  for (Sweep& sweep : found) {
    for (Sweep::Curve& curve : sweep.curves)
      std::ranges::sort(curve.points, {}, &Sweep::Point::value);
    std::erase_if(sweep.curves, [](const Sweep::Curve& curve) { return !is_curve(curve); });
    if (!sweep.curves.empty()) sweeps.push_back(std::move(sweep));
  }
}

void add_sweeps(std::span<const TimedResult> results, std::vector<Sweep>& sweeps) {
  std::map<std::string, std::set<Value>> seen;
  for (const TimedResult& timed : results) {
    for (const auto& [name, value] : timed.coords) seen[name].insert(value);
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
      if (other > name && vary_together(results, name, other)) axes.push_back(other);
    }
    const std::size_t before = sweeps.size();
    add_sweeps_along(results, axes, varying, sweeps);
    if (sweeps.size() > before) done.insert(axes.begin(), axes.end());
  }
}

}  // namespace

std::vector<Sweep> find_sweeps(const Summary& summary) {
  std::vector<TimedResult> by_parameters;
  std::vector<TimedResult> by_options;
  for (const CaseSummary& item : summary.cases) {
    Values coords = item.record.parameters;
    // Times of another stage, or of another kind of machine, do not lie on one curve.
    for (const char* name : {"stage", "cache", "inputs"}) {
      if (item.record.settings.contains(name)) coords[name] = item.record.settings.at(name);
    }
    const std::string host = summary.machines.empty() ? "" : item.record.machine.cpu;
    for (const ResultSummary& result : item.results) {
      if (!result.times) continue;
      const ResultRecord& record = result.record;
      by_parameters.push_back({coords, host, record.variant, {0, &item, &result}});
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
