// Notices when a file that a case depends on changes while the case is measured.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::workers {

/// The hashes of files, by their paths and stamps. Python plugins share thousands of files.
using KnownHashes = std::map<std::pair<std::string, std::string>, std::string>;

/// Fills in the library's hash and stamps, and drops the companions that belong to the system.
void fingerprint(LibraryInfo& library, KnownHashes& known);

class FileWatch {
 public:
  /// The plan and the case must outlive it.
  FileWatch(const campaign::Plan& plan, const campaign::PlannedCase& item);

  /// Throws a Failure if a library or input of the variant differs from the one that was planned.
  /// Each replicate reads them again, and one result must not mix two versions.
  void require_unchanged(const campaign::PlannedVariant& variant) const;
  /// Throws a Failure if a file that the case reads differs from the one that was planned.
  void require_same_inputs() const;
  /// Rewrites a failure to blame a file of the variant's, if one was written to during the case.
  void explain(const campaign::PlannedVariant& variant, Failure& failure) const;

 private:
  [[nodiscard]] std::vector<const LibraryInfo*> builds_of(
      const campaign::PlannedVariant& variant) const;

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  Stamps files_;
  std::map<std::string, Stamps> libraries_;
};

}  // namespace decodebench::workers
