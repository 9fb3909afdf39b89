#include "core/revisions/isolation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/commands/build.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;
using campaign::is_within;

[[noreturn]] void refuse_foreign_file(const std::string& who, const ForeignFile& foreign) {
  throw InputError(fmt::format(
      "--revisions: {} uses {}, and not its own {}, so both revisions would use the same file. No "
      "variable leads to it that could be changed. Have the command use the file in its own tree",
      who, foreign.used.c_str(), foreign.own.c_str()));
}

void refuse_missing_submodules(const Revision& revision, const WorkTree& own,
                               const WorkTree& other_tree) {
  for (const MissingSubmodule& submodule : own.missing_submodules) {
    const bool is_same_in_both =
        std::ranges::any_of(other_tree.missing_submodules, [&](const MissingSubmodule& other) {
          return other.folder == submodule.folder && other.commit == submodule.commit;
        });
    // A submodule does not matter if the user has not checked it out and both revisions agree.
    if (is_same_in_both && !submodule.is_in_checkout) continue;
    throw InputError(
        fmt::format("--revisions: {} needs commit {} of the submodule {}, which your clone lacks; "
                    "fetch it with: {}",
                    revision.name, submodule.commit.substr(0, 12), submodule.folder.c_str(),
                    submodule.is_in_checkout
                        ? fmt::format("git -C {} fetch origin {}",
                                      shell_quote(submodule.folder.native()), submodule.commit)
                        : "git submodule update --init --recursive"));
  }
}

/// Whether the file belongs to a package installed below `tree_root`, as in a virtual environment.
bool is_dependency(const fs::path& file, const fs::path& tree_root) {
  for (fs::path folder = file.parent_path(); folder != tree_root && folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() == "node_modules" || fs::exists(folder / "pyvenv.cfg") ||
        fs::exists(folder / "conda-meta"))
      return true;
  }
  return false;
}

/// Adds to `next` the least intrusive redirect for the file that has not been `tried` yet.
void add_redirect(const ForeignFile& foreign, const campaign::Relocation& relocation,
                  const campaign::Redirects& tried, campaign::Redirects& next) {
  const bool is_module = foreign.used.extension() == ".py" &&
                         !is_dependency(relocation.to / foreign.own, relocation.to);
  fs::path root = import_root(relocation.to / foreign.own);
  if (is_module && is_within(root, relocation.to)) {
    // A namespace package has no __init__.py, so its root may lie higher up than it seems.
    while (foreign.differs && root != relocation.to &&
           tried.python_roots.contains(root.lexically_relative(relocation.to)))
      root = root.parent_path();
    const fs::path relative = root.lexically_relative(relocation.to);
    const bool is_first_try =
        root == import_root(relocation.to / foreign.own) && !tried.python_roots.contains(relative);
    next.python_roots.insert(relative);
    if (is_first_try) return;
  }
  if (foreign.differs) next.files.insert(foreign.own);
}

bool is_never_compiled(const fs::path& file) {
  static const std::set<fs::path> extensions{".py",  ".pyi", ".ipynb", ".md", ".rst",
                                             ".txt", ".yml", ".yaml",  ".sh"};
  return extensions.contains(file.extension()) && file.filename() != "setup.py" &&
         file.filename() != "CMakeLists.txt";
}

}  // namespace

campaign::Plan Isolation::plan(const Revision& older, const Revision& newer) {
  const std::vector<std::string> changed = repository_.changed_files({older, newer});
  while (true) {
    Pair pair{TracedSide{make_side_(older), &trees_.ensure_built(older)},
              TracedSide{make_side_(newer), &trees_.ensure_built(newer)}};
    for (const std::size_t i : {0, 1}) {
      refuse_missing_submodules(pair[i].side.revision, *pair[i].tree, *pair[1 - i].tree);
      pair[i].foreign_files = ForeignFileFinder(*pair[i].tree, *pair[1 - i].tree).in_build();
      copy_generated_files(*pair[i].tree);
      pair[i].side.relocation.changed_files = changed;
    }
    if (!trees_.build().is_watched) return pair_up(pair[0].side, pair[1].side);

    const bool builds_are_isolated = pair[0].foreign_files.empty() && pair[1].foreign_files.empty();
    const std::optional<std::string> shared = builds_are_isolated ? watch(pair) : std::nullopt;
    if (add_redirects(pair)) {
      if (!builds_are_isolated) trees_.keep_only({});
      continue;
    }
    for (TracedSide& own : pair) {
      const auto foreign = std::ranges::find(own.foreign_files, true, &ForeignFile::differs);
      if (foreign != own.foreign_files.end())
        refuse_foreign_file((builds_are_isolated ? "" : "the build of ") + own.side.revision.name,
                            *foreign);
      own.tree->first_answers.merge(own.seen.answers);
      own.side.first_answers = own.tree->first_answers;
      if (shared) own.side.relocation.rebuild_command = trees_.build().command;
    }
    const std::vector<std::string> remarks = review(pair, shared);
    campaign::Plan plan = pair_up(pair[0].side, pair[1].side);
    for (const std::string& remark : remarks)
      plan.remarks.push_back(plan.with_path_aliases(remark));
    return plan;
  }
}

