// Answers planning's questions through workers.
#pragma once

#include <memory>

#include "core/campaign/inspector.hpp"
#include "core/runner/worker.hpp"

namespace decodebench::runner {

class WorkerInspector final : public campaign::Inspector {
 public:
  LibraryInfo describe(const std::string& library) override;
  Notes open_device(const DeviceChoice& device) override;
  Problem resolve(const protocol::Resolve& request) override;

 private:
  /// One for all cases, so that a workload can remember what it has read.
  std::unique_ptr<Worker> resolver_;
};

}  // namespace decodebench::runner
