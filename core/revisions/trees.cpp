#include "core/revisions/trees.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/runner/git.hpp"
#include "core/runner/launch.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;

std::string git_or_fail(const fs::path& folder, const std::vector<std::string>& words) {
  const runner::Transcript said = runner::git(folder, words);
  if (!said.exited_with(0)) throw MachineError("cannot make a work tree: " + said.err);
  return said.out;
}

/// A partial clone fetches files when they are first checked out, and so must its tree.
void borrow_remotes(const fs::path& source, const fs::path& tree) {
  const std::string settings =
      runner::git(source, {"config", "--local", "--null", "--get-regexp",
                           R"(^(remote\..*\.(url|promisor|partialclonefilter)|http\..*)$)"})
          .out;
  if (settings.find(".promisor\n") == std::string::npos) return;
  for (const std::string& setting : split(settings, '\0')) {
    const std::size_t end = setting.find('\n');
    git_or_fail(tree, {"config", "--add", setting.substr(0, end), setting.substr(end + 1)});
  }
}

/// With those of its submodules that the user has checked out.
void check_out(const fs::path& source, const std::string& hash, const fs::path& tree) {
  const auto ask = [&](const std::vector<std::string>& words) {
    return git_or_fail(source, words);
  };
  const fs::path objects = source / ask({"rev-parse", "--git-common-dir"}) / "objects";
  fs::create_directories(tree);
  git_or_fail(tree, {"init", "--quiet", "--template=",
                     "--object-format=" + ask({"rev-parse", "--show-object-format"})});
  write_file(tree / ".git/objects/info/alternates", objects.string() + "\n");
  if (const fs::path shallow = objects.parent_path() / "shallow"; fs::exists(shallow))
    fs::copy_file(shallow, tree / ".git/shallow");
  // A build may ask `git describe` for its version.
  if (const std::string tags =
          ask({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
      !tags.empty())
    write_file(tree / ".git/packed-refs", tags + "\n");
  borrow_remotes(source, tree);
  git_or_fail(tree, {"-c", "core.hooksPath=/dev/null", "-c",
                     "lfs.storage=" + (objects.parent_path() / "lfs").string(), "checkout",
                     "--quiet", "--detach", hash});
  // git may report success though it lacked their contents.
  if (const std::string absent = git_or_fail(tree, {"ls-files", "--deleted"}); !absent.empty())
    throw MachineError(fmt::format("cannot check out {} at {}; is this a partial clone?",
                                   split(absent, '\n').front(), hash));
  for (const std::string& entry : split(git_or_fail(tree, {"ls-tree", "-r", "-z", hash}), '\0')) {
    constexpr std::string_view submodule = "160000 commit ";
    if (!entry.starts_with(submodule)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string wanted = entry.substr(submodule.size(), tab - submodule.size());
    const fs::path inner = entry.substr(tab + 1);
    if (fs::exists(source / inner / ".git") &&
        !runner::commit_named(source / inner, wanted).empty())
      check_out(source / inner, wanted, tree / inner);
  }
}

/// Empty if another process holds it.
Descriptor lock_of(const fs::path& folder, int how) {
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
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

}  // namespace

Trees::Trees(fs::path root, Build build, std::function<void(const std::string&)> step)
    : root_(std::move(root)), build_(std::move(build)), step_(std::move(step)) {
  const fs::path all = cache_folder() / "trees";
  fs::create_directories(all);
  // So that nobody finds a folder between its making and its locking.
  const Descriptor turn = lock_of(all, LOCK_EX);
  for (const fs::directory_entry& entry : fs::directory_iterator(all)) {
    if (lock_of(entry, LOCK_EX | LOCK_NB)) remove_tree(entry);
  }
  std::string name = fs::canonical(all) / "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_system_error("make a folder in " + all.string());
  folder_ = name;
  lock_ = lock_of(folder_, LOCK_EX);
}

Trees::~Trees() { remove_tree(folder_); }

campaign::Relocation Trees::built(const Revision& revision) {
  const std::string& hash = revision.commit.hash;
  // All the paths are equally long, since the length of one can move a program's stack.
  const campaign::Relocation tree{root_, folder_ / hash.substr(0, 12) / root_.filename()};
  if (built_.contains(hash)) return tree;
  remove_tree(tree.to);
  check_out(root_, hash, tree.to);
  if (!build_.command.empty()) {
    step_(fmt::format("Building {} ({})", revision.name, revision.commit.subject));
    const runner::Launched run(
        {{"sh", "-c", build_.command}, tree.of(fs::current_path()), {}, build_.timeout});
    if (auto failure = run.failure()) {
      remove_tree(tree.to);
      throw std::move(*failure);
    }
  }
  built_[hash] = tree.to;
  return tree;
}

void Trees::keep_only(const std::set<std::string>& hashes) {
  std::erase_if(built_, [&](const auto& entry) {
    if (!hashes.contains(entry.first)) remove_tree(entry.second);
    return !hashes.contains(entry.first);
  });
}

}  // namespace decodebench::revisions
