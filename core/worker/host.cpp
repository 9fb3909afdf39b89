#include "core/worker/host.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "core/base/locations.hpp"
#include "core/worker/library.hpp"

namespace decodebench::worker {
namespace {

Host& owner(const dcb_host* host) { return *static_cast<Host*>(host->context); }

Paths& noted_files() {
  static Paths files;
  return files;
}

Value value_of(const dcb_value& value) {
  switch (value.type) {
    case DCB_TYPE_BOOL: return value.integer != 0;
    case DCB_TYPE_INTEGER: return value.integer;
    case DCB_TYPE_REAL: return value.real;
    default: return text_or_empty(value.text);
  }
}

double number_of(const dcb_value& value) {
  return value.type == DCB_TYPE_REAL ? value.real : static_cast<double>(value.integer);
}

/// Finds an extension in the bundled plugin that its id starts with, as in "vulkan.stream/1".
const void* find_extension(const dcb_host* /*host*/, const char* id) noexcept try {
  const std::string_view name(id, std::strcspn(id, "./"));
  const std::filesystem::path library = bundled_plugin_folder() / fmt::format("lib{}.so", name);
  return std::filesystem::exists(library) ? extension_of<void>(Library(library).plugin(), id)
                                          : nullptr;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", id, error.what());
  return nullptr;
}

}  // namespace

Host::Host()
    : cache_folder_(cache_folder()),
      raw_{.context = this,
           .extension = find_extension,
           .fail = fail,
           .note = note,
           .declare = declare,
           .cache_folder = cache_folder_.c_str()} {}

Problem Host::take_collected() { return std::exchange(collected_, {}); }

void Host::throw_failure(dcb_status status) {
  if (failure_.message.empty()) {
    failure_.message = fmt::format("failed with status {} and gave no message", status);
  }
  failure_.status = Status::error;
  if (status == DCB_UNSUPPORTED) failure_.status = Status::skipped;
  if (status == DCB_OUT_OF_MEMORY) failure_.status = Status::out_of_memory;
  failure_.bad_input = status == DCB_INVALID;
  throw std::exchange(failure_, {});
}

dcb_status Host::fail(const dcb_host* host, dcb_status status, const char* subject,
                      const char* message) {
  owner(host).failure_.subject = text_or_empty(subject);
  owner(host).failure_.message = text_or_empty(message);
  return status;
}

void Host::note(const dcb_host* host, std::int32_t kind, const char* name, const dcb_value* value) {
  Notes& notes = owner(host).collected_.notes;
  const Value converted = value_of(*value);
  switch (kind) {
    case DCB_NOTE_PARAMETER: notes.parameters[text_or_empty(name)] = converted; break;
    case DCB_NOTE_IDENTITY: notes.identity[text_or_empty(name)] = to_text(converted); break;
    case DCB_NOTE_PRECISION: notes.precision = to_text(converted); break;
    case DCB_NOTE_COUNTER: notes.counters[text_or_empty(name)] = number_of(*value); break;
    case DCB_NOTE_SPAN: notes.spans[text_or_empty(name)] += number_of(*value); break;
    case DCB_NOTE_LAYER:
      find_or_append(notes.layers, text_or_empty(name)) += number_of(*value);
      break;
    case DCB_NOTE_FILE:
      notes.files.insert(to_text(converted));
      noted_files().insert(to_text(converted));
      break;
    case DCB_NOTE_REMARK:
      if (std::ranges::count(notes.remarks, to_text(converted)) == 0) {
        notes.remarks.push_back(to_text(converted));
      }
      break;
    default: break;  // a kind from a newer plugin.h
  }
}

void Host::declare(const dcb_host* host, std::int32_t role, const char* name,
                   const dcb_tensor* tensor) {
  Problem& problem = owner(host).collected_;
  TensorSpec spec{.name = text_or_empty(name),
                  .code = tensor->dtype.code,
                  .bits = tensor->dtype.bits,
                  .shape = {tensor->shape, tensor->shape + std::max(tensor->ndim, 0)}};
  if (role == DCB_ROLE_IN_PLACE) {
    problem.inputs.push_back(spec);
    spec.in_place_input = problem.inputs.size() - 1;
  }
  (role == DCB_ROLE_INPUT ? problem.inputs : problem.outputs).push_back(std::move(spec));
}

Paths files_in_use() {
  Paths files = noted_files();
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* paths) {
    if (std::strchr(library->dlpi_name, '/') != nullptr)
      static_cast<Paths*>(paths)->insert(std::filesystem::absolute(library->dlpi_name));
    return 0;
  };
  ::dl_iterate_phdr(add, &files);
  return files;
}

}  // namespace decodebench::worker
