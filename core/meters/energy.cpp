#include "core/meters/energy.hpp"

#include <fstream>

namespace decodebench::meters {
namespace {

namespace fs = std::filesystem;

template <class T>
std::optional<T> read_first_value(const fs::path& file) {
  T value{};
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

bool file_starts_with(const fs::path& file, std::string_view start) {
  return read_first_value<std::string>(file).value_or("").starts_with(start);
}

}  // namespace

Energy::Energy(const fs::path& root) {
  std::error_code ignored;
  // "intel-rapl:" covers AMD's processors too. "intel-rapl-mmio" would count a package twice.
  for (const fs::path& zone : fs::directory_iterator(root / "sys/class/powercap", ignored)) {
    if (zone.filename().string().starts_with("intel-rapl:") &&
        file_starts_with(zone / "name", "package")) {
      packages_.push_back(
          {zone / "energy_uj", read_first_value<double>(zone / "max_energy_range_uj").value_or(0)});
    }
  }
  const auto is_readable = [&] {
    return !packages_.empty() && read_first_value<double>(packages_[0].file);
  };
  if (is_readable()) return;
  unavailable_reason_ = packages_.empty() ? "neither RAPL nor hwmon has a counter for the processor"
                                          : "only root may read " + packages_[0].file.string();
  packages_.clear();
  for (const fs::path& monitor : fs::directory_iterator(root / "sys/class/hwmon", ignored)) {
    for (const fs::path& label : fs::directory_iterator(monitor, ignored)) {
      std::string name = label.filename();
      if (name.starts_with("energy") && name.ends_with("_label") &&
          file_starts_with(label, "Esocket"))
        packages_.push_back({monitor / name.replace(name.find('_'), name.size(), "_input")});
    }
  }
  if (is_readable()) {
    unavailable_reason_.clear();
    return;
  }
  if (!packages_.empty()) unavailable_reason_ = "only root may read " + packages_[0].file.string();
  packages_.clear();
}

void Energy::start() {
  for (Package& package : packages_) package.at_start = read_first_value<double>(package.file);
}

std::optional<double> Energy::stop() const {
  std::optional<double> joules;
  for (const Package& package : packages_) {
    const std::optional<double> now = read_first_value<double>(package.file);
    if (!now || !package.at_start) return std::nullopt;
    const double used =
        *now - *package.at_start + (*now < *package.at_start ? package.wraps_at : 0);
    if (used < 0) return std::nullopt;
    joules = joules.value_or(0) + 1e-6 * used;
  }
  return joules;
}

}  // namespace decodebench::meters
