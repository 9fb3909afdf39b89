#include "core/workers/peak_rate.hpp"

#include <cmath>

#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/workers/worker.hpp"
#include "diskcache/diskcache.hpp"

namespace decodebench::workers {

std::optional<double> peak_bytes_per_s(const campaign::PlannedVariant& variant,
                                       const Machine& machine) try {
  std::vector<std::string> parts{machine.host, variant.device.label()};
  for (const auto& [name, text] : variant.device.notes.identity) parts.push_back(text);
  DiskCache cache(cache_folder() / "peaks");
  const std::string key = hash_parts(parts);
  if (const auto cached = cache.find(key, std::chrono::days(1))) return std::stod(*cached);

  Worker worker(std::chrono::minutes(1), variant.env);
  worker.call(protocol::OpenDevice{variant.device.choice});
  const double peak = 2 * worker.call(protocol::MeasureCopies{}).counters.at("on_device");
  if (!std::isfinite(peak)) return std::nullopt;
  cache.store(key, std::to_string(peak));
  return peak;
} catch (const Failure&) {
  return std::nullopt;
}

}  // namespace decodebench::workers
