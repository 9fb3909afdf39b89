#include "core/revisions/isolation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/system/launch.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;
using campaign::is_within;

[[noreturn]] void refuse_stray(const std::string& who, const ForeignFile& foreign) {
  throw InputError(fmt::format(
      "--revisions: {} uses {}, and not its own {}, so both revisions would use the same file. No "
      "variable leads to it that could be changed. Have the command use the file in its own tree",
      who, foreign.used.c_str(), foreign.own.c_str()));
}

void refuse_missing_submodules(const Revision& revision, const WorkTree& own,
                               const WorkTree& rival) {
  for (const MissingSubmodule& submodule : own.missing_submodules) {
    const bool is_same_in_both =
        std::ranges::any_of(rival.missing_submodules, [&](const MissingSubmodule& other) {
          return other.folder == submodule.folder && other.commit == submodule.commit;
        });
    // One that the user does without, and that has not moved, is no part of the comparison.
    if (is_same_in_both && !submodule.is_in_checkout) continue;
    throw InputError(
        fmt::format("--revisions: {} needs commit {} of the submodule {}, which your clone lacks; "
                    "fetch it with: {}",
                    revision.name, submodule.commit.substr(0, 12), submodule.folder.c_str(),
                    submodule.is_in_checkout
                        ? fmt::format("git -C {} fetch origin {}",
                                      shell_word(submodule.folder.native()), submodule.commit)
                        : "git submodule update --init --recursive"));
  }
}

/// Whether the file belongs to packages that were installed below `top`, as in a virtual
/// environment.
bool is_dependency(const fs::path& file, const fs::path& top) {
  for (fs::path folder = file.parent_path(); folder != top && folder.has_relative_path();
       folder = folder.parent_path()) {
    if (folder.filename() == "node_modules" || fs::exists(folder / "pyvenv.cfg") ||
        fs::exists(folder / "conda-meta"))
      return true;
  }
  return false;
}

/// Adds to `next` the mildest redirect for the stray that is not among those `tried`.
void add_redirect(const ForeignFile& foreign, const campaign::Relocation& place,
                  const campaign::Redirects& tried, campaign::Redirects& next) {
  const bool is_module =
      foreign.used.extension() == ".py" && !is_dependency(place.to / foreign.own, place.to);
  fs::path root = import_root(place.to / foreign.own);
  if (is_module && is_within(root, place.to)) {
    // A namespace package has no __init__.py, so its root may lie higher up than it seems.
    while (foreign.differs && root != place.to &&
           tried.python_roots.contains(root.lexically_relative(place.to)))
      root = root.parent_path();
    const fs::path inner = root.lexically_relative(place.to);
    const bool is_first_try =
        root == import_root(place.to / foreign.own) && !tried.python_roots.contains(inner);
    next.python_roots.insert(inner);
    if (is_first_try) return;
  }
  if (foreign.differs) next.files.insert(foreign.own);
}

bool is_never_compiled(const fs::path& file) {
  static const std::set<fs::path> endings{".py",  ".pyi", ".ipynb", ".md", ".rst",
                                          ".txt", ".yml", ".yaml",  ".sh"};
  return endings.contains(file.extension()) && file.filename() != "setup.py" &&
         file.filename() != "CMakeLists.txt";
}

}  // namespace

campaign::Plan Isolation::plan(const Revision& older, const Revision& newer) {
  const std::vector<std::string> changed = repository_.changed_files({older, newer});
  while (true) {
    Pair pair{Watched{make_side_(older), &trees_.ensure_built(older)},
              Watched{make_side_(newer), &trees_.ensure_built(newer)}};
    for (const std::size_t i : {0, 1}) {
      refuse_missing_submodules(pair[i].side.revision, *pair[i].tree, *pair[1 - i].tree);
      pair[i].foreign_files = ForeignFileFinder(*pair[i].tree, *pair[1 - i].tree).in_build();
      copy_generated_files(*pair[i].tree);
      pair[i].tree->place.changed_files = pair[i].side.tree.changed_files = changed;
    }
    if (!trees_.build().is_watched) return pair_up(pair[0].side, pair[1].side);

    const bool builds_are_sound = pair[0].foreign_files.empty() && pair[1].foreign_files.empty();
    const std::optional<std::string> shared = builds_are_sound ? watch(pair) : std::nullopt;
    if (redirect(pair)) {
      if (!builds_are_sound) trees_.keep_only({});
      continue;
    }
    for (Watched& one : pair) {
      const auto foreign = std::ranges::find(one.foreign_files, true, &ForeignFile::differs);
      if (foreign != one.foreign_files.end())
        refuse_stray((builds_are_sound ? "" : "the build of ") + one.side.revision.name, *foreign);
      one.tree->first_answers.merge(one.seen.answers);
      one.side.first_answers = one.tree->first_answers;
      if (shared) one.side.tree.rebuild_command = trees_.build().command;
    }
    const std::vector<std::string> remarks = review(pair, shared);
    campaign::Plan plan = pair_up(pair[0].side, pair[1].side);
    for (const std::string& remark : remarks)
      plan.remarks.push_back(plan.with_path_aliases(remark));
    return plan;
  }
}

