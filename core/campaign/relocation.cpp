#include "core/campaign/relocation.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {

namespace fs = std::filesystem;

namespace {

struct BuildFolderVariable {
  const char* name;
  const char* folder_in_tree;
};

/// Variables that send a build tool's output to one folder for all checkouts. If one holds an
/// absolute path, each work tree gets a folder of its own instead. Cargo tells sources apart only
/// by their dates, so it would later take a work tree's output for that of the user's checkout.
constexpr std::array<BuildFolderVariable, 2> build_folder_variables{
    {{"CARGO_TARGET_DIR", "target"}, {"CARGO_BUILD_TARGET_DIR", "target"}}};

/// Rewrites the colon-separated paths in a variable that lead to a redirected file. Returns nullopt
/// if there are none.
std::optional<std::string> redirect_paths(const Relocation& tree, const std::string& name,
                                          const std::string& value) {
  std::vector<std::string> paths;
  bool changed = false;
  for (const std::string& path : split(value, ':')) {
    std::error_code ignored;
    const fs::path real = path.starts_with('/') ? fs::weakly_canonical(path, ignored) : fs::path();
    const auto holds = [&](const fs::path& file) { return is_within(tree.from / file, real); };
    const bool moves =
        is_within(real, tree.from) && std::ranges::any_of(tree.redirects.files, holds);
    if (moves) paths.push_back(tree.relocate(real));
    // A search path keeps the checkout too, for the files that are not committed.
    if (!moves || name.ends_with("PATH")) paths.push_back(path);
    changed = changed || moves;
  }
  return changed ? std::optional(join(paths, ":")) : std::nullopt;
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  return (path / "").native().starts_with((folder / "").native());
}

fs::path Relocation::relocate(const fs::path& path) const {
  const fs::path relative = path.lexically_normal().lexically_relative(from);
  if (relative.empty() || *relative.begin() == "..") return path;
  return relative == "." ? to : to / relative;
}

Texts Relocation::redirect_env(Texts env) const {
  Texts all = env;
  all.merge(environment());
  for (const auto& [name, folder] : build_folder_variables) {
    if (all.contains(name) && all[name].starts_with('/')) env[name] = all[name] = to / folder;
  }
  if (redirects == Redirects{}) return env;
  for (auto& [name, value] : all) {
    if (name == "HOME" || name == "PWD") continue;
    if (const auto paths = redirect_paths(*this, name, value)) env[name] = value = *paths;
  }
  std::string& python_path = all["PYTHONPATH"];
  for (const fs::path& root : redirects.python_roots) {
    python_path.insert(0, relocate(from / root).string() + (python_path.empty() ? "" : ":"));
    env["PYTHONPATH"] = python_path;
  }
  return env;
}

}  // namespace decodebench::campaign
