// Notices when a file that a case depends on changes while the case is measured.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::workers {

/// Drops the companions that belong to the system, and fills in the hash and the stamps.
void fingerprint(LibraryInfo& library);

class FileWatch {
 public:
  /// Both must outlive it.
  FileWatch(const campaign::Plan& plan, const campaign::PlannedCase& item);

  /// Throws a Failure if the contents of one of its files are not those that were planned. Each
  /// replicate reads them anew, and one result must not mix two.
  void require_unchanged(const campaign::PlannedVariant& variant) const;
  /// The same, for the files that the case reads.
  void require_same_inputs() const;
  /// If one of its files has been written to since the case began, the failure becomes that file's.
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