std::optional<std::string> Isolation::watch(Pair& pair) {
  const std::vector<std::size_t> variants = variants_to_race(pair[0].side, pair[1].side);
  std::array<Stamps, 2> installed;
  const auto look_at = [&](std::size_t i) {
    pair[i].seen = observe(pair[i].side, variants);
    pair[i].foreign_files =
        ForeignFileFinder(*pair[i].tree, *pair[1 - i].tree).in_runs(pair[i].seen);
    Paths outside = pair[i].seen.use.read;
    std::erase_if(outside, [&](const std::string& path) {
      return trees_.holds(path) || !trees_.was_written_by_a_build(path);
    });
    installed[i] = stamps_of(outside);
    trees_.note_installed(outside);
  };
  for (const std::size_t i : {0, 1}) look_at(i);
  refuse_skipped_compilation(pair);
  if ((installed[0].empty() && installed[1].empty()) || pair[0].tree == pair[1].tree)
    return std::nullopt;

  // A build has written outside its tree. That may be a dependency, which stays as it is, or the
  // project itself, which each build replaces.
  std::optional<std::string> shared;
  Stamps left_by_rival;
  for (const std::size_t i : {0, 1}) {
    try {
      system::prepare_rebuild(pair[i].tree->place);
      trees_.run_build(*pair[i].tree);
    } catch (const Failure& failure) {
      throw VariantError(fmt::format(
          "the build of {} writes outside its tree, so it must run again, and then {}\n{}",
          pair[i].side.revision.name, failure.message, failure.log));
    }
    if (!shared) shared = first_changed(installed[1 - i]);
    look_at(i);
    if (i == 0) {
      left_by_rival = installed[0];
      std::erase_if(left_by_rival, [&](const auto& file) {
        return pair[0].tree->last_build.covers_change_of(file.first);
      });
    }
  }
  if (const auto file = first_changed(left_by_rival)) {
    throw InputError(
        fmt::format("--revisions: the build of {} writes {}, and that of {} then leaves it as it "
                    "is, so both revisions would "
                    "use the same file. Have --build write only into its own tree",
                    pair[1].side.revision.name, *file, pair[0].side.revision.name));
  }
  if (shared && !pair[0].side.plan.has_commands()) {
    throw InputError(
        fmt::format("--revisions: both builds write {}, and the variants of a campaign run at the "
                    "same time; have --build "
                    "write only into its own tree",
                    *shared));
  }
  return shared;
}

void Isolation::refuse_skipped_compilation(const Pair& pair) const {
  const system::FileUse& first = pair[0].seen.use;
  const system::FileUse& second = pair[1].seen.use;
  const auto source =
      std::ranges::find_if(pair[0].side.tree.changed_files, [&](const std::string& file) {
        const std::string own = pair[1].tree->place.to / file;
        return first.read.contains(pair[0].tree->place.to / file) && second.touched.contains(own) &&
               !second.has_used(own);
      });
  if (source == pair[0].side.tree.changed_files.end()) return;
  for (const std::string& file : second.read) {
    if (trees_.holds(file) || !is_binary(file) ||
        !(pair[0].seen.period.covers_change_of(file) || pair[1].seen.period.covers_change_of(file)))
      continue;
    throw InputError(
        fmt::format("--revisions: the command compiles {} for {}, and then takes it for up to date "
                    "for {}, though {} differs. "
                    "Give --build a command that compiles it",
                    file, pair[0].side.revision.name, pair[1].side.revision.name, *source));
  }
}

bool Isolation::redirect(const Pair& pair) {
  const campaign::Redirects before = trees_.redirects();
  campaign::Redirects next = before;
  for (const std::size_t i : {0, 1}) {
    note_generated_files(pair[i], *pair[1 - i].tree);
    for (const ForeignFile& foreign : pair[i].foreign_files)
      add_redirect(foreign, pair[i].tree->place, before, next);
  }
  trees_.set_redirects(next);
  return next != before;
}

