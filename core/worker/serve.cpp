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

template <class T>
T& needed(const std::unique_ptr<T>& part) {
  if (!part) throw Failure(Status::error, "the runner's requests came out of order");
  return *part;
}

class Worker {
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
      failure.subject = "descriptors";
      throw;
    }
  }

  Reply operator()(const OpenDevice& request) {
    device_ = std::make_unique<Device>(host_, request.device);
    return host_.take().notes;
  }

  Reply operator()(const MeasureCopies& /*request*/) {
    return Notes{.counters = needed(device_).measure_copies()};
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
    needed(case_).fill(needed(buffers_), request);
    return Done{};
  }

  Reply operator()(const CompareAnswers& request) {
    return needed(case_).compare(needed(buffers_), request);
  }

  Reply operator()(const ListFiles& /*request*/) const { return Notes{.files = files_in_use()}; }

  Reply operator()(const OpenVariant& request) {
    variant_ = std::make_unique<VariantSession>(host_, needed(device_), needed(buffers_), request);
    return Done{};
  }

  Reply operator()(const RunStage& request) { return needed(variant_).run_stage(request.stage); }

  Reply operator()(const TakeSample& request) {
    if (request.copy) {
      // A stopped worker wakes where it last ran, unless the runner is there. So all of them move
      // to one other core now, and not each to its own in the middle of the call.
      const Confinement move(Confinement::Beside{::getppid()});
    }
    needed(buffers_).show(request.copy.value_or(0));
    return needed(variant_).sample(request);
  }

  Reply operator()(const Report& request) {
    Usage usage = needed(variant_).report(request.with_memory);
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
    const std::optional<dcb_memory> now = needed(device_).memory();
    return now ? Notes{.counters = {{"bytes", static_cast<double>(now->used - now->mapped)}}}
               : Notes{};
  }

  Reply operator()(const FindLeftovers& /*request*/) const {
    return Notes{.remarks = find_leftovers()};
  }

  Reply operator()(const Split& /*request*/) { return needed(case_).split(); }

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

Reply answer(Worker& worker, const Request& request) {
  try {
    return std::visit(worker, request);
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
  // Line by line, so that a crash loses none of what the plugin printed.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  Worker worker;
  std::string received;
  std::array<char, 4096> chunk{};
  // Between requests the worker waits on the runner's core. Plugins run with all of their own.
  std::optional<Confinement> waiting;
  while (true) {
    while (const std::optional<Request> request = take_request(received)) {
      waiting.emplace(::getppid());  // the runner may have moved
      ::sched_yield();               // so that it is asleep before the clock starts
      waiting.reset();
      worker.set_activity(DCB_ACTIVITY_BUSY);
      const Reply reply = answer(worker, *request);
      worker.set_activity(DCB_ACTIVITY_IDLE);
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
