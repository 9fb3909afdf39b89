#include "core/meters/energy.hpp"

#include <fstream>

namespace decodebench::meters {
namespace {

namespace fs = std::filesystem;

template <class T>
std::optional<T> first_in(const fs::path& file) {
  T value{};
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

bool says(const fs::path& file, std::string_view start) {
  return first_in<std::string>(file).value_or("").starts_with(start);
}

}  // namespace

Energy::Energy(const fs::path& root) {
  std::error_code none;
  // AMD's processors appear under this name too. "intel-rapl-mmio" would count a package twice.
  for (const fs::path& zone : fs::directory_iterator(root / "sys/class/powercap", none)) {
    if (zone.filename().string().starts_with("intel-rapl:") && says(zone / "name", "package")) {
      packages_.push_back(
          {zone / "energy_uj", first_in<double>(zone / "max_energy_range_uj").value_or(0)});
    }
  }
  const auto is_readable = [&] {
    return !packages_.empty() && first_in<double>(packages_[0].file);
  };
  if (is_readable()) return;
  unavailable_reason_ = packages_.empty() ? "neither RAPL nor hwmon has a counter for the processor"
                                          : "only root may read " + packages_[0].file.string();
  packages_.clear();
  for (const fs::path& monitor : fs::directory_iterator(root / "sys/class/hwmon", none)) {
    for (const fs::path& label : fs::directory_iterator(monitor, none)) {
      std::string name = label.filename();
      if (name.starts_with("energy") && name.ends_with("_label") && says(label, "Esocket"))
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
  for (Package& package : packages_) package.began = first_in<double>(package.file);
}

std::optional<double> Energy::stop() const {
  std::optional<double> joules;
  for (const Package& package : packages_) {
    const std::optional<double> now = first_in<double>(package.file);
    if (!now || !package.began) return std::nullopt;
    const double used = *now - *package.began + (*now < *package.began ? package.range : 0);
    if (used < 0) return std::nullopt;
    joules = joules.value_or(0) + 1e-6 * used;
  }
  return joules;
}

}  // namespace decodebench::meters
