#include "core/revisions/foreign_files.hpp"

#include <algorithm>
#include <fstream>

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;
using campaign::is_within;

bool is_plain_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool have_equal_contents(const fs::path& first, const fs::path& second) {
  if (!is_plain_file(first) || !is_plain_file(second) ||
      fs::file_size(first) != fs::file_size(second))
    return false;
  std::ifstream one(first, std::ios::binary);
  std::ifstream other(second, std::ios::binary);
  return std::equal(std::istreambuf_iterator<char>(one), {}, std::istreambuf_iterator<char>(other));
}

/// git's records and Python's bytecode only stand for other files.
bool is_bookkeeping(const fs::path& path) {
  return std::ranges::any_of(
      path, [](const fs::path& part) { return part == ".git" || part == "__pycache__"; });
}

bool is_library(const fs::path& file) {
  const std::string name = file.filename();
  return name.starts_with("lib") && (name + ".").find(".so.") != std::string::npos;
}

/// The last name, without a library's version.
fs::path plain_name(const fs::path& file) {
  const std::string name = file.filename();
  return is_library(file) ? name.substr(0, name.find(".so.")) + (name.ends_with(".so") ? "" : ".so")
                          : name;
}

/// A tree's files by their plain names, as paths from its top.
std::multimap<fs::path, fs::path> files_by_name(const fs::path& tree) {
  std::multimap<fs::path, fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator
           entry(tree, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    if (is_bookkeeping(entry->path().filename())) entry.disable_recursion_pending();
    if (entry->is_regular_file(error))
      files.emplace(plain_name(entry->path()), entry->path().lexically_relative(tree));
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
  while (folder.has_relative_path() && is_plain_file(folder / "__init__.py"))
    folder = folder.parent_path();
  return folder;
}

fs::path package_of(const fs::path& file) {
  return file.parent_path().lexically_relative(import_root(file));
}

std::set<fs::path> packages_in(const fs::path& tree) {
  std::set<fs::path> packages;
  for (const auto& [name, inner] : files_by_name(tree)) {
    if (name == "__init__.py") packages.insert(package_of(tree / inner));
  }
  return packages;
}

bool ForeignFileFinder::differs(const fs::path& inner) const {
  return !have_equal_contents(own_.place.to / inner, rival_.place.to / inner);
}

std::vector<ForeignFile> ForeignFileFinder::in_build() const {
  std::vector<ForeignFile> foreign_files;
  for (const fs::path used : own_.read_by_build) {
    const fs::path inner = used.lexically_relative(own_.place.from);
    if (!is_bookkeeping(inner) && differs(inner)) foreign_files.push_back({used, inner, true});
  }
  return foreign_files;
}

bool ForeignFileFinder::is_copy_of(const fs::path& used, const fs::path& inner,
                                   bool runs_own_binary) const {
  const fs::path own = own_.place.to / inner;
  const auto is_some_version = [&] {
    return fs::file_size(used) > 0 &&
           std::ranges::any_of(
               std::array{own_.place.to, rival_.place.to, own_.place.from},
               [&](const fs::path& top) { return have_equal_contents(used, top / inner); });
  };
  if (used.extension() == ".py") {
    const fs::path module = own.lexically_relative(import_root(own));
    return is_some_version() ||
           (module.has_parent_path() && module == used.lexically_relative(import_root(used)));
  }
  const bool is_from_system = is_within(used, "/usr/lib") || is_within(used, "/usr/lib64");
  if (is_library(used) && !is_from_system && is_binary(own)) return true;
  // An installed program differs from the built one if it was stripped. But a project may also
  // build a namesake of a system's tool that the command only uses to feed its own program.
  return is_some_version() || (!runs_own_binary && is_binary(used) && is_binary(own));
}

std::vector<ForeignFile> ForeignFileFinder::in_runs(const Observation& seen) const {
  const campaign::Relocation& place = own_.place;
  const auto is_own = [&](const std::string& path) {
    return is_within(path, place.to) || own_.last_build.covers_change_of(path) ||
           seen.period.covers_change_of(path);
  };
  const bool runs_own_binary = std::ranges::any_of(
      seen.use.read, [&](const std::string& path) { return is_own(path) && is_binary(path); });
  const std::multimap<fs::path, fs::path> own_files = files_by_name(place.to);

  std::vector<ForeignFile> foreign_files;
  for (const fs::path used : seen.use.touched) {
    if (is_own(used) || is_bookkeeping(used)) continue;
    if (!seen.use.has_used(used)) continue;
    const fs::path& top = is_within(used, rival_.place.to) ? rival_.place.to : place.from;
    if (const fs::path inner = used.lexically_relative(top);
        is_within(used, top) && is_plain_file(place.to / inner)) {
      foreign_files.push_back({used, inner, differs(inner)});
      continue;
    }
    // Of several copies in the tree, the one nearest to the top is the source.
    std::optional<fs::path> source;
    const auto [first, last] = own_files.equal_range(plain_name(used));
    for (const auto& [name, inner] : std::ranges::subrange(first, last)) {
      const bool is_nearer = !source || inner.native().size() < source->native().size();
      if (is_nearer && !seen.use.touched.contains(fs::weakly_canonical(place.to / inner)) &&
          differs(inner) && is_copy_of(used, inner, runs_own_binary))
        source = inner;
    }
    if (source)
      foreign_files.push_back({used, *source, !have_equal_contents(used, place.to / *source)});
  }
  return foreign_files;
}

}  // namespace decodebench::revisions