void Isolation::note_generated_files(const Watched& one, const WorkTree& rival) {
  // By the package's folder as it was used, its folder from the top of a tree.
  std::map<fs::path, fs::path> packages;
  const fs::path& top = one.tree->place.to;
  for (const ForeignFile& foreign : one.foreign_files) {
    const fs::path root = import_root(top / foreign.own);
    const fs::path module = (top / foreign.own).lexically_relative(root);
    if (foreign.used.extension() != ".py" || !module.has_parent_path() ||
        is_dependency(top / foreign.own, top))
      continue;
    packages[import_root(foreign.used) / *module.begin()] =
        (root / *module.begin()).lexically_relative(top);
  }
  for (const auto& [used, own] : packages) {
    for (const fs::path file : one.seen.use.touched) {
      const fs::path inner = own / file.lexically_relative(used);
      if (is_within(file, used) && !fs::exists(top / inner) &&
          !fs::exists(rival.place.to / inner) && fs::is_directory((top / inner).parent_path()) &&
          file.extension() != ".pyc")
        generated_.emplace(inner, file);
    }
  }
}

void Isolation::copy_generated_files(const WorkTree& tree) const {
  std::error_code ignored;
  for (const auto& [inner, file] : generated_)
    fs::copy_file(file, tree.place.to / inner, fs::copy_options::skip_existing, ignored);
}

void Isolation::refuse_shared_binaries(const Pair& pair,
                                       const std::vector<std::string>& changed) const {
  const auto& [side, tree, seen, foreign_files] = pair[1];
  const auto source = std::ranges::find_if(
      changed, [&top = tree->place.to, &used = seen.use.read](const std::string& file) {
        return !is_never_compiled(file) && !used.contains(top / file);
      });
  if (source == changed.end()) return;
  std::vector<fs::path> shared;
  shared.reserve(generated_.size());
  for (const auto& [inner, file] : generated_) shared.push_back(file);
  const std::set<fs::path> own_packages = packages_in(tree->place.to);
  for (const fs::path file : seen.use.read) {
    const campaign::Relocation& place = tree->place;
    if (is_within(file, place.from) && !trees_.holds(file) && !fs::exists(place.relocate(file)) &&
        !is_dependency(file, place.from) && !tree->last_build.covers_change_of(file))
      shared.push_back(file);
    if (file.extension() == ".so" && !trees_.holds(file) && !trees_.was_written_by_a_build(file) &&
        own_packages.contains(package_of(file)))
      shared.push_back(file);
  }
  if (const auto binary = std::ranges::find_if(shared, is_binary); binary != shared.end()) {
    throw InputError(
        fmt::format("--revisions: both revisions would use {}, which was compiled from neither, "
                    "though {} differs between "
                    "them. Give --build a command that compiles it in each tree",
                    binary->c_str(), *source));
  }
}

std::vector<std::string> Isolation::review(const Pair& pair,
                                           const std::optional<std::string>& shared) const {
  const std::vector<std::string>& changed = pair[0].side.tree.changed_files;
  refuse_shared_binaries(pair, changed);
  if (shared) {
    return {
        fmt::format("Both builds write {}, so each ran again whenever its revision's turn came. "
                    "To have your checkout's version there again, install it again.",
                    fs::path(*shared).filename().c_str())};
  }
  std::vector<std::string> remarks;
  if (!generated_.empty()) {
    std::vector<std::string> names;
    names.reserve(generated_.size());
    for (const auto& [inner, file] : generated_) names.push_back(inner);
    remarks.push_back("Both revisions use your own copy of what no commit holds: " +
                      shortened(join(names, ", "), 200) + ".");
  }
  if (changed.empty() || pair[0].seen.has_failure || pair[1].seen.has_failure) return remarks;
  bool uses_tree = false;
  for (const std::size_t i : {0, 1}) {
    const fs::path& top = pair[i].tree->place.to;
    for (const fs::path file : pair[i].seen.use.touched) {
      if (!is_within(file, top) || file.extension() == ".pyc") continue;
      if (ForeignFileFinder(*pair[i].tree, *pair[1 - i].tree).differs(file.lexically_relative(top)))
        return remarks;
      uses_tree = true;
    }
  }
  if (!uses_tree) {
    throw InputError(
        "--revisions: the command uses no file of either revision, so it would race against "
        "itself. Have --build "
        "make the program, and name that by a relative path, as in ./bench");
  }
  remarks.emplace_back("No file that the runs use differs between the two revisions.");
  return remarks;
}

}  // namespace decodebench::revisions
