#include "core/revisions/trees.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/commands/build.hpp"
#include "core/system/file_trace.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;

/// Only a folder with this file may be removed, since the cache folder may hold the user's work.
constexpr const char* marker_file = ".decodebench-work-trees";

/// Locks a folder. Returns an empty descriptor if another process holds the lock.
Descriptor flock_folder(const fs::path& folder, int operation) {
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return ::flock(lock.get(), operation) == 0 ? std::move(lock) : Descriptor();
}

void remove_tree(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
  if (!error) return;
  // Some build tools make their folders read-only.
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->is_directory(error) && !entry->is_symlink(error))
      fs::permissions(*entry, fs::perms::owner_all, error);
  }
  fs::remove_all(folder, error);
}

/// Removes the marker last, so that an interrupted removal can be finished later.
void remove_marked_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename() != marker_file) remove_tree(entry);
  }
  remove_tree(folder);
}

/// In a small text file, replaces the path of any tree in `folder` by that of the checkout.
void replace_trees_in(const std::string& file, const fs::path& folder,
                      const fs::path& checkout) try {
  constexpr std::size_t max_bytes = 1U << 20U;
  std::string text = read_file(file, max_bytes);
  const RE2 tree(RE2::QuoteMeta(folder.native()) + "/[0-9a-f]{12}/" +
                     RE2::QuoteMeta(checkout.filename().native()),
                 RE2::Latin1);
  if (text.find('\0') == std::string::npos &&
      RE2::GlobalReplace(&text, tree, replaced(checkout, "\\", "\\\\")) > 0)
    write_file(file, text);
} catch (const std::exception&) {
  return;  // the file is too large, gone or not writable
}

}  // namespace

bool Period::covers_change_of(const std::string& path) const {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return false;
  const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return changed >= began.time_since_epoch() && changed <= ended.time_since_epoch();
}

Period period_of(const std::function<void()>& work) {
  // A file's date may lag by one tick of the kernel's timer.
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(11)); };
  Period period{std::chrono::system_clock::now()};
  pause();
  work();
  period.ended = std::chrono::system_clock::now();
  pause();
  return period;
}

WorkTrees::WorkTrees(fs::path root, Build build, std::function<void(const std::string&)> on_build)
    : root_(std::move(root)), build_(std::move(build)), on_build_(std::move(on_build)) {
  fs::create_directories(cache_folder() / "trees");
  const fs::path parent = fs::canonical(cache_folder() / "trees");
  // This lock keeps other processes from removing the new folder before it is locked.
  const Descriptor parent_lock = flock_folder(parent, LOCK_EX);
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    std::error_code ignored;
    if (fs::exists(entry.path() / marker_file, ignored) && flock_folder(entry, LOCK_EX | LOCK_NB))
      remove_marked_folder(entry);
  }
  std::string name = parent / "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make a folder in " + parent.string());
  folder_ = name;
  lock_ = flock_folder(folder_, LOCK_EX);
  write_file(folder_ / marker_file, "decodebench removes this folder when no race is using it.\n");
}

WorkTrees::~WorkTrees() {
  for (const std::string& file : installed_) replace_trees_in(file, folder_, root_);
  remove_marked_folder(folder_);
}

WorkTree& WorkTrees::ensure_built(const Revision& revision) {
  const std::string& hash = revision.commit.hash;
  if (built_.contains(hash)) return built_.at(hash);
  // All the paths are equally long, since the length of one can move a program's stack.
  WorkTree tree{{root_, folder_ / hash.substr(0, 12) / root_.filename(), redirects_}};
  remove_tree(tree.root());
  tree.missing_submodules = check_out(root_, hash, tree.root());
  if (!build_.command.empty()) {
    on_build_(fmt::format("Building {} ({})", revision.name, revision.commit.subject));
    try {
      tree.read_by_build = run_build(tree);
    } catch (const Failure&) {
      remove_tree(tree.root());
      throw;
    }
  }
  // Keep only the checkout's sources. An installer may also read the records of the checkout's own
  // build, in order to replace it.
  std::erase_if(tree.read_by_build, [&](const std::string& path) {
    const fs::path own = tree.relocation.relocate(path);
    return own == path || contains(path) || !fs::is_regular_file(own) ||
           tree.last_build.covers_change_of(own);
  });
  std::erase_if(tree.missing_submodules, [&](const MissingSubmodule& submodule) {
    std::error_code error;
    return !fs::is_empty(tree.root() / submodule.folder, error) && !error;
  });
  return built_[hash] = std::move(tree);
}

Paths WorkTrees::run_build(WorkTree& tree) {
  const system::Launch launch =
      commands::build_launch(tree.relocation, build_.command, build_.timeout);
  std::optional<Failure> failure;
  Paths read;
  tree.last_build = builds_.emplace_back(period_of([&] {
    const system::FileTrace trace;
    failure = system::LaunchedCommand(build_.is_watched ? trace.traced(launch) : launch).failure();
    const system::FileUse use = trace.use();
    // A build that uses sudo fails when traced, so run it again untraced. The first attempt still
    // shows what it read up to then.
    if (failure && use.conflicts_with_tracer) failure = system::LaunchedCommand(launch).failure();
    std::ranges::copy_if(use.touched, std::inserter(read, read.end()),
                         [&](const std::string& path) { return use.has_used(path); });
  }));
  if (failure) throw std::move(*failure);
  return read;
}

void WorkTrees::keep_only(const std::set<std::string>& hashes) {
  std::erase_if(built_, [&](const auto& entry) {
    if (!hashes.contains(entry.first)) remove_tree(entry.second.root());
    return !hashes.contains(entry.first);
  });
}

bool WorkTrees::contains(const fs::path& path) const { return campaign::is_within(path, folder_); }

bool WorkTrees::was_written_by_a_build(const std::string& path) const {
  return std::ranges::any_of(builds_,
                             [&](const Period& build) { return build.covers_change_of(path); });
}

void WorkTrees::set_redirects(const campaign::Redirects& redirects) {
  redirects_ = redirects;
  for (auto& [hash, tree] : built_) tree.relocation.redirects = redirects;
}

}  // namespace decodebench::revisions
