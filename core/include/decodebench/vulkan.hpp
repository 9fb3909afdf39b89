// A header-only C++20 layer over vulkan.h, which has the contracts. Failures throw plugin::Error.
#pragma once

#include <decodebench/vulkan.h>

#include <decodebench/plugin.hpp>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace decodebench::vulkan {

/// These handles free their resource when the last copy goes. Memory's `get()` is a device address.
using Memory = std::shared_ptr<void>;
using Shader = std::shared_ptr<void>;

/// Estimates the work of one dispatch. See dcb_vulkan_dispatch.
struct Work {
  double flop = 0;
  double matrix_flop = 0;
  double bytes = 0;
};

/// A handle to the job's stream. Copies refer to the same stream.
class Stream {
 public:
  explicit Stream(const plugin::Job& job)
      : table_(job.host.extension<dcb_vulkan>(DCB_VULKAN)), raw_(job.stream) {
    if (table_ == nullptr || job.outputs[0].raw().device_type != DCB_DEVICE_VULKAN)
      throw plugin::Unsupported("it runs only on the vulkan device");
  }

  [[nodiscard]] const dcb_vulkan_gpu& gpu() const { return *table_->gpu(raw_); }

  [[nodiscard]] Memory allocate(std::size_t bytes, bool on_host = false) const {
    void* data = nullptr;
    check(table_->allocate(raw_, bytes, on_host ? 1 : 0, &data));
    return owned(data, table_->release);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    check(table_->copy(raw_, DCB_COPY_TO_DEVICE, to, from, bytes));
  }
  /// Allocates device memory, and copies the values into it. Returns null for an empty vector.
  template <class T>
  [[nodiscard]] Memory upload(const std::vector<T>& values) const {
    if (values.empty()) return nullptr;
    Memory memory = allocate(values.size() * sizeof(T));
    upload(memory.get(), values.data(), values.size() * sizeof(T));
    return memory;
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    check(table_->copy(raw_, DCB_COPY_TO_HOST, to, from, bytes));
  }
  void clear(void* data, std::size_t bytes) const { check(table_->clear(raw_, data, bytes)); }

  [[nodiscard]] Shader shader(std::span<const std::uint32_t> code,
                              const std::vector<std::uint32_t>& constants = {},
                              std::uint32_t subgroup = 0) const {
    const dcb_vulkan_shader source{code.data(), code.size_bytes(), constants.data(),
                                   static_cast<std::uint32_t>(constants.size()), subgroup};
    void* shader = nullptr;
    check(table_->make_shader(raw_, &source, &shader));
    return owned(shader, table_->drop_shader);
  }

  /// `arguments` is a struct laid out as the shader's push constants are.
  template <class Arguments>
  void dispatch(const Shader& shader, std::uint64_t groups, const Arguments& arguments,
                Work work = {}) const {
    static_assert(sizeof arguments <= DCB_VULKAN_ARGUMENT_BYTES);
    const auto* const bytes = static_cast<const void*>(&arguments);
    const dcb_vulkan_dispatch raw{shader.get(), groups,           bytes,     sizeof arguments,
                                  work.flop,    work.matrix_flop, work.bytes};
    check(table_->dispatch(raw_, &raw));
  }
  void wait() const { check(table_->wait(raw_)); }

  /// Records what `work` queues, without running it. Each call of the result queues that work.
  [[nodiscard]] std::function<void()> record(const std::function<void()>& work) const {
    check(table_->begin_recording(raw_));
    void* recording = nullptr;
    try {
      work();
    } catch (...) {
      if (table_->end_recording(raw_, &recording) == DCB_OK)
        table_->drop_recording(raw_, recording);
      throw;
    }
    check(table_->end_recording(raw_, &recording));
    return [stream = *this, held = owned(recording, table_->drop_recording)] {
      stream.check(stream.table_->replay(stream.raw_, held.get()));
    };
  }

  struct Place {
    std::uint64_t buffer = 0;  ///< a VkBuffer
    std::uint64_t offset = 0;
  };
  [[nodiscard]] Place locate(const void* data) const {
    Place place;
    check(table_->locate(raw_, data, &place.buffer, &place.offset));
    return place;
  }
  /// Returns the VkCommandBuffer to record in, which is valid until the next call to the stream.
  [[nodiscard]] void* commands() const {
    void* buffer = nullptr;
    check(table_->commands(raw_, &buffer));
    return buffer;
  }
  void submit() const { check(table_->submit(raw_)); }

 private:
  void check(dcb_status status) const {
    if (status != DCB_OK) throw plugin::Error(status, table_->message(raw_));
  }
  [[nodiscard]] std::shared_ptr<void> owned(void* item, void (*drop)(void*, void*)) const {
    return {item, [drop, raw = raw_](void* held) { drop(raw, held); }};
  }

  const dcb_vulkan* table_;
  void* raw_;
};

}  // namespace decodebench::vulkan
