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
#include "core/system/file_trace.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;

/// Only a folder that holds this file is ours. The cache's folder may hold the user's own work too.
constexpr const char* owner_mark = ".decodebench-work-trees";

/// Empty if another process holds it.
Descriptor lock_of(const fs::path& folder, int how) {
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return ::flock(lock.get(), how) == 0 ? std::move(lock) : Descriptor();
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

/// The mark goes last, so that a folder whose removal was cut short is still known to be ours.
void remove_own_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename() != owner_mark) remove_tree(entry);
  }
  remove_tree(folder);
}

/// In a small text file, replaces the path of any tree in `folder` by that of the checkout.
void replace_trees_in(const std::string& file, const fs::path& folder,
                      const fs::path& checkout) try {
  constexpr std::size_t most_bytes = 1U << 20U;
  std::string text = read_file(file, most_bytes);
  const RE2 tree(RE2::QuoteMeta(folder.native()) + "/[0-9a-f]{12}/" +
                     RE2::QuoteMeta(checkout.filename().native()),
                 RE2::Latin1);
  if (text.find('\0') == std::string::npos &&
      RE2::GlobalReplace(&text, tree, replaced(checkout, "\\", "\\\\")) > 0)
    write_file(file, text);
} catch (const std::exception&) {
  return;  // it is large, gone or not ours to write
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

WorkTrees::WorkTrees(fs::path root, Build build, std::function<void(const std::string&)> step)
    : root_(std::move(root)), build_(std::move(build)), step_(std::move(step)) {
  fs::create_directories(cache_folder() / "trees");
  const fs::path all = fs::canonical(cache_folder() / "trees");
  // So that nobody finds a folder between its making and its locking.
  const Descriptor turn = lock_of(all, LOCK_EX);
  for (const fs::directory_entry& entry : fs::directory_iterator(all)) {
    std::error_code ignored;
    if (fs::exists(entry.path() / owner_mark, ignored) && lock_of(entry, LOCK_EX | LOCK_NB))
      remove_own_folder(entry);
  }
  std::string name = all / "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make a folder in " + all.string());
  folder_ = name;
  lock_ = lock_of(folder_, LOCK_EX);
  write_file(folder_ / owner_mark, "decodebench removes this folder when no race is using it.\n");
}

WorkTrees::~WorkTrees() {
  for (const std::string& file : installed_) replace_trees_in(file, folder_, root_);
  remove_own_folder(folder_);
}

WorkTree& WorkTrees::ensure_built(const Revision& revision) {
  const std::string& hash = revision.commit.hash;
  if (built_.contains(hash)) return built_.at(hash);
  // All the paths are equally long, since the length of one can move a program's stack.
  WorkTree tree{{root_, folder_ / hash.substr(0, 12) / root_.filename(), redirects_}};
  remove_tree(tree.place.to);
  tree.missing_submodules = check_out(root_, hash, tree.place.to);
  if (!build_.command.empty()) {
    step_(fmt::format("Building {} ({})", revision.name, revision.commit.subject));
    try {
      tree.read_by_build = run_build(tree);
    } catch (const Failure&) {
      remove_tree(tree.place.to);
      throw;
    }
  }
  // Only sources count. An installer may read the records of the checkout's own build, to replace
  // it.
  std::erase_if(tree.read_by_build, [&](const std::string& path) {
    const fs::path own = tree.place.relocate(path);
    return own == path || holds(path) || !fs::is_regular_file(own) ||
           tree.last_build.covers_change_of(own);
  });
  std::erase_if(tree.missing_submodules, [&](const MissingSubmodule& submodule) {
    std::error_code error;
    return !fs::is_empty(tree.place.to / submodule.folder, error) && !error;
  });
  return built_[hash] = std::move(tree);
}

Paths WorkTrees::run_build(WorkTree& tree) {
  const system::Launch launch = system::build_launch(tree.place, build_.command, build_.timeout);
  std::optional<Failure> failure;
  Paths read;
  tree.last_build = builds_.emplace_back(period_of([&] {
    const system::FileTrace trace;
    failure = system::LaunchedCommand(build_.is_watched ? trace.traced(launch) : launch).failure();
    const system::FileUse use = trace.use();
    // What it read before it came to its sudo has been seen.
    if (failure && use.conflicts_with_tracer) failure = system::LaunchedCommand(launch).failure();
    std::ranges::copy_if(use.touched, std::inserter(read, read.end()),
                         [&](const std::string& path) { return use.has_used(path); });
  }));
  if (failure) throw std::move(*failure);
  return read;
}

void WorkTrees::keep_only(const std::set<std::string>& hashes) {
  std::erase_if(built_, [&](const auto& entry) {
    if (!hashes.contains(entry.first)) remove_tree(entry.second.place.to);
    return !hashes.contains(entry.first);
  });
}

bool WorkTrees::holds(const fs::path& path) const { return campaign::is_within(path, folder_); }

bool WorkTrees::was_written_by_a_build(const std::string& path) const {
  return std::ranges::any_of(builds_,
                             [&](const Period& build) { return build.covers_change_of(path); });
}

void WorkTrees::set_redirects(const campaign::Redirects& redirects) {
  redirects_ = redirects;
  for (auto& [hash, tree] : built_) tree.place.redirects = redirects;
}

}  // namespace decodebench::revisions
