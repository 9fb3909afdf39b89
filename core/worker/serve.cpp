#include "core/worker/serve.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "core/base/affinity.hpp"
#include "core/worker/backtrace.hpp"
#include "core/worker/case_session.hpp"
#include "core/worker/knobs.hpp"
#include "core/worker/leftovers.hpp"
#include "core/worker/library.hpp"
#include "core/worker/variant_session.hpp"

namespace decodebench::worker {
namespace {

using namespace protocol;

/// Dereferences state that an earlier request should have created.
template <class T>
T& required(const std::unique_ptr<T>& part) {
  if (!part) throw Failure(Status::error, "the runner's requests came out of order");
  return *part;
}

class RequestHandler {
 public:
  Reply operator()(const Describe& request) const {
    const Paths before = files_in_use();
    const Library library(request.library);
    try {
      LibraryInfo info = library.describe();
      std::ranges::set_difference(files_in_use(), before,
                                  std::inserter(info.companions, info.companions.end()));
      return info;
    } catch (Failure& failure) {
      failure.kind = Failure::Kind::invalid_descriptors;
      throw;
    }
  }

  Reply operator()(const OpenDevice& request) {
    device_ = std::make_unique<Device>(host_, request.device);
    return host_.take_collected().notes;
  }

  Reply operator()(const MeasureCopies& /*request*/) {
    return Notes{.counters = required(device_).measure_copies()};
  }

  Reply operator()(const Resolve& request) {
    case_ = std::make_unique<CaseSession>(host_, request);
    return case_->problem();
  }

  Reply operator()(const MapBuffers& request) {
    buffers_ = std::make_unique<SharedBuffers>(
        BufferLayout(request.inputs, request.outputs, request.slots),
        Descriptor(buffers_descriptor));
    return Done{};
  }

  Reply operator()(const FillInputs& request) {
    required(case_).fill_inputs(required(buffers_), request);
    return Done{};
  }

  Reply operator()(const CompareAnswers& request) {
    return required(case_).compare(required(buffers_), request);
  }

  Reply operator()(const PrepareHardCall& request) {
    required(case_).prepare_hard_call(required(buffers_), request);
    return Done{};
  }

  Reply operator()(const MakeHardCall& request) {
    required(variant_).make_hard_call(request);
    return Done{};
  }

  Reply operator()(const JudgeHardCall& request) {
    required(case_).judge_hard_call(request);
    return Done{};
  }

  Reply operator()(const ListFiles& /*request*/) const { return Notes{.files = files_in_use()}; }

  Reply operator()(const OpenVariant& request) {
    variant_ =
        std::make_unique<VariantSession>(host_, required(device_), required(buffers_), request);
    return Done{};
  }

  Reply operator()(const RunStage& request) { return required(variant_).run_stage(request.stage); }

  Reply operator()(const TakeSample& request) {
    if (request.copy) {
      // The runner will stop and resume this call in slices. A stopped worker wakes on the core
      // where it last ran, unless the runner is there. So all workers move to the same other core
      // now, and not each to a different one in the middle of its call.
      const ScopedAffinity move(ScopedAffinity::AwayFrom{::getppid()});
    }
    required(buffers_).select_copy(request.copy.value_or(0));
    return required(variant_).sample(request);
  }

  Reply operator()(const Report& request) {
    Usage usage = required(variant_).report(request.with_memory);
    if (request.close) variant_.reset();
    return usage;
  }

  Reply operator()(const CloseVariant& /*request*/) {
    variant_.reset();
    return Done{};
  }

  Reply operator()(const MeasureMemory& /*request*/) {
    // AddressSanitizer holds on to freed memory, which would read as a leak.
    if (::dlsym(RTLD_DEFAULT, "__asan_init") != nullptr) return Notes{};
    ::malloc_trim(0);
    const std::optional<dcb_memory> now = required(device_).memory();
    return now ? Notes{.counters = {{"bytes", static_cast<double>(now->used - now->mapped)}}}
               : Notes{};
  }

  Reply operator()(const FindLeftovers& /*request*/) const {
    return Notes{.remarks = find_leftovers()};
  }

  Reply operator()(const ListTasks& /*request*/) { return required(case_).split_into_tasks(); }

  Reply operator()(const ListAllowed& request) const { return list_allowed(request); }

  void set_activity(std::int32_t activity) {
    if (device_) device_->set_activity(activity);
  }

 private:
  Host host_;
  std::unique_ptr<SharedBuffers> buffers_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<CaseSession> case_;
  std::unique_ptr<VariantSession> variant_;
};

Reply handle(RequestHandler& handler, const Request& request) {
  try {
    return std::visit(handler, request);
  } catch (const Failure& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return Failure(Status::out_of_memory, "an allocation failed");
  } catch (const std::exception& error) {
    return Failure(Status::error, error.what());
  }
}

}  // namespace

int serve() {
  if (::fcntl(socket_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("This program is started by decodebench; run that instead.\n", stderr);
    return 2;
  }
  // If memory runs out, the kernel should end a worker, and not the user's desktop.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  install_crash_handler(backtrace_descriptor);
  // Output is line-buffered, so that a crash loses nothing that the plugin printed.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  RequestHandler handler;
  std::string received;
  std::array<char, 4096> chunk{};
  // Between requests the worker waits on the runner's core. A plugin runs with all the cores.
  std::optional<ScopedAffinity> waiting;
  while (true) {
    while (const std::optional<Request> request = take_request(received)) {
      waiting.emplace(::getppid());  // the runner may have moved
      ::sched_yield();               // lets the runner go to sleep before the clock starts
      waiting.reset();
      handler.set_activity(DCB_ACTIVITY_BUSY);
      const Reply reply = handle(handler, *request);
      handler.set_activity(DCB_ACTIVITY_IDLE);
      waiting.emplace(::getppid());
      if (!send_all(socket_descriptor, encode(reply))) return 0;
    }
    const ssize_t count = ::recv(socket_descriptor, chunk.data(), chunk.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return 0;
    received.append(chunk.data(), static_cast<std::size_t>(count));
  }
}

}  // namespace decodebench::worker
