// Asks plugins what the planner needs to know, through workers, so that the runner never loads one.
#pragma once

#include <memory>

#include "core/campaign/inspector.hpp"
#include "core/workers/description_cache.hpp"
#include "core/workers/file_watch.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

class WorkerInspector final : public campaign::Inspector {
 public:
  /// For `listing`, the shipped Python files share one worker, so that PyTorch is imported only
  /// once. What each of them loads is then unknown, so no library gets a hash.
  enum class Purpose : std::uint8_t { planning, listing };
  explicit WorkerInspector(Purpose purpose = Purpose::planning)
      : purpose_(purpose), cache_(purpose == Purpose::listing ? "listing" : "planning") {}

  LibraryInfo describe(const std::string& library,
                       const campaign::Interpreter& interpreter) override;
  Notes open_device(const DeviceChoice& device) override;
  Problem resolve(const protocol::Resolve& request) override;

 private:
  LibraryInfo ask_shared_worker(const std::string& library,
                                const campaign::Interpreter& interpreter);

  Purpose purpose_;
  DescriptionCache cache_;
  KnownHashes hashes_;
  std::unique_ptr<Worker> shared_worker_;
  Paths shared_companions_;  ///< all that the shared worker has loaded
  /// The workers that resolve cases, by interpreter. One serves all the cases, so that a workload
  /// can remember what it has read.
  std::map<std::string, std::unique_ptr<Worker>> resolvers_;
  std::map<std::pair<std::string, std::string>, LibraryInfo> described_;
};

}  // namespace decodebench::workers
