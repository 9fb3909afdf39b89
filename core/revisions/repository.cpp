#include "core/revisions/repository.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/system/git.hpp"

namespace decodebench::revisions {

using system::git;

Repository::Repository() {
  // Inside a git hook, these variables would point every git command at the user's checkout.
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"})
    ::unsetenv(name);
  const system::ProcessResult result = git(".", {"rev-parse", "--show-toplevel"});
  if (!result.exited_with(0))
    throw InputError("--revisions needs a git checkout here; " + result.err);
  root_ = std::filesystem::canonical(result.out);
}

Revision Repository::revision(const std::string& name) const {
  const std::string hash = system::resolve_commit(root_, name);
  const std::map<std::string, Commit> found = system::find_commits(root_, {hash});
  if (found.empty()) {
    const bool shallow = git(root_, {"rev-parse", "--is-shallow-repository"}).out == "true";
    const bool remote = !system::resolve_commit(root_, "origin/" + name).empty();
    throw InputError(fmt::format("--revisions: the repository has no commit '{}'{}", name,
                                 remote    ? fmt::format("; did you mean 'origin/{}'?", name)
                                 : shallow ? "; it is a shallow clone, so fetch that commit first"
                                           : ""));
  }
  return {name == hash ? hash.substr(0, 12) : name, found.at(hash)};
}

Range Repository::range(const std::string& text) const {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos)
    throw InputError(fmt::format("--revisions {0}: give both ends, as in {0}..HEAD", text));
  const bool from_merge_base = text.substr(dots).starts_with("...");
  const auto end = [&](const std::string& name) { return revision(name.empty() ? "HEAD" : name); };
  Range range{end(text.substr(0, dots)), end(text.substr(dots + (from_merge_base ? 3 : 2)))};
  if (from_merge_base) {
    const std::string merge_base =
        git(root_, {"merge-base", range.older.commit.hash, range.newer.commit.hash}).out;
    if (merge_base.empty())
      throw InputError(fmt::format("--revisions {}: the two have no commit in common here", text));
    if (merge_base != range.older.commit.hash) range.older = revision(merge_base);
  }
  if (range.older.name == range.newer.name) range.newer.name += " (2)";
  return range;
}

std::vector<std::string> Repository::ancestry_path(const Range& range) const {
  const std::string span = range.older.commit.hash + ".." + range.newer.commit.hash;
  std::map<std::string, std::vector<std::string>> descendants;  // by hash: itself, then its parents
  for (const std::string& entry :
       split(git(root_, {"rev-list", "--ancestry-path", "--parents", span, "--"}).out, '\n'))
    descendants[entry.substr(0, entry.find(' '))] = split(entry, ' ');
  std::vector<std::string> path{range.newer.commit.hash};
  while (descendants.contains(path.back())) {
    const std::vector<std::string>& commit_and_parents = descendants.at(path.back());
    path.push_back(*std::find_if(commit_and_parents.begin() + 1, commit_and_parents.end() - 1,
                                 [&](const std::string& parent) {
                                   return parent == range.older.commit.hash ||
                                          descendants.contains(parent);
                                 }));
  }
  std::ranges::reverse(path);
  if (path.size() > 1) return path;
  throw InputError(
      fmt::format("--revisions: {1} does not come after {0}; give the older first, or write "
                  "{0}...{1} to start where they parted",
                  range.older.name, range.newer.name));
}

std::optional<Range> Repository::merged_branch(const std::string& merge,
                                               const std::string& parent) const {
  for (const std::string& other : split(git(root_, {"rev-parse", merge + "^@"}).out, '\n')) {
    const std::string merge_base = git(root_, {"merge-base", parent, other}).out;
    if (!merge_base.empty() && merge_base != other)
      return Range{revision(merge_base), revision(other)};
  }
  return std::nullopt;
}

std::vector<std::string> Repository::changed_files(const Range& range) const {
  return split(git(root_, {"diff-tree", "-r", "-z", "--name-only", "--no-renames",
                           range.older.commit.hash, range.newer.commit.hash})
                   .out,
               '\0');
}

bool Repository::is_dirty_at(const std::string& hash) const {
  return system::git_revision(root_) == hash + "-dirty";
}

}  // namespace decodebench::revisions
