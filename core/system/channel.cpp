#include "core/system/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"

namespace decodebench::system {
namespace {

constexpr int chunk_bytes = 1 << 16;
constexpr std::size_t tail_bytes = 4096;

}  // namespace

Channel Channel::pipe(Reader reader, int chunks) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
  Channel made;
  made.own_end_ = Descriptor(ends[0]);
  made.child_end_ = Descriptor(ends[1]);
  made.reader_ = std::move(reader);
  made.chunks_ = chunks;
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  if (chunks > 1) ::fcntl(ends[0], F_SETPIPE_SZ, chunks * chunk_bytes);
  return made;
}

Channel Channel::socket(Reader reader) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("make a socket");
  Channel made;
  made.own_end_ = Descriptor(ends[0]);
  made.child_end_ = Descriptor(ends[1]);
  made.reader_ = std::move(reader);
  made.is_socket_ = true;
  return made;
}

void Channel::drain() {
  std::array<char, chunk_bytes> chunk;
  for (int i = 0; i < chunks_ && is_open(); ++i) {
    const ssize_t count = is_socket_ ? ::recv(own_end(), chunk.data(), chunk.size(), MSG_DONTWAIT)
                                     : ::read(own_end(), chunk.data(), chunk.size());
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) own_end_ = {};
    if (count <= 0) return;
    reader_({chunk.data(), static_cast<std::size_t>(count)});
  }
}

void await_data(std::initializer_list<Channel*> channels, Seconds timeout) {
  std::vector<pollfd> watched;
  for (const Channel* channel : channels) watched.push_back({channel->own_end(), POLLIN, 0});
  const timespec limit{0, static_cast<long>(1e9 * timeout.count())};
  ::ppoll(watched.data(), watched.size(), &limit, nullptr);
  check_interrupt();
  for (Channel* channel : channels) channel->drain();
}

void OutputTail::append(std::string_view text) {
  tail_ += text.substr(text.size() - std::min(text.size(), tail_bytes));
  tail_.erase(0, tail_.size() - std::min(tail_.size(), tail_bytes));
}

std::string OutputTail::text() const {
  const std::size_t line_end = tail_.find('\n');
  const bool starts_mid_line = tail_.size() == tail_bytes && line_end < tail_bytes - 1;
  return std::string(trim(std::string_view(tail_).substr(starts_mid_line ? line_end + 1 : 0)));
}

}  // namespace decodebench::system
