#include "core/workers/worker.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/system/process_state.hpp"
#include "core/system/signals.hpp"
#include "core/workers/backtrace.hpp"
#include "core/workers/fork_server.hpp"

namespace decodebench::workers {
namespace {

/// Returns how many processes the kernel has killed for want of memory.
std::int64_t oom_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  std::int64_t count = 0;
  while (counters >> name >> count) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

std::string activity_of(const protocol::Request& request) {
  using namespace protocol;
  if (const auto* stage = std::get_if<RunStage>(&request)) {
    return fmt::format("in {}", name_of(stage->stage));
  }
  if (std::holds_alternative<TakeSample>(request) || std::holds_alternative<MakeHardCall>(request))
    return "in run";
  if (std::holds_alternative<Report>(request)) return "in report or close";
  if (std::holds_alternative<CloseVariant>(request)) return "in close";
  if (std::holds_alternative<OpenVariant>(request)) return "while loading or in open";
  if (std::holds_alternative<FindLeftovers>(request)) return "after close";
  if (std::holds_alternative<Resolve>(request)) return "in resolve";
  if (std::holds_alternative<FillInputs>(request)) return "while making inputs";
  if (std::holds_alternative<CompareAnswers>(request) ||
      std::holds_alternative<JudgeHardCall>(request))
    return "in compare";
  return "while loading";
}

}  // namespace

std::vector<std::string> worker_command(const std::string& interpreter) {
  const std::string program = worker_program();
  if (::access(program.c_str(), X_OK) != 0) {
    throw MachineError(
        fmt::format("cannot run {}: {}; move or copy the whole installed folder, "
                    "not bin/decodebench alone",
                    program, errno_message()));
  }
  if (interpreter.empty()) return {program};
  const char* path = std::getenv("PATH");
  const bool bare = interpreter.find('/') == std::string::npos;
  for (const std::string& folder :
       bare ? split(path != nullptr ? path : "", ':') : std::vector<std::string>{""}) {
    const std::filesystem::path found =
        std::filesystem::absolute(std::filesystem::path(folder) / interpreter);
    std::error_code ignored;
    if (std::filesystem::is_regular_file(found, ignored) && ::access(found.c_str(), X_OK) == 0)
      return {found, python_worker()};
  }
  throw Failure(
      Status::skipped,
      fmt::format(
          "there is no Python interpreter '{}'; name one with 'interpreter' or $DECODEBENCH_PYTHON",
          interpreter));
}

Worker::Worker(Seconds timeout, const Texts& env, const SharedBuffers* buffers,
               const std::string& interpreter, const system::FileTrace* trace)
    : timeout_(timeout), buffers_(buffers), oom_kills_at_start_(oom_kills()) {
  system::Launch launch{.argv = worker_command(interpreter), .env = env};
  if (trace != nullptr) launch = trace->traced(launch);

  static_assert(protocol::socket_descriptor == 3 && protocol::buffers_descriptor == 4 &&
                protocol::backtrace_descriptor == 5);
  const std::vector descriptors{-1,
                                output_.child_end(),
                                output_.child_end(),
                                socket_.child_end(),
                                buffers != nullptr ? buffers->descriptor() : -1,
                                backtrace_.get()};
  if (!interpreter.empty() && trace == nullptr && forks_python_workers()) {
    process_ = fork_python_worker(launch.argv, launch.env, descriptors);
  } else {
    process_ = std::make_unique<system::Process>(launch.argv, launch.env, descriptors,
                                                 system::Process::Role::worker);
  }
  socket_.close_child_end();
  output_.close_child_end();
}

void Worker::map_buffers() {
  const BufferLayout& layout = buffers_->layout();
  call(protocol::MapBuffers{layout.inputs(), layout.outputs(), layout.slots()});
}

template <class Step>
auto Worker::while_running(const Step& step) {
  check_interrupt();
  try {
    auto result = step();
    process_->stop();
    return result;
  } catch (Failure& failure) {
    process_->stop();
    output_.drain();
    failure.log = log();
    throw;
  }
}

protocol::Reply Worker::exchange(const protocol::Request& request) {
  return while_running([&] {
    // If the worker has gone, the wait for its reply finds out how.
    protocol::send_all(socket_.own_end(), protocol::encode(request));
    process_->resume();
    return await_reply(activity_of(request));
  });
}

void Worker::post(const protocol::TakeSample& request) {
  protocol::send_all(socket_.own_end(), protocol::encode(request));
  run_since_post_ = {};
}

Worker::Slice Worker::run_for(Seconds length) {
  const std::string activity = activity_of(protocol::TakeSample{});
  return while_running([&] {
    Slice slice{steady_now()};
    process_->resume();
    for (Seconds left = length; left > Seconds{} && !slice.reply;
         left = slice.began + length - steady_now()) {
      wait_and_read(left);
      if (const auto reply = take_reply(activity)) slice.reply = std::get<Timing>(*reply);
    }
    slice.was_waiting = !slice.reply && system::is_waiting(id());
    slice.ended = steady_now();
    run_since_post_ += slice.ended - slice.began;
    if (!slice.reply && run_since_post_ > timeout_) throw timeout_failure(activity);
    return slice;
  });
}

void Worker::wait_and_read(Seconds at_most) {
  // Neither the worker's death nor its progress wakes this wait, so both are polled at each tick.
  // The socket need not close at its death, since a child that it left behind may hold it open.
  const double tick = socket_.is_open() ? std::clamp(timeout_.count() / 10, 0.001, 0.2) : 0.001;
  system::await_data({&socket_, &output_}, std::min(Seconds(tick), at_most));
}

std::optional<protocol::Reply> Worker::take_reply(const std::string& activity) {
  std::optional<protocol::Reply> reply = protocol::take_reply(received_);
  if (!reply) {
    if (const auto ending = process_->exit_status()) throw exit_failure(*ending, activity);
  } else if (auto* failure = std::get_if<Failure>(&*reply)) {
    throw std::move(*failure);
  }
  return reply;
}

protocol::Reply Worker::await_reply(const std::string& activity) {
  // The timeout starts again after each call, and after this process has been suspended.
  const auto calls = [&] {
    return (buffers_ != nullptr ? buffers_->call_count().load() : 0) + times_resumed();
  };
  std::uint64_t calls_seen = calls();
  Seconds deadline = steady_now() + timeout_;
  while (true) {
    wait_and_read(Seconds::max());
    if (std::optional<protocol::Reply> reply = take_reply(activity)) return *reply;
    if (const std::uint64_t now = calls(); now != calls_seen) {
      calls_seen = now;
      deadline = steady_now() + timeout_;
    } else if (steady_now() > deadline) {
      throw timeout_failure(activity);
    }
  }
}

Failure Worker::timeout_failure(const std::string& activity) const {
  return {Status::timeout, fmt::format("killed after {} {}; raise 'timeout' if it needs longer",
                                       format_time(timeout_), activity)};
}

Failure Worker::exit_failure(const system::Process::ExitStatus& ending,
                             const std::string& activity) const {
  if (!ending.by_signal) {
    return {Status::crashed, fmt::format("exited with code {} {}", ending.number, activity)};
  }
  if (ending.number == SIGKILL && oom_kills() > oom_kills_at_start_) {
    return {Status::out_of_memory, "killed by the kernel for want of memory " + activity};
  }
  return {Status::crashed, fmt::format("{} ({}) {}{}", system::signal_name(ending.number),
                                       ::strsignal(ending.number), activity,
                                       readable_backtrace(system::read_memory_file(backtrace_)))};
}

}  // namespace decodebench::workers
