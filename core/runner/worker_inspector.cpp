#include "core/runner/worker_inspector.hpp"

#include "core/base/error.hpp"
#include "core/base/hash.hpp"

namespace decodebench::runner {
namespace {

// No case's `timeout` is known yet. A driver's start, or weights on a network disk, can be slow.
constexpr Seconds load_timeout = std::chrono::minutes(1);
constexpr Seconds resolve_timeout = std::chrono::minutes(10);

}  // namespace

LibraryInfo WorkerInspector::describe(const std::string& library) {
  LibraryInfo info = Worker(load_timeout).call(protocol::Describe{library});
  info.hash = hash_file(library);
  return info;
}

Notes WorkerInspector::open_device(const DeviceChoice& device) {
  return Worker(load_timeout).call(protocol::OpenDevice{device});
}

Problem WorkerInspector::resolve(const protocol::Resolve& request) {
  if (!resolver_) resolver_ = std::make_unique<Worker>(resolve_timeout);
  return resolver_->call(request);
}

}  // namespace decodebench::runner
