#include "core/workers/fork_server.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "core/base/error.hpp"
#include "core/protocol/messages.hpp"
#include "core/system/channel.hpp"
#include "core/system/reaper.hpp"

namespace decodebench::workers {
namespace {

constexpr const char* preload_variable = "DECODEBENCH_PRELOAD";

/// Sends a text, and duplicates of the descriptors, over a Unix socket.
void send_with_descriptors(int socket, std::string text, const std::vector<int>& descriptors) {
  const std::size_t bytes = descriptors.size() * sizeof(int);
  std::vector<char> control(CMSG_SPACE(bytes));
  iovec content{text.data(), text.size()};
  const msghdr message{.msg_iov = &content,
                       .msg_iovlen = 1,
                       .msg_control = control.data(),
                       .msg_controllen = control.size()};
  cmsghdr* header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(bytes);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), descriptors.data(), bytes);
  ::sendmsg(socket, &message, MSG_NOSIGNAL);  // if the server has gone, the wait for it says so
}

/// The runner's end of python/decodebench/_fork_server.py, which describes the messages.
class ForkServer {
 public:
  ForkServer(std::vector<std::string> argv, const Texts& env) {
    argv.emplace_back("--fork-server");
    const int output = output_.child_end();
    process_.emplace(argv, env, std::vector{-1, output, output, socket_.child_end(), -1, -1},
                     system::Process::Role::worker);
    socket_.close_child_end();
    output_.close_child_end();
    read_line();
    ready_at_ = steady_now();
  }

  /// Whether it is time for a new server. Its workers share its addresses and its hash seed, which
  /// can be lucky for one variant, so it is replaced as often as that costs little.
  [[nodiscard]] bool is_old() const {
    constexpr double life_per_start = 10;
    return steady_now() - ready_at_ > life_per_start * (ready_at_ - began_) ||
           process_->exit_status();
  }

  pid_t fork(const std::string& mark, const std::vector<int>& descriptors) {
    std::string request = mark;
    std::vector<int> sent;
    for (std::size_t number = 0; number < descriptors.size(); ++number) {
      if (descriptors[number] < 0) continue;
      request += fmt::format(" {}", number);
      sent.push_back(descriptors[number]);
    }
    send_with_descriptors(socket_.own_end(), request, sent);
    return std::stoi(read_line());
  }

 private:
  std::string read_line() {
    const Seconds deadline = steady_now() + std::chrono::minutes(5);
    while (!received_.ends_with('\n')) {
      if (process_->exit_status() || steady_now() > deadline) {
        output_.drain();
        Failure failure(Status::error, "Python ended or hung while it imported NumPy or PyTorch");
        failure.log = log_.text();
        throw std::move(failure);
      }
      system::await_data({&socket_, &output_}, std::chrono::milliseconds(100));
    }
    return std::exchange(received_, "");
  }

  Seconds began_ = steady_now();
  Seconds ready_at_{};
  std::string received_;
  system::OutputTail log_;
  system::Channel socket_ =
      system::Channel::socket([this](std::string_view bytes) { received_ += bytes; });
  system::Channel output_ =
      system::Channel::pipe([this](std::string_view text) { log_.append(text); });
  std::optional<system::Process> process_;
};

}  // namespace

void preload_in_python_workers(const std::filesystem::path& file) {
  ::setenv(preload_variable, file.c_str(), 1);
}

bool forks_python_workers() { return std::getenv(preload_variable) != nullptr; }

std::unique_ptr<system::Process> fork_python_worker(const std::vector<std::string>& argv,
                                                    const Texts& env,
                                                    const std::vector<int>& descriptors) {
  system::descendants_mark();  // starts the reaper, so that it outlasts the servers
  static std::map<std::pair<std::vector<std::string>, Texts>, std::unique_ptr<ForkServer>> servers;
  // The server is put back only after a success, since a late reply would answer the next request.
  std::unique_ptr<ForkServer> server = std::move(servers[{argv, env}]);
  if (!server || server->is_old()) server = std::make_unique<ForkServer>(argv, env);
  auto worker = std::make_unique<system::Process>(
      [&](const std::string& mark) { return server->fork(mark, descriptors); });
  servers[{argv, env}] = std::move(server);
  return worker;
}

}  // namespace decodebench::workers
