// The runner's handle on one worker process.
#pragma once

#include <memory>

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"
#include "core/system/file_trace.hpp"
#include "core/system/process.hpp"

namespace decodebench::workers {

/// The words that start a worker: our own program, or with an interpreter, our script. Throws a
/// Failure, as a skip, if there is no such interpreter.
std::vector<std::string> worker_command(const std::string& interpreter);

/// Between calls the process is stopped, so that no thread of an idle worker takes time from
/// another's sample.
class Worker {
 public:
  /// `timeout` is for one call or stage. `buffers`, if any, must outlive the worker. `trace`, if
  /// any, records the files that it uses.
  explicit Worker(Seconds timeout, const Texts& env = {}, const SharedBuffers* buffers = nullptr,
                  const std::string& interpreter = "", const system::FileTrace* trace = nullptr);

  /// Throws a Failure, with the end of the worker's output, if it fails, dies or hangs.
  template <class Request>
  typename Request::Reply call(const Request& request) {
    return std::get<typename Request::Reply>(exchange(request));
  }

  /// A request in pieces: `post` sends it to the stopped worker, and each `run_for` lets that run
  /// for a while. The timeout counts only the time in which it runs.
  struct Slice {
    Seconds began{};  ///< this and the next: on the steady clock
    Seconds ended{};
    bool was_waiting = false;  ///< at its end, as `is_waiting` has it
    std::optional<Timing> reply = {};
  };
  void post(const protocol::TakeSample& request);
  Slice run_for(Seconds length);

  [[nodiscard]] pid_t id() const { return process_->id(); }
  void adopt_escaped_children() { process_->adopt_escaped_descendants(); }
  void set_timeout(Seconds timeout) { timeout_ = timeout; }
  /// Sends MapBuffers for the buffers given at the start.
  void map_buffers();
  /// The last lines that the worker printed.
  [[nodiscard]] std::string log() const;

 private:
  protocol::Reply exchange(const protocol::Request& request);
  protocol::Reply await_reply(const std::string& activity);
  /// Runs `step`, and stops the process whatever comes of it.
  template <class Step>
  auto while_running(const Step& step);
  void wait_and_read(Seconds at_most);
  /// Throws the reply if it is a Failure.
  std::optional<protocol::Reply> take_reply(const std::string& activity);
  [[nodiscard]] Failure timeout_failure(const std::string& activity) const;
  [[nodiscard]] Failure explain(const system::Process::ExitStatus& ending,
                                const std::string& activity) const;

  Seconds timeout_;
  const SharedBuffers* buffers_;
  Descriptor socket_;
  Descriptor output_;
  Descriptor backtrace_ = system::memory_file();
  std::unique_ptr<system::Process> process_;
  std::string received_;
  std::string tail_;
  std::int64_t oom_kills_at_start_;
  Seconds run_since_post_{};
};

}  // namespace decodebench::workers
