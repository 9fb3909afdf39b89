#include "core/operations/commits.hpp"

#include "core/base/error.hpp"
#include "core/system/git.hpp"

namespace decodebench::operations {

std::int64_t find_run(const store::Store& store, const std::string& reference) {
  try {
    return store.find_run(reference);
  } catch (const InputError&) {
    // A short number is more likely a mistyped id than the start of a hash.
    const bool is_id = reference.size() < 7 && parse_integer(reference);
    const std::string hash = is_id ? "" : system::resolve_commit(".", reference);
    if (const auto run = hash.empty() ? std::nullopt : store.run_at_revision(hash)) return *run;
    throw;
  }
}

void fill_in_commits(store::Store& store) {
  std::set<std::string> unknown;
  std::set<std::filesystem::path> folders{"."};
  for (const auto& [revision, campaign] : store.revisions_without_commit()) {
    unknown.insert(revision);
    std::error_code ignored;
    const std::filesystem::path folder = std::filesystem::path(campaign).parent_path();
    if (std::filesystem::is_directory(folder, ignored)) folders.insert(folder);
  }
  std::map<std::string, Commit> commits;
  for (const std::filesystem::path& folder : folders) {
    commits.merge(system::find_commits(folder, unknown));
    std::erase_if(unknown, [&](const std::string& revision) { return commits.contains(revision); });
  }
  store.refresh_changes(commits);
}

}  // namespace decodebench::operations
