// Asks plugins what the planner needs to know, through workers, so that the runner never loads one.
#pragma once

#include <memory>

#include "core/campaign/inspector.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

class WorkerInspector final : public campaign::Inspector {
 public:
  LibraryInfo describe(const std::string& library,
                       const campaign::Interpreter& interpreter) override;
  Notes open_device(const DeviceChoice& device) override;
  Problem resolve(const protocol::Resolve& request) override;

 private:
  /// The workers that resolve cases, by interpreter. One serves all the cases, so that a workload
  /// can remember what it has read.
  std::map<std::string, std::unique_ptr<Worker>> resolvers_;
  std::map<std::pair<std::string, std::string>, LibraryInfo> described_;
};

}  // namespace decodebench::workers
