// Drives pytest-benchmark. Python starts slowly, so each side keeps one process for many
// benchmarks, through the plugin in python/pytest_plugin.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "core/base/environment.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/suites/frameworks.hpp"

namespace decodebench::suites {
namespace {

using Message = nlohmann::json;

bool is_pytest(const Invocation& invocation) {
  const std::string name = std::filesystem::path(invocation.program.text).filename();
  return name == "pytest" || name == "py.test" ||
         ((name.starts_with("python") || name.starts_with("pypy") ||
           invocation.file.filename().string().starts_with("python")) &&
          std::ranges::adjacent_find(invocation.arguments,
                                     [](const Word& flag, const Word& module) {
                                       return flag.text == "-m" && module.text == "pytest";
                                     }) != invocation.arguments.end());
}

/// Returns how to launch the line with the plugin loaded. The plugin's folder goes last on
/// PYTHONPATH, even if the line sets that variable itself.
system::Launch launch_with_plugin(const campaign::Command& command, std::string line,
                                  Seconds timeout) {
  static const RE2 assignment(R"re(\bPYTHONPATH=(?:[^\s'"\\;&|]|\\.|'[^']*'|"(?:\\.|[^"\\])*")*)re",
                              RE2::Latin1);
  const std::string folder = python_worker().parent_path() / "pytest_plugin";
  RE2::GlobalReplace(&line, assignment, "\\0:" + replaced(shell_quote(folder), "\\", "\\\\"));
  system::Launch launch = suite_launch(command, line + " -p decodebench_suite", timeout);
  Texts env = launch.env;
  env.merge(environment());
  launch.env["PYTHONPATH"] = env["PYTHONPATH"].empty() ? folder : env["PYTHONPATH"] + ":" + folder;
  return launch;
}

Failure failure_in(const Message& message) {
  Failure failure(message.value("skipped", false) ? Status::skipped : Status::error,
                  message.at("error"));
  failure.log = message.value("log", "");
  return failure;
}

/// A pytest process that obeys requests, one line of JSON each. They go through a socket on its
/// standard input, which wrappers such as `conda run` pass on. It is suspended while it has none.
class PytestProcess final : public ResidentProcess {
 public:
  PytestProcess(campaign::Command command, const std::string& line, Seconds timeout)
      : timeout_(timeout) {
    command.stdin_file.clear();
    system::Launch launch = launch_with_plugin(command, line, timeout);
    launch.argv.insert(launch.argv.begin(), {"sh", "-c", R"(cd "$0" && exec "$@")", launch.folder});
    process_ = std::make_unique<system::Process>(
        launch.argv, launch.env,
        std::vector{socket_.child_end(), output_.child_end(), output_.child_end()},
        system::Process::Role::worker);
    socket_.close_child_end();
    output_.close_child_end();
    // Collecting may take far longer than one run.
    collected_ = await_reply(std::max<Seconds>(timeout, std::chrono::minutes(10)));
  }
  PytestProcess(const PytestProcess&) = delete;
  PytestProcess& operator=(const PytestProcess&) = delete;

  /// Lets pytest tear its fixtures down, since they may own files or servers.
  ~PytestProcess() override {
    if (!process_) return;
    protocol::send_all(socket_.own_end(), "null\n");
    process_->resume();
    for (const Seconds end = steady_now() + Seconds(10);
         !process_->exit_status() && steady_now() < end;) {
      output_.drain();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  /// Returns the first message, which has the names of the benchmarks and the errors of collection.
  [[nodiscard]] const Message& collected() const { return collected_; }

  void open(const campaign::Benchmark& benchmark, Seconds length) override {
    is_used_up_ = false;
    exchange({{"open", benchmark.name}, {"seconds", length.count()}});
  }
  Timing sample(Seconds length) override {
    const Message reply = exchange({{"seconds", length.count()}});
    is_used_up_ = reply.value("once", false);
    return {Seconds(reply.at("time").get<double>())};
  }
  [[nodiscard]] bool is_used_up() const override { return is_used_up_; }
  void close() override { exchange({{"close", true}}); }
  [[nodiscard]] bool is_alive() const override { return process_ != nullptr; }

 private:
  Message exchange(const Message& request) {
    protocol::send_all(socket_.own_end(), request.dump() + "\n");
    process_->resume();
    Message reply = await_reply(timeout_);
    if (reply.contains("error")) throw failure_in(reply);
    return reply;
  }

  Message await_reply(Seconds timeout) {
    Seconds began = steady_now();
    for (int resumed = times_resumed(); received_.find('\n') == std::string::npos;) {
      if (const auto ending = process_->exit_status())
        give_up(failure_of_exit_code(ending->number + (ending->by_signal ? 128 : 0)));
      if (std::exchange(resumed, times_resumed()) != times_resumed()) began = steady_now();
      if (steady_now() - began > timeout)
        give_up({Status::timeout, "it was killed at its timeout of " + format_time(timeout)});
      system::await_data({&socket_, &output_}, Seconds(socket_.is_open() ? 0.1 : 0.001));
    }
    process_->stop();
    return Message::parse(std::exchange(received_, {}));
  }

  [[noreturn]] void give_up(Failure failure) {
    process_.reset();
    output_.drain();
    failure.log = log_.text();
    throw std::move(failure);
  }

  Seconds timeout_;
  std::string received_;
  system::OutputTail log_;
  system::Channel socket_ =
      system::Channel::socket([this](std::string_view bytes) { received_ += bytes; });
  system::Channel output_ =
      system::Channel::pipe([this](std::string_view text) { log_.append(text); });
  std::unique_ptr<system::Process> process_;
  Message collected_;
  bool is_used_up_ = false;
};

Listing list_pytest(const Suite& suite) {
  const std::string line = suite.invocation.line();
  const PytestProcess process(suite.command, line, suite.timeout);
  Listing listing{.imported_from = process.collected().at("imported_from")};
  for (const std::string name : process.collected().at("benchmarks"))
    listing.benchmarks.push_back({.name = name, .line = line});
  for (const auto& [name, error] : process.collected().at("broken").items())
    listing.broken.push_back({name, failure_in(error), error.at("mentions_benchmark")});
  return listing;
}

std::string pytest_rehearsal(const Suite& suite) {
  return suite.invocation.line({"--benchmark-only", "--benchmark-enable", "--benchmark-max-time=0",
                                "--benchmark-min-rounds=1", "--continue-on-collection-errors"});
}

system::Launch launch_pytest(const TimedRun& run) {
  system::Launch launch = launch_with_plugin(run.command, run.benchmark.line, run.timeout);
  launch.env["DECODEBENCH_BENCHMARK"] =
      Message{{"open", run.benchmark.name}, {"seconds", run.length.count()}}.dump();
  return launch;
}

std::unique_ptr<ResidentProcess> start_pytest(const TimedRun& run) {
  return std::make_unique<PytestProcess>(run.command, run.benchmark.line, run.timeout);
}

}  // namespace

const Framework pytest_benchmark{"pytest-benchmark",
                                 R"(- benchmark[^\n]*: \d+ tests? -)",
                                 R"(runner \(pytest_benchmark)",
                                 is_pytest,
                                 list_pytest,
                                 pytest_rehearsal,
                                 launch_pytest,
                                 nullptr,
                                 start_pytest};

}  // namespace decodebench::suites
