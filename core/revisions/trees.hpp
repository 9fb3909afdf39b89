// Commits, checked out and built in folders of our own.
#pragma once

#include <functional>

#include "core/base/descriptor.hpp"
#include "core/campaign/plan.hpp"
#include "core/revisions/repository.hpp"

namespace decodebench::revisions {

struct Build {
  std::string command;  ///< for a shell; it may be empty
  Seconds timeout = Seconds::max();
};

/// Each tree is a repository of its own that borrows the user's objects, so the user's learns
/// nothing of it. All are removed with this; or by a later one, if the program is killed.
class Trees {
 public:
  /// `step` is told of each build.
  Trees(std::filesystem::path root, Build build, std::function<void(const std::string&)> step);
  Trees(const Trees&) = delete;
  Trees& operator=(const Trees&) = delete;
  ~Trees();

  /// Throws a Failure if it does not build.
  campaign::Relocation built(const Revision& revision);
  /// Frees the disk of all but these.
  void keep_only(const std::set<std::string>& hashes);

 private:
  std::filesystem::path root_;
  Build build_;
  std::function<void(const std::string&)> step_;
  std::filesystem::path folder_;
  Descriptor lock_;
  std::map<std::string, std::filesystem::path> built_;
};

}  // namespace decodebench::revisions
