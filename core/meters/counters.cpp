#include "core/meters/counters.hpp"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

namespace decodebench::meters {
namespace {

Descriptor open_event(const Event& event, pid_t thread) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.inherit = attributes.exclude_kernel = attributes.exclude_hv = 1;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return Descriptor(static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
}

std::string why_not_counted(int error) {
  if (error == EACCES || error == EPERM)
    return "perf_event is forbidden; set kernel.perf_event_paranoid to 2, or allow it in the "
           "container";
  if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
    return "the processor offers no such counter, as is usual in a virtual machine";
  return std::string("perf_event: ") + std::strerror(error);
}

}  // namespace

std::span<const Event> processor_events() {
  static constexpr std::array<Event, 4> events{
      {{"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
       {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
       {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
       {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}}};
  return events;
}

Counters::Counters(std::span<const Event> events) {
  std::vector<pid_t> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task"))
    threads.push_back(std::stoi(task.path().filename()));
  for (const Event& event : events) {
    OpenEvent open{event.name, {}, {}};
    for (const pid_t thread : threads) {
      if (Descriptor descriptor = open_event(event, thread)) {
        open.threads.push_back(std::move(descriptor));
      } else if (errno != ESRCH) {
        unavailable_[event.name] = why_not_counted(errno);
        break;
      }
    }
    if (!unavailable_.contains(event.name)) events_.push_back(std::move(open));
  }
}

Counters::Reading Counters::OpenEvent::read() const {
  Reading sum;
  for (const Descriptor& thread : threads) {
    std::array<std::uint64_t, 3> fields{};
    if (::read(thread.get(), fields.data(), sizeof fields) != sizeof fields) continue;
    sum.count += static_cast<double>(fields[0]);
    sum.enabled += static_cast<double>(fields[1]);
    sum.running += static_cast<double>(fields[2]);
  }
  return sum;
}

Counters::Usage Counters::usage() {
  Usage sum;
  for (const auto who : {RUSAGE_CHILDREN, RUSAGE_SELF}) {
    rusage used{};
    ::getrusage(who, &used);
    for (const timeval& time : {used.ru_utime, used.ru_stime})
      sum.cpu_s += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    sum.faults += static_cast<double>(used.ru_minflt + used.ru_majflt);
    sum.switches += static_cast<double>(used.ru_nvcsw + used.ru_nivcsw);
  }
  return sum;
}

void Counters::start() {
  for (OpenEvent& event : events_) event.at_start = event.read();
  usage_at_start_ = usage();
}

Numbers Counters::stop() const {
  const Usage used = usage();
  Numbers counted;
  for (const OpenEvent& event : events_) {
    const Reading now = event.read();
    if (const double running = now.running - event.at_start.running; running > 0) {
      counted[event.name] =
          (now.count - event.at_start.count) * (now.enabled - event.at_start.enabled) / running;
    }
  }
  counted.insert({{"cpu_s", used.cpu_s - usage_at_start_.cpu_s},
                  {"page_faults", used.faults - usage_at_start_.faults},
                  {"context_switches", used.switches - usage_at_start_.switches}});
  return counted;
}

}  // namespace decodebench::meters
