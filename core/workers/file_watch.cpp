#include "core/workers/file_watch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/workers/case_workers.hpp"

namespace decodebench::workers {
namespace {

/// Hashes a library and its companions by content, so that moving them changes nothing. A library
/// without companions has its file's hash.
std::string hash_of(const LibraryInfo& library,
                    const std::function<std::string(const std::string&)>& hash) {
  std::vector<std::string> hashes{hash(library.path)};
  for (const std::string& file : library.companions) hashes.push_back(hash(file));
  std::sort(hashes.begin() + 1, hashes.end());
  return library.companions.empty() ? hashes.front() : hash_parts(hashes);
}

bool has_planned_hash(const LibraryInfo& library) try {
  return hash_of(library, hash_file) == library.hash;
} catch (const InputError&) {
  return false;
}

}  // namespace

void fingerprint(LibraryInfo& library, KnownHashes& known) {
  // Drop system libraries, which may differ between machines that run shards of the same build.
  std::erase_if(library.companions, [&](const std::string& file) {
    return file == library.path || file.starts_with("/lib") || file.starts_with("/usr/lib") ||
           !std::filesystem::is_regular_file(file);
  });
  library.stamps = stamps_of(library.companions);
  library.stamps.merge(stamps_of({library.path}));
  library.hash = hash_of(library, [&](const std::string& file) {
    std::string& hash = known[{file, library.stamps.at(file)}];
    if (hash.empty()) hash = hash_file(file);
    return hash;
  });
}

FileWatch::FileWatch(const campaign::Plan& plan, const campaign::PlannedCase& item)
    : plan_(plan), case_(item), files_(refreshed_stamps(item.files)) {
  for (const auto& [path, build] : plan.builds) libraries_[path] = refreshed_stamps(build->stamps);
}

std::vector<const LibraryInfo*> FileWatch::builds_of(
    const campaign::PlannedVariant& variant) const {
  std::vector<const LibraryInfo*> builds;
  for (const std::string& path :
       Paths{variant.info.library, variant.device.choice.library, plan_.workload.library,
             plan_.reference_of(case_).info.library}) {
    if (plan_.builds.contains(path)) builds.push_back(plan_.builds.at(path).get());
  }
  return builds;
}

void FileWatch::require_unchanged(const campaign::PlannedVariant& variant) const {
  for (const LibraryInfo* build : builds_of(variant)) {
    if (const auto file = first_changed_file(build->stamps); file && !has_planned_hash(*build))
      throw Failure(Status::error, *file + " was rebuilt or removed during the run",
                    Failure::Kind::changed_file);
  }
  if (const auto file = first_changed_file(variant.sources))
    throw Failure(Status::error, *file + " was changed during the run",
                  Failure::Kind::changed_file);
  require_same_inputs();
}

void FileWatch::require_same_inputs() const {
  // Only the workload can say whether a rewritten file has changed. Its worker throws if so.
  if (first_changed_file(case_.files)) std::ignore = WorkloadWorker(plan_, case_, 1);
}

void FileWatch::explain(const campaign::PlannedVariant& variant, Failure& failure) const {
  std::optional<std::string> file = first_changed_file(files_);
  for (const LibraryInfo* build : builds_of(variant)) {
    if (!file) file = first_changed_file(libraries_.at(build->path));
  }
  if (!file || !is_failure(failure.status) || failure.kind == Failure::Kind::changed_file) return;
  failure.message =
      fmt::format("{} changed while the case was measured; run it again ({}: {})", *file,
                  name_of(failure.status), failure.message.substr(0, failure.message.find('\n')));
  failure.status = Status::error;
  failure.kind = Failure::Kind::changed_file;
}

}  // namespace decodebench::workers