std::optional<std::string> Isolation::watch(Pair& pair) {
  auto& [older, newer] = pair;
  const std::vector<std::size_t> variants = variants_to_race(older.side, newer.side);
  observe_runs(older, *newer.tree, variants);
  observe_runs(newer, *older.tree, variants);
  refuse_skipped_compilation(pair);
  if ((older.installed.empty() && newer.installed.empty()) || older.tree == newer.tree)
    return std::nullopt;
  return find_shared_install(pair, variants);
}

void Isolation::observe_runs(TracedSide& own, const WorkTree& other,
                             const std::vector<std::size_t>& variants) {
  own.seen = observe(own.side, variants);
  own.foreign_files = ForeignFileFinder(*own.tree, other).in_runs(own.seen);
  Paths installed = own.seen.use.read;
  std::erase_if(installed, [&](const std::string& path) {
    return trees_.contains(path) || !trees_.was_written_by_a_build(path);
  });
  own.installed = stamps_of(installed);
  trees_.note_installed(installed);
}

void Isolation::rebuild(const TracedSide& own) try {
  commands::prepare_rebuild(own.side.relocation);
  trees_.run_build(*own.tree);
} catch (const Failure& failure) {
  throw VariantError(
      fmt::format("the build of {} writes outside its tree, so it must run again, and then {}\n{}",
                  own.side.revision.name, failure.message, failure.log));
}

std::optional<std::string> Isolation::find_shared_install(
    Pair& pair, const std::vector<std::size_t>& variants) {
  TracedSide& older = pair[0];
  TracedSide& newer = pair[1];
  rebuild(older);
  std::optional<std::string> shared = first_changed_file(newer.installed);
  observe_runs(older, *newer.tree, variants);
  Stamps skipped_by_older_build = older.installed;
  std::erase_if(skipped_by_older_build, [&](const auto& file) {
    return older.tree->last_build.covers_change_of(file.first);
  });

  rebuild(newer);
  if (!shared) shared = first_changed_file(older.installed);
  observe_runs(newer, *older.tree, variants);

  if (const auto file = first_changed_file(skipped_by_older_build)) {
    throw InputError(fmt::format(
        "--revisions: the build of {} writes {}, and that of {} then leaves it as it is, so both "
        "revisions would use the same file. Have --build write only into its own tree",
        newer.side.revision.name, *file, older.side.revision.name));
  }
  if (shared && !older.side.plan.has_commands()) {
    throw InputError(fmt::format(
        "--revisions: both builds write {}, and the variants of a campaign run at the same time; "
        "have --build write only into its own tree",
        *shared));
  }
  return shared;
}

void Isolation::refuse_skipped_compilation(const Pair& pair) const {
  const TracedSide& older = pair[0];
  const TracedSide& newer = pair[1];
  // Look for a changed source that the older revision read, and the newer only passed to stat.
  const std::vector<std::string>& changed = older.side.relocation.changed_files;
  const auto source = std::ranges::find_if(changed, [&](const std::string& file) {
    const std::string in_newer = newer.tree->root() / file;
    return older.seen.use.read.contains(older.tree->root() / file) &&
           newer.seen.use.touched.contains(in_newer) && !newer.seen.use.has_used(in_newer);
  });
  if (source == changed.end()) return;
  for (const std::string& file : newer.seen.use.read) {
    if (trees_.contains(file) || !is_binary(file) ||
        !(older.seen.period.covers_change_of(file) || newer.seen.period.covers_change_of(file)))
      continue;
    throw InputError(fmt::format(
        "--revisions: the command compiles {} for {}, and then takes it for up to date for {}, "
        "though {} differs. Give --build a command that compiles it",
        file, older.side.revision.name, newer.side.revision.name, *source));
  }
}

bool Isolation::add_redirects(const Pair& pair) {
  const campaign::Redirects before = trees_.redirects();
  campaign::Redirects next = before;
  for (const std::size_t i : {0, 1}) {
    note_generated_files(pair[i], *pair[1 - i].tree);
    for (const ForeignFile& foreign : pair[i].foreign_files)
      add_redirect(foreign, pair[i].tree->relocation, before, next);
  }
  trees_.set_redirects(next);
  return next != before;
}

