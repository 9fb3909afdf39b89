#include "core/revisions/check_out.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/campaign/secrets.hpp"
#include "core/system/git.hpp"

namespace decodebench::revisions {
namespace {

namespace fs = std::filesystem;

std::string git_or_fail(const fs::path& folder, const std::vector<std::string>& args,
                        const Texts& env = {}) {
  const system::ProcessResult result = system::git(folder, args, env);
  if (!result.exited_with(0))
    throw MachineError("cannot make a work tree: " + campaign::hide_in_output(result.err, {}));
  return result.out;
}

/// Returns the variables that give git the settings for a checkout. A partial clone and Git LFS
/// fetch files as they are checked out, so the user's remotes are among them. Those may hold
/// credentials, which must be neither on a command line nor in the tree.
Texts checkout_settings(const fs::path& source, const fs::path& git_folder, const fs::path& tree) {
  std::vector<std::string> settings{"lfs.storage\n" + (git_folder / "lfs").string()};
  const std::string user_settings =
      system::git(
          source,
          {"config", "--local", "--includes", "--null", "--get-regexp",
           R"(^(remote\..*\.(url|promisor|partialclonefilter)|(http|credential|url|lfs|filter\.lfs)\..*)$)"})
          .out;
  std::ranges::copy(split(user_settings, '\0'), std::back_inserter(settings));
  // Git LFS writes its hooks into this folder, and the user's own must not run.
  settings.push_back("core.hooksPath\n" + (tree / ".git/hooks").string());
  const char* inherited = std::getenv("GIT_CONFIG_COUNT");
  std::int64_t count = parse_integer(inherited != nullptr ? inherited : "").value_or(0);
  Texts env{{"GIT_TERMINAL_PROMPT", "0"}};
  for (const std::string& setting : settings) {
    const std::size_t end = setting.find('\n');
    env[fmt::format("GIT_CONFIG_KEY_{}", count)] = setting.substr(0, end);
    env[fmt::format("GIT_CONFIG_VALUE_{}", count++)] =
        end == std::string::npos ? "true" : setting.substr(end + 1);
  }
  env["GIT_CONFIG_COUNT"] = std::to_string(count);
  return env;
}

void check_out_files(const fs::path& source, const std::string& hash, const fs::path& tree) {
  const auto query_source = [&](const std::vector<std::string>& args) {
    return git_or_fail(source, args);
  };
  const fs::path git_folder = source / query_source({"rev-parse", "--git-common-dir"});
  fs::create_directories(tree);
  git_or_fail(tree, {"init", "--quiet", "--template=",
                     "--object-format=" + query_source({"rev-parse", "--show-object-format"})});
  write_file(tree / ".git/objects/info/alternates", (git_folder / "objects").string() + "\n");
  if (fs::exists(git_folder / "shallow"))
    fs::copy_file(git_folder / "shallow", tree / ".git/shallow");
  // A build may ask `git describe` for its version.
  if (const std::string tags =
          query_source({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
      !tags.empty())
    write_file(tree / ".git/packed-refs", tags + "\n");
  git_or_fail(tree, {"checkout", "--quiet", "--detach", hash},
              checkout_settings(source, git_folder, tree));
  // git may report success although it lacked the contents of some files.
  if (const std::string missing_files = git_or_fail(tree, {"ls-files", "--deleted"});
      !missing_files.empty())
    throw MachineError(fmt::format("cannot check out {} at {}; is this a partial clone?",
                                   split(missing_files, '\n').front(), hash));
}

}  // namespace

std::vector<MissingSubmodule> check_out(const fs::path& source, const std::string& hash,
                                        const fs::path& tree) {
  check_out_files(source, hash, tree);
  std::vector<MissingSubmodule> missing;
  for (const std::string& entry : split(git_or_fail(tree, {"ls-tree", "-r", "-z", hash}), '\0')) {
    constexpr std::string_view submodule = "160000 commit ";
    if (!entry.starts_with(submodule)) continue;
    const std::size_t tab = entry.find('\t');
    const std::string wanted = entry.substr(submodule.size(), tab - submodule.size());
    const fs::path folder = entry.substr(tab + 1);
    const bool is_in_checkout = fs::exists(source / folder / ".git");
    if (!is_in_checkout || system::resolve_commit(source / folder, wanted).empty()) {
      missing.push_back({folder, wanted, is_in_checkout});
      continue;
    }
    for (const MissingSubmodule& nested : check_out(source / folder, wanted, tree / folder))
      missing.push_back({folder / nested.folder, nested.commit, nested.is_in_checkout});
  }
  return missing;
}

}  // namespace decodebench::revisions
