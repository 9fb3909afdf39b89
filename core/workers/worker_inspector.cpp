#include "core/workers/worker_inspector.hpp"

#include "core/base/error.hpp"
#include "core/workers/description_cache.hpp"
#include "core/workers/file_watch.hpp"

namespace decodebench::workers {
namespace {

// No case's `timeout` is known yet. A driver's start, or weights on a network disk, can be slow.
constexpr Seconds load_timeout = std::chrono::minutes(1);
constexpr Seconds resolve_timeout = std::chrono::minutes(10);

}  // namespace

LibraryInfo WorkerInspector::describe(const std::string& library,
                                      const campaign::Interpreter& interpreter) {
  const std::pair key(library, interpreter.program);
  if (described_.contains(key)) return described_.at(key);
  const Seconds timeout = interpreter.program.empty() ? load_timeout : 5 * load_timeout;
  const Seconds began = steady_now();
  LibraryInfo info = cached_description(library, [&] {
    return Worker(timeout, interpreter.env, nullptr, interpreter.program)
        .call(protocol::Describe{library});
  });
  info.start_up = steady_now() - began;
  fingerprint(info);
  info.interpreter = interpreter.program;
  for (WorkloadInfo& workload : info.workloads) workload.interpreter = interpreter.program;
  for (VariantInfo& variant : info.variants) variant.interpreter = interpreter.program;
  return described_[key] = info;
}

Notes WorkerInspector::open_device(const DeviceChoice& device) {
  return Worker(load_timeout).call(protocol::OpenDevice{device});
}

Problem WorkerInspector::resolve(const protocol::Resolve& request) {
  std::unique_ptr<Worker>& resolver = resolvers_[request.interpreter];
  if (!resolver)
    resolver = std::make_unique<Worker>(resolve_timeout, Texts{}, nullptr, request.interpreter);
  try {
    return resolver->call(request);
  } catch (const Failure& failure) {
    if (failure.status == Status::crashed || failure.status == Status::timeout) resolver.reset();
    throw;
  }
}

}  // namespace decodebench::workers
