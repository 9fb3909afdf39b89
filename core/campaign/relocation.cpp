#include "core/campaign/relocation.hpp"

#include <algorithm>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

fs::path Relocation::relocate(const fs::path& path) const {
  const fs::path inner = path.lexically_normal().lexically_relative(from);
  if (inner.empty() || *inner.begin() == "..") return path;
  return inner == "." ? to : to / inner;
}

Texts Relocation::redirect_env(Texts own) const {
  Texts all = own;
  all.merge(environment());
  // Cargo tells checkouts apart only by their files' dates, so a tree's build in the user's own
  // target folder would pass for the checkout's afterwards.
  for (const char* name : {"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"}) {
    if (all.contains(name) && all[name].starts_with('/')) own[name] = all[name] = to / "target";
  }
  if (redirects == Redirects{}) return own;
  for (auto& [name, value] : all) {
    if (name == "HOME" || name == "PWD") continue;
    std::vector<std::string> places;
    bool changes = false;
    for (const std::string& place : split(value, ':')) {
      std::error_code ignored;
      const fs::path real =
          place.starts_with('/') ? fs::weakly_canonical(place, ignored) : fs::path();
      const auto holds = [&](const fs::path& file) { return is_within(from / file, real); };
      const bool moves = is_within(real, from) && std::ranges::any_of(redirects.files, holds);
      if (moves) places.push_back(relocate(real));
      // A search path keeps the checkout too, for the files that are not committed.
      if (!moves || name.ends_with("PATH")) places.push_back(place);
      changes = changes || moves;
    }
    if (changes) own[name] = value = join(places, ":");
  }
  std::string& python_path = all["PYTHONPATH"];
  for (const fs::path& root : redirects.python_roots) {
    python_path.insert(0, relocate(from / root).string() + (python_path.empty() ? "" : ":"));
    own["PYTHONPATH"] = python_path;
  }
  return own;
}

}  // namespace decodebench::campaign
