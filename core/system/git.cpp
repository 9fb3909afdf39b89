#include "core/system/git.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"

namespace decodebench::system {

ProcessResult git(const std::filesystem::path& folder, const std::vector<std::string>& argv,
                  const Texts& env) {
  std::vector<std::string> command{"git", "--no-optional-locks", "-C", folder.string()};
  command.insert(command.end(), argv.begin(), argv.end());
  return run_and_capture(command, env);
}

std::string git_revision(const std::filesystem::path& folder) {
  const std::string head = resolve_commit(folder, "HEAD");
  const bool dirty =
      !head.empty() && !git(folder, {"status", "--porcelain", "--untracked-files=no"}).out.empty();
  return head + (dirty ? "-dirty" : "");
}

std::string resolve_commit(const std::filesystem::path& folder, const std::string& name) {
  const ProcessResult result =
      git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  return result.exited_with(0) && !result.out.starts_with('^') ? result.out : "";
}

std::map<std::string, Commit> find_commits(const std::filesystem::path& folder,
                                           const std::set<std::string>& revisions) {
  static const RE2 stored("([0-9a-f]{7,64})(?:-dirty)?");
  static const RE2 listed(R"(([0-9a-f]+) (\d+) ?(.*))", RE2::Latin1);
  constexpr std::size_t most_at_once = 10000;
  std::multimap<std::string, std::string> by_hash;
  std::vector<std::string> argv{"rev-list", "--no-walk", "--ignore-missing", "--format=%H %ct %s"};
  for (const std::string& revision : revisions) {
    if (std::string hash; by_hash.size() < most_at_once && RE2::FullMatch(revision, stored, &hash))
      argv.push_back(by_hash.emplace(hash, revision)->first);
  }
  std::map<std::string, Commit> found;
  if (by_hash.empty()) return found;
  argv.emplace_back("--");
  const bool has_full_history =
      git(folder, {"rev-parse", "--is-shallow-repository"}).out == "false";
  for (const std::string& line : split(git(folder, argv).out, '\n')) {
    Commit commit;
    std::int64_t seconds = 0;
    if (!RE2::FullMatch(line, listed, &commit.hash, &seconds, &commit.subject)) continue;
    commit.committed_at = timestamp_of(std::chrono::system_clock::from_time_t(seconds));
    if (has_full_history)
      commit.depth =
          parse_integer(git(folder, {"rev-list", "--count", commit.hash, "--"}).out).value_or(0);
    for (const auto& [hash, revision] : by_hash) {
      if (commit.hash.starts_with(hash)) found[revision] = commit;
    }
  }
  return found;
}

}  // namespace decodebench::system
