#include "devices/vulkan/stream.hpp"

#include <bit>
#include <decodebench/plugin.hpp>

namespace vulkan {
namespace {

Stream& as_stream(void* stream) { return *static_cast<Stream*>(stream); }

template <class Action>
dcb_status guarded(void* stream, const Action& action) noexcept {
  try {
    action(as_stream(stream));
    return DCB_OK;
  } catch (const decodebench::plugin::Error& error) {
    as_stream(stream).message = error.what();
    return error.status();
  } catch (const std::exception& error) {
    as_stream(stream).message = error.what();
    return DCB_ERROR;
  }
}

template <auto Member>
dcb_status on_queue(void* stream) {
  return guarded(stream, [](Stream& s) { (s.queue.*Member)(); });
}

dcb_status allocate(void* stream, std::uint64_t bytes, std::int32_t on_host, void** data) {
  return guarded(stream, [&](Stream& s) {
    *data = s.buffers.allocate(bytes, on_host != 0);
    s.after_allocation();
  });
}

dcb_status copy(void* stream, std::int32_t direction, void* to, const void* from,
                std::uint64_t bytes) {
  return guarded(stream, [&](Stream& s) { s.buffers.copy(direction, to, from, bytes); });
}

dcb_status clear(void* stream, void* data, std::uint64_t bytes) {
  return guarded(stream, [&](Stream& s) { s.buffers.clear(data, bytes); });
}

dcb_status make_shader(void* stream, const dcb_vulkan_shader* source, void** shader) {
  return guarded(stream, [&](Stream& s) { *shader = s.shaders.make(*source); });
}

void drop_shader(void* stream, void* shader) {
  as_stream(stream).shaders.drop(static_cast<VkPipeline>(shader));
}

dcb_status dispatch(void* stream, const dcb_vulkan_dispatch* what) {
  return guarded(stream, [&](Stream& s) { s.shaders.dispatch(*what); });
}

dcb_status end_recording(void* stream, void** recording) {
  return guarded(stream,
                 [&](Stream& s) { *recording = new Queue::Recording(s.queue.end_recording()); });
}

dcb_status replay(void* stream, void* recording) {
  return guarded(stream,
                 [&](Stream& s) { s.queue.replay(*static_cast<Queue::Recording*>(recording)); });
}

void drop_recording(void* stream, void* recording) {
  const std::unique_ptr<Queue::Recording> owned(static_cast<Queue::Recording*>(recording));
  as_stream(stream).queue.drop(*owned);
}

dcb_status locate(void* stream, const void* data, std::uint64_t* buffer, std::uint64_t* offset) {
  return guarded(stream, [&](Stream& s) {
    const Buffers::Location location = s.buffers.locate(data, 1);
    *buffer = std::bit_cast<std::uint64_t>(location.buffer);
    *offset = location.offset;
  });
}

dcb_status commands(void* stream, void** command_buffer) {
  return guarded(stream, [&](Stream& s) { *command_buffer = s.queue.next(); });
}

}  // namespace

const dcb_vulkan stream_table{
    .message = [](void* stream) { return as_stream(stream).message.c_str(); },
    .gpu = [](void* stream) -> const dcb_vulkan_gpu* {
      return &as_stream(stream).context.card.info;
    },
    .allocate = allocate,
    .release = [](void* stream, void* data) { as_stream(stream).buffers.release(data); },
    .copy = copy,
    .clear = clear,
    .make_shader = make_shader,
    .drop_shader = drop_shader,
    .dispatch = dispatch,
    .wait = on_queue<&Queue::wait>,
    .begin_recording = on_queue<&Queue::begin_recording>,
    .end_recording = end_recording,
    .replay = replay,
    .drop_recording = drop_recording,
    .locate = locate,
    .commands = commands,
    .submit = on_queue<&Queue::submit>};

}  // namespace vulkan