void Isolation::note_generated_files(const TracedSide& own, const WorkTree& other) {
  // Maps the folder of each package that was used to that package's relative path in a tree.
  std::map<fs::path, fs::path> packages;
  const fs::path& tree_root = own.tree->root();
  for (const ForeignFile& foreign : own.foreign_files) {
    const fs::path root = import_root(tree_root / foreign.own);
    const fs::path module = (tree_root / foreign.own).lexically_relative(root);
    if (foreign.used.extension() != ".py" || !module.has_parent_path() ||
        is_dependency(tree_root / foreign.own, tree_root))
      continue;
    packages[import_root(foreign.used) / *module.begin()] =
        (root / *module.begin()).lexically_relative(tree_root);
  }
  for (const auto& [used, package] : packages) {
    for (const fs::path file : own.seen.use.touched) {
      const fs::path relative = package / file.lexically_relative(used);
      if (is_within(file, used) && !fs::exists(tree_root / relative) &&
          !fs::exists(other.root() / relative) &&
          fs::is_directory((tree_root / relative).parent_path()) && file.extension() != ".pyc")
        generated_.emplace(relative, file);
    }
  }
}

void Isolation::copy_generated_files(const WorkTree& tree) const {
  std::error_code ignored;
  for (const auto& [relative, file] : generated_)
    fs::copy_file(file, tree.root() / relative, fs::copy_options::skip_existing, ignored);
}

void Isolation::refuse_shared_binaries(const TracedSide& newer) const {
  const campaign::Relocation& relocation = newer.tree->relocation;
  const Paths& read = newer.seen.use.read;
  const std::vector<std::string>& changed = newer.side.relocation.changed_files;
  const auto source = std::ranges::find_if(changed, [&](const std::string& file) {
    return !is_never_compiled(file) && !read.contains(relocation.to / file);
  });
  if (source == changed.end()) return;
  std::vector<fs::path> shared;
  shared.reserve(generated_.size());
  for (const auto& [relative, file] : generated_) shared.push_back(file);
  const std::set<fs::path> own_packages = packages_in(relocation.to);
  for (const fs::path file : read) {
    if (trees_.contains(file)) continue;
    const bool is_only_in_checkout =
        is_within(file, relocation.from) && !fs::exists(relocation.relocate(file)) &&
        !is_dependency(file, relocation.from) && !newer.tree->last_build.covers_change_of(file);
    const bool is_installed_extension = file.extension() == ".so" &&
                                        !trees_.was_written_by_a_build(file) &&
                                        own_packages.contains(package_of(file));
    if (is_only_in_checkout || is_installed_extension) shared.push_back(file);
  }
  if (const auto binary = std::ranges::find_if(shared, is_binary); binary != shared.end()) {
    throw InputError(fmt::format(
        "--revisions: both revisions would use {}, which was compiled from neither, though {} "
        "differs between them. Give --build a command that compiles it in each tree",
        binary->c_str(), *source));
  }
}

std::vector<std::string> Isolation::review(const Pair& pair,
                                           const std::optional<std::string>& shared_install) const {
  const std::vector<std::string>& changed = pair[0].side.relocation.changed_files;
  refuse_shared_binaries(pair[1]);
  if (shared_install) {
    return {
        fmt::format("Both builds write {}, so each ran again whenever its revision's turn came. "
                    "To have your checkout's version there again, install it again.",
                    fs::path(*shared_install).filename().c_str())};
  }
  std::vector<std::string> remarks;
  if (!generated_.empty()) {
    std::vector<std::string> names;
    names.reserve(generated_.size());
    for (const auto& [relative, file] : generated_) names.push_back(relative);
    remarks.push_back("Both revisions use your own copy of what no commit holds: " +
                      shortened(join(names, ", "), 200) + ".");
  }
  if (changed.empty() || pair[0].seen.has_failure || pair[1].seen.has_failure) return remarks;
  bool uses_tree = false;
  for (const std::size_t i : {0, 1}) {
    const fs::path& tree_root = pair[i].tree->root();
    for (const fs::path file : pair[i].seen.use.touched) {
      if (!is_within(file, tree_root) || file.extension() == ".pyc") continue;
      if (ForeignFileFinder(*pair[i].tree, *pair[1 - i].tree)
              .differs(file.lexically_relative(tree_root)))
        return remarks;
      uses_tree = true;
    }
  }
  if (!uses_tree) {
    throw InputError(
        "--revisions: the command uses no file of either revision, so it would race against "
        "itself. Have --build make the program, and name that by a relative path, as in ./bench");
  }
  remarks.emplace_back("No file that the runs use differs between the two revisions.");
  return remarks;
}

}  // namespace decodebench::revisions
