// The runner's handle on one worker process.
#pragma once

#include <memory>

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"
#include "core/system/file_trace.hpp"
#include "core/system/process.hpp"

namespace decodebench::workers {

/// Returns the argv that starts a worker: the worker program or, given an interpreter, the worker
/// script. Throws a Failure with the status `skipped` if there is no such interpreter.
std::vector<std::string> worker_command(const std::string& interpreter);

/// The process is suspended between requests, so that an idle worker cannot slow another's sample.
class Worker {
 public:
  /// `timeout` applies to each call or stage. `buffers`, if given, must outlive the worker.
  /// `trace`, if given, records the files that the worker uses.
  explicit Worker(Seconds timeout, const Texts& env = {}, const SharedBuffers* buffers = nullptr,
                  const std::string& interpreter = "", const system::FileTrace* trace = nullptr);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Sends a request and returns its reply. Throws a Failure, with the end of the worker's output,
  /// if the worker fails, dies or hangs.
  template <class Request>
  typename Request::Reply call(const Request& request) {
    return std::get<typename Request::Reply>(exchange(request));
  }

  /// One period in which the worker ran. Its times are on the steady clock.
  struct Slice {
    Seconds began{};
    Seconds ended{};
    bool was_waiting = false;          ///< whether system::is_waiting held at its end
    std::optional<Timing> reply = {};  ///< set if the call ended in this slice
  };
  /// Sends a request without resuming the worker. `run_for` then runs it one slice at a time.
  void post(const protocol::TakeSample& request);
  /// Resumes the worker for at most this long. The timeout counts only the time in which it runs.
  Slice run_for(Seconds length);

  [[nodiscard]] pid_t id() const { return process_->id(); }
  void adopt_escaped_children() { process_->adopt_escaped_descendants(); }
  void set_timeout(Seconds timeout) { timeout_ = timeout; }
  /// Has the worker map the buffers that were given to the constructor.
  void map_buffers();
  /// Returns the last lines that the worker printed.
  [[nodiscard]] std::string log() const { return log_.text(); }

 private:
  protocol::Reply exchange(const protocol::Request& request);
  /// `activity` is a phrase for messages, such as "in run".
  protocol::Reply await_reply(const std::string& activity);
  /// Runs `step`, and then suspends the process, even if `step` throws a Failure.
  template <class Step>
  auto while_running(const Step& step);
  void wait_and_read(Seconds at_most);
  /// Returns the reply if it has all arrived. Throws a Failure if the worker has failed or died.
  std::optional<protocol::Reply> take_reply(const std::string& activity);
  [[nodiscard]] Failure timeout_failure(const std::string& activity) const;
  [[nodiscard]] Failure exit_failure(const system::Process::ExitStatus& ending,
                                     const std::string& activity) const;

  Seconds timeout_;
  const SharedBuffers* buffers_;
  std::string received_;
  system::OutputTail log_;
  system::Channel socket_ =
      system::Channel::socket([this](std::string_view bytes) { received_ += bytes; });
  system::Channel output_ =
      system::Channel::pipe([this](std::string_view text) { log_.append(text); });
  Descriptor backtrace_ = system::memory_file();
  std::unique_ptr<system::Process> process_;
  std::int64_t oom_kills_at_start_;
  Seconds run_since_post_{};
};

}  // namespace decodebench::workers
