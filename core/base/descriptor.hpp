// Owns a file descriptor, and closes it on destruction.
#pragma once

#include <unistd.h>

#include <utility>

namespace decodebench {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Closes every descriptor from `first` up, as closefrom does in glibc 2.34. It allocates nothing,
/// so a child may call it between vfork and exec.
void close_descriptors_from(int first);

}  // namespace decodebench
