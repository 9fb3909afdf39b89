#include "core/worker/device.hpp"

#include <sched.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "core/worker/library.hpp"

namespace decodebench::worker {

Device::Device(Host& host, const DeviceChoice& choice)
    : host_(host), raw_(Library(choice.library).device(choice.name)), index_(choice.index) {
  host_.call(raw_.open, raw_.self, index_, &handle_, &stream_);
}

Device::~Device() {
  if (mirror_ != nullptr) raw_.release(handle_, mirror_);
  raw_.close(handle_);
}

std::byte* Device::mirror(std::span<std::byte> shared) {
  shared_ = shared.data();
  if (raw_.allocate == nullptr) return shared_;
  // A worker has one set of buffers, however many variants it opens.
  if (mirror_ == nullptr) {
    void* data = nullptr;
    host_.call(raw_.allocate, handle_, shared.size(), &data);
    mirror_ = static_cast<std::byte*>(data);
  }
  upload(0, shared.size());
  return mirror_;
}

std::shared_ptr<std::byte> Device::copy_of(std::span<const std::byte> bytes) {
  void* data = nullptr;
  if (raw_.allocate == nullptr) {
    if (::posix_memalign(&data, BufferLayout::alignment, bytes.size()) != 0) throw std::bad_alloc();
    return {static_cast<std::byte*>(std::memcpy(data, bytes.data(), bytes.size())), std::free};
  }
  host_.call(raw_.allocate, handle_, bytes.size(), &data);
  std::shared_ptr<std::byte> copy(static_cast<std::byte*>(data),
                                  [this](void* pointer) { raw_.release(handle_, pointer); });
  host_.call(raw_.copy, handle_, DCB_COPY_TO_DEVICE, data, bytes.data(), bytes.size());
  return copy;
}

void Device::upload(std::size_t begin, std::size_t end) {
  if (mirror_ == nullptr) return;
  host_.call(raw_.copy, handle_, DCB_COPY_TO_DEVICE, mirror_ + begin, shared_ + begin, end - begin);
}

void Device::download(std::size_t begin, std::size_t end) {
  if (mirror_ == nullptr) return;
  host_.call(raw_.copy, handle_, DCB_COPY_TO_HOST, shared_ + begin, mirror_ + begin, end - begin);
}

void Device::synchronize() {
  if (raw_.synchronize != nullptr) host_.call(raw_.synchronize, handle_);
}

void Device::flush_cache() {
  if (raw_.flush_cache == nullptr) {
    throw Failure(Status::skipped, "device '" + name() + "' cannot flush its cache");
  }
  host_.call(raw_.flush_cache, handle_);
}

void Device::start_timer() {
  if (raw_.start_timer != nullptr) host_.call(raw_.start_timer, handle_);
}

std::optional<Seconds> Device::stop_timer() {
  if (raw_.stop_timer == nullptr) return std::nullopt;
  double seconds = 0;
  host_.call(raw_.stop_timer, handle_, &seconds);
  return Seconds(seconds);
}

void Device::observe(Timing& timing) {
  if (raw_.observe == nullptr) return;
  host_.clear_collected();
  host_.call(raw_.observe, handle_);
  const Numbers readings = host_.take_collected().notes.counters;
  for (const auto& [name, value] : readings) {
    if (std::isfinite(value)) timing.metrics[name] = {value, metric_unit(name)};
  }
}

std::optional<dcb_memory> Device::memory() {
  dcb_memory memory{};
  if (raw_.memory == nullptr || raw_.memory(host_.raw(), handle_, &memory) != DCB_OK) {
    return std::nullopt;
  }
  return memory;
}

bool Device::reset_peak() {
  return raw_.reset_peak != nullptr && raw_.reset_peak(host_.raw(), handle_) == DCB_OK;
}

bool Device::set_activity(std::int32_t activity) {
  return raw_.set_activity != nullptr &&
         raw_.set_activity(host_.raw(), handle_, activity) == DCB_OK;
}

Numbers Device::measure_copies() {
  // The buffer must be larger than every cache.
  constexpr std::size_t bytes = 256U << 20U;
  const auto best_rate = [](const auto& copy) {
    Seconds best = Seconds::max();
    for (int attempt = 0; attempt < 5; ++attempt) {
      const Seconds start = steady_now();
      copy();
      best = std::min(best, steady_now() - start);
    }
    return bytes / best.count();
  };
  std::vector<std::byte> host(2 * bytes);
  if (raw_.allocate == nullptr) {
    // The pointer is volatile, or the compiler could drop a copy that nothing reads.
    std::byte* volatile data = host.data();
    cpu_set_t cores{};
    ::sched_getaffinity(0, sizeof cores, &cores);
    const std::size_t bytes_per_thread =
        bytes / static_cast<std::size_t>(std::max(CPU_COUNT(&cores), 1));
    const auto on_every_core = [&] {
      std::vector<std::jthread> threads;
      for (std::size_t offset = 0; offset + bytes_per_thread <= bytes; offset += bytes_per_thread)
        threads.emplace_back(
            [&, offset] { std::memcpy(data + offset, data + offset + bytes, bytes_per_thread); });
    };
    return {{"on_device", best_rate(on_every_core)}};
  }
  std::byte* const device = mirror(host);
  const auto on_device = [&] {
    host_.call(raw_.copy, handle_, DCB_COPY_ON_DEVICE, device, device + bytes, bytes);
  };
  return {{"on_device", best_rate(on_device)},
          {"to_device", best_rate([&] { upload(0, bytes); })},
          {"to_host", best_rate([&] { download(0, bytes); })}};
}

}  // namespace decodebench::worker
