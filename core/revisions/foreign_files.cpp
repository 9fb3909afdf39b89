#include "core/revisions/foreign_files.hpp"

#include <algorithm>
#include <fstream>

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;
using campaign::is_within;

bool is_regular(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool have_equal_contents(const fs::path& first, const fs::path& second) {
  if (!is_regular(first) || !is_regular(second) || fs::file_size(first) != fs::file_size(second))
    return false;
  std::ifstream first_stream(first, std::ios::binary);
  std::ifstream second_stream(second, std::ios::binary);
  return std::equal(std::istreambuf_iterator<char>(first_stream), {},
                    std::istreambuf_iterator<char>(second_stream));
}

/// git's records and Python's bytecode are derived from other files, so using them does not count.
bool is_git_or_bytecode(const fs::path& path) {
  return std::ranges::any_of(
      path, [](const fs::path& part) { return part == ".git" || part == "__pycache__"; });
}

bool is_library(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("lib") && (name + ".").find(".so.") != std::string::npos;
}

/// Returns the file's name without a library's version, so "libz.so" for "libz.so.1".
fs::path unversioned_name(const fs::path& file) {
  const std::string name = file.filename();
  return is_library(file) ? name.substr(0, name.find(".so.")) + (name.ends_with(".so") ? "" : ".so")
                          : name;
}

/// Maps each unversioned name to the relative paths of the tree's files that have it.
std::multimap<fs::path, fs::path> files_by_name(const fs::path& tree) {
  std::multimap<fs::path, fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(tree, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (is_git_or_bytecode(entry->path().filename())) entry.disable_recursion_pending();
    if (entry->is_regular_file(error))
      files.emplace(unversioned_name(entry->path()), entry->path().lexically_relative(tree));
  }
  return files;
}

}  // namespace

bool is_binary(const fs::path& file) {
  std::string start(4, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\177ELF";
}

fs::path import_root(const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && is_regular(folder / "__init__.py"))
    folder = folder.parent_path();
  return folder;
}

fs::path package_of(const fs::path& file) {
  return file.parent_path().lexically_relative(import_root(file));
}

std::set<fs::path> packages_in(const fs::path& tree) {
  std::set<fs::path> packages;
  for (const auto& [name, relative] : files_by_name(tree)) {
    if (name == "__init__.py") packages.insert(package_of(tree / relative));
  }
  return packages;
}

bool ForeignFileFinder::differs(const fs::path& relative) const {
  return !have_equal_contents(own_.root() / relative, other_.root() / relative);
}

std::vector<ForeignFile> ForeignFileFinder::in_build() const {
  std::vector<ForeignFile> foreign_files;
  for (const fs::path used : own_.read_by_build) {
    const fs::path relative = used.lexically_relative(own_.relocation.from);
    if (!is_git_or_bytecode(relative) && differs(relative))
      foreign_files.push_back({used, relative, true});
  }
  return foreign_files;
}

bool ForeignFileFinder::is_copy_of(const fs::path& used, const fs::path& relative,
                                   bool runs_own_binary) const {
  const fs::path own = own_.root() / relative;
  const auto equals_a_known_version = [&] {
    return fs::file_size(used) > 0 &&
           std::ranges::any_of(
               std::array{own_.root(), other_.root(), own_.relocation.from},
               [&](const fs::path& root) { return have_equal_contents(used, root / relative); });
  };
  if (used.extension() == ".py") {
    const fs::path module = own.lexically_relative(import_root(own));
    return equals_a_known_version() ||
           (module.has_parent_path() && module == used.lexically_relative(import_root(used)));
  }
  const bool is_from_system = is_within(used, "/usr/lib") || is_within(used, "/usr/lib64");
  if (is_library(used) && !is_from_system && is_binary(own)) return true;
  // An installed program differs from the built one if it was stripped. But a project may also
  // build a namesake of a system's tool that the command only uses to feed its own program.
  return equals_a_known_version() || (!runs_own_binary && is_binary(used) && is_binary(own));
}

std::vector<ForeignFile> ForeignFileFinder::in_runs(const Observation& seen) const {
  const campaign::Relocation& relocation = own_.relocation;
  const auto is_own = [&](const std::string& path) {
    return is_within(path, relocation.to) || own_.last_build.covers_change_of(path) ||
           seen.period.covers_change_of(path);
  };
  const bool runs_own_binary = std::ranges::any_of(
      seen.use.read, [&](const std::string& path) { return is_own(path) && is_binary(path); });
  const std::multimap<fs::path, fs::path> own_files = files_by_name(relocation.to);

  std::vector<ForeignFile> foreign_files;
  for (const fs::path used : seen.use.touched) {
    if (is_own(used) || is_git_or_bytecode(used)) continue;
    if (!seen.use.has_used(used)) continue;
    const fs::path& root = is_within(used, other_.root()) ? other_.root() : relocation.from;
    if (const fs::path relative = used.lexically_relative(root);
        is_within(used, root) && is_regular(relocation.to / relative)) {
      foreign_files.push_back({used, relative, differs(relative)});
      continue;
    }
    // If the tree has several copies, the one with the shortest path is taken as the source.
    std::optional<fs::path> source;
    const auto [first, last] = own_files.equal_range(unversioned_name(used));
    for (const auto& [name, relative] : std::ranges::subrange(first, last)) {
      const bool is_nearer = !source || relative.native().size() < source->native().size();
      if (is_nearer && !seen.use.touched.contains(fs::weakly_canonical(relocation.to / relative)) &&
          differs(relative) && is_copy_of(used, relative, runs_own_binary))
        source = relative;
    }
    if (source)
      foreign_files.push_back({used, *source, !have_equal_contents(used, relocation.to / *source)});
  }
  return foreign_files;
}

}  // namespace decodebench::revisions
