// The runner's handle on one worker process.
#pragma once

#include <memory>

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"
#include "core/runner/process.hpp"

namespace decodebench::runner {

/// The words that start a worker: our own program, or with an interpreter, our script. Throws a
/// Failure, as a skip, if there is no such interpreter.
std::vector<std::string> worker_command(const std::string& interpreter);

/// Between calls the process is stopped, so that no thread of an idle worker takes time from
/// another's sample.
class Worker {
 public:
  /// `timeout` is for one call or stage. `buffers`, if any, must outlive the worker.
  explicit Worker(Seconds timeout, const Texts& env = {}, const SharedBuffers* buffers = nullptr,
                  const std::string& interpreter = "");

  /// Throws a Failure, with the end of the worker's output, if it fails, dies or hangs.
  template <class Request>
  typename Request::Reply call(const Request& request) {
    return std::get<typename Request::Reply>(exchange(request));
  }

  void set_timeout(Seconds timeout) { timeout_ = timeout; }
  /// Sends MapBuffers for the buffers given at the start.
  void map_buffers();
  /// The last lines that the worker printed.
  [[nodiscard]] std::string log() const;

 private:
  protocol::Reply exchange(const protocol::Request& request);
  protocol::Reply await_reply(const std::string& activity);
  void wait_and_read();
  [[nodiscard]] Failure explain(const Process::Ending& ending, const std::string& activity) const;

  Seconds timeout_;
  const SharedBuffers* buffers_;
  Descriptor socket_;
  Descriptor output_;
  Descriptor backtrace_ = memory_file();
  std::unique_ptr<Process> process_;
  std::string received_;
  std::string tail_;
  std::int64_t oom_kills_at_start_;
};

}  // namespace decodebench::runner
