#include "core/workers/worker_inspector.hpp"

#include "core/base/error.hpp"

namespace decodebench::workers {
namespace {

// No case's `timeout` is known yet. A driver's start, or weights on a network disk, can be slow.
constexpr Seconds load_timeout = std::chrono::minutes(1);
constexpr Seconds resolve_timeout = std::chrono::minutes(10);

std::unique_ptr<Worker> worker_for(const campaign::Interpreter& interpreter) {
  return std::make_unique<Worker>(interpreter.program.empty() ? load_timeout : 5 * load_timeout,
                                  interpreter.env, nullptr, interpreter.program);
}

bool has_ended_worker(const Failure& failure) {
  return failure.status == Status::crashed || failure.status == Status::timeout ||
         failure.status == Status::out_of_memory;
}

}  // namespace

LibraryInfo WorkerInspector::ask_shared_worker(const std::string& library,
                                               const campaign::Interpreter& interpreter) try {
  if (!shared_worker_) shared_worker_ = worker_for(interpreter);
  LibraryInfo info = shared_worker_->call(protocol::Describe{library});
  shared_companions_.merge(info.companions);
  info.companions = shared_companions_;
  return info;
} catch (const Failure& failure) {
  if (has_ended_worker(failure)) shared_worker_.reset();
  throw;
}

LibraryInfo WorkerInspector::describe(const std::string& library,
                                      const campaign::Interpreter& interpreter) {
  const std::pair key(library, interpreter.program);
  if (described_.contains(key)) return described_.at(key);
  LibraryInfo info = cache_.describe(library, interpreter, [&] {
    if (purpose_ == Purpose::listing && is_python_file(library) && is_shipped(library))
      return ask_shared_worker(library, interpreter);
    return worker_for(interpreter)->call(protocol::Describe{library});
  });
  if (purpose_ == Purpose::planning) fingerprint(info, hashes_);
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
    if (has_ended_worker(failure)) resolver.reset();
    throw;
  }
}

}  // namespace decodebench::workers
