#include "core/workers/peak_rate.hpp"

#include <cmath>
#include <fstream>

#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

std::optional<double> peak_bytes_per_s(const campaign::PlannedVariant& variant,
                                       const Machine& machine) try {
  namespace fs = std::filesystem;
  std::vector<std::string> parts{machine.host, variant.device.label()};
  for (const auto& [name, text] : variant.device.notes.identity) parts.push_back(text);
  const fs::path file = cache_folder() / "peaks" / hash_parts(parts);
  std::error_code ignored;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  if (double kept = 0;
      fs::last_write_time(file, ignored) > yesterday && std::ifstream(file) >> kept && kept > 0)
    return kept;

  Worker worker(std::chrono::minutes(1), variant.env);
  worker.call(protocol::OpenDevice{variant.device.choice});
  const double peak = 2 * worker.call(protocol::MeasureCopies{}).counters.at("on_device");
  if (!std::isfinite(peak)) return std::nullopt;
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream(file) << peak;
  return peak;
} catch (const Failure&) {
  return std::nullopt;
}

}  // namespace decodebench::workers
