#include "core/protocol/buffers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include "core/base/error.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench {

BufferLayout::BufferLayout(std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs,
                           std::size_t slots)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)), slots_(slots), offsets_{0} {
  for (const auto* side : {&inputs_, &outputs_}) {
    for (const TensorSpec& tensor : *side) {
      const std::size_t padded = (tensor.bytes() + alignment - 1) / alignment * alignment;
      offsets_.push_back(offsets_.back() + padded + smallest_guard);
    }
  }
}

SharedBuffers::SharedBuffers(BufferLayout layout)
    : layout_(std::move(layout)), memory_(::memfd_create("decodebench", MFD_CLOEXEC)) {
  grow_file();
  map();
}

SharedBuffers::SharedBuffers(BufferLayout layout, Descriptor memory)
    : layout_(std::move(layout)), memory_(std::move(memory)) {
  map();
}

SharedBuffers::SharedBuffers(const SharedBuffers& first, std::size_t copy)
    : layout_(first.layout_),
      memory_(::fcntl(first.descriptor(), F_DUPFD_CLOEXEC, 0)),
      copy_(copy) {
  grow_file();
  map();
}

SharedBuffers::~SharedBuffers() { ::munmap(data_, layout_.bytes()); }

bool SharedBuffers::fits_in_memory(const BufferLayout& layout, std::size_t copies) {
  // The kernel overcommits shared memory, and touching too much of it gets the runner killed.
  const auto installed = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::getpagesize());
  return layout.bytes() <= installed / 4 / copies;
}

off_t SharedBuffers::offset_of(std::size_t copy) const {
  const auto page = static_cast<std::size_t>(::getpagesize());
  return static_cast<off_t>(copy * ((layout_.bytes() + page - 1) / page * page));
}

void SharedBuffers::grow_file() const {
  if (!fits_in_memory(layout_, copy_ + 1)) {
    throw Failure(Status::out_of_memory,
                  fmt::format("the inputs and outputs alone take {}, over a quarter of the memory",
                              format_bytes(static_cast<std::int64_t>(layout_.bytes()))));
  }
  if (!memory_ || ::ftruncate(memory_.get(), offset_of(copy_ + 1)) != 0)
    throw_system_error("make shared memory");
}

void SharedBuffers::select_copy(std::size_t copy) {
  if (std::exchange(copy_, copy) == copy) return;
  map();
  prefault();
}

void SharedBuffers::prefault() const {
#ifdef MADV_POPULATE_WRITE
  // Since Linux 5.14, one call can fault in every page.
  if (::madvise(data_, layout_.bytes(), MADV_POPULATE_WRITE) == 0) return;
#endif
  volatile std::byte* bytes = data_;
  const auto page = static_cast<std::size_t>(::getpagesize());
  for (std::size_t offset = 0; offset < layout_.bytes(); offset += page) {
    const std::byte value = bytes[offset];
    bytes[offset] = value;
  }
}

void SharedBuffers::map() {
  void* data =
      ::mmap(data_, layout_.bytes(), PROT_READ | PROT_WRITE,
             MAP_SHARED | (data_ != nullptr ? MAP_FIXED : 0), memory_.get(), offset_of(copy_));
  if (data == MAP_FAILED) throw_system_error("map shared memory");
  data_ = static_cast<std::byte*>(data);
}

}  // namespace decodebench
