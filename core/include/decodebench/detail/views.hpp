// Wraps the ABI's structs in C++ views. Include <decodebench/plugin.hpp>, not this file.
#pragma once

#include <decodebench/plugin.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace decodebench::plugin {

/// An exception that carries the status to return. std::bad_alloc becomes DCB_OUT_OF_MEMORY, and
/// any other exception becomes DCB_ERROR.
class Error : public std::runtime_error {
 public:
  Error(dcb_status status, const std::string& message, std::string subject = {})
      : std::runtime_error(message), status_(status), subject_(std::move(subject)) {}
  [[nodiscard]] dcb_status status() const { return status_; }
  [[nodiscard]] const std::string& subject() const { return subject_; }

 private:
  dcb_status status_;
  std::string subject_;
};

/// Declines a case, or says why a device is unavailable.
struct Unsupported : Error {
  explicit Unsupported(const std::string& reason) : Error(DCB_UNSUPPORTED, reason) {}
};

/// Blames a parameter, option or setting, whose line the user is then shown.
struct Invalid : Error {
  Invalid(std::string subject, const std::string& message)
      : Error(DCB_INVALID, message, std::move(subject)) {}
};

struct OutOfMemory : Error {
  explicit OutOfMemory(const std::string& message) : Error(DCB_OUT_OF_MEMORY, message) {}
};

inline constexpr dcb_dtype fp32{DCB_DTYPE_FLOAT, 32, 1};

/// Looks up parameters, options or settings by name. The getters throw if the value is missing or
/// has another type.
class Arguments {
 public:
  explicit Arguments(dcb_arguments raw) : items_(raw.items, raw.count) {}

  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] bool given(std::string_view name) const {
    const dcb_argument* item = find(name);
    return item != nullptr && item->given != 0;
  }
  /// Returns whether the value is this word, such as "auto".
  [[nodiscard]] bool is(std::string_view name, std::string_view word) const {
    const dcb_argument* item = find(name);
    return item != nullptr && item->value.type == DCB_TYPE_TEXT && item->value.text == word;
  }
  [[nodiscard]] bool flag(std::string_view name) const {
    return get(name, DCB_TYPE_BOOL).integer != 0;
  }
  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    return get(name, DCB_TYPE_INTEGER).integer;
  }
  [[nodiscard]] double real(std::string_view name) const { return get(name, DCB_TYPE_REAL).real; }
  [[nodiscard]] std::string text(std::string_view name) const {
    return get(name, DCB_TYPE_TEXT).text;
  }

 private:
  [[nodiscard]] const dcb_argument* find(std::string_view name) const {
    for (const dcb_argument& item : items_) {
      if (item.name == name) return &item;
    }
    return nullptr;
  }
  [[nodiscard]] const dcb_value& get(std::string_view name, std::int32_t type) const {
    const dcb_argument* item = find(name);
    if (item == nullptr || item->value.type != type) {
      throw Error(DCB_ERROR, "the plugin asked for '" + std::string(name) + "', which " +
                                 (item == nullptr ? "has no value" : "is of another type"));
    }
    return item->value;
  }

  std::span<const dcb_argument> items_;
};

/// A borrowed tensor. It is valid only as long as the dcb_tensor that it views.
class Tensor {
 public:
  Tensor(const dcb_tensor& raw, const char* name) : raw_(&raw), name_(name) {}

  [[nodiscard]] const dcb_tensor& raw() const { return *raw_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::span<const std::int64_t> shape() const {
    return {raw_->shape, static_cast<std::size_t>(raw_->ndim)};
  }
  [[nodiscard]] std::size_t size() const {
    std::size_t count = 1;
    for (const std::int64_t length : shape()) count *= static_cast<std::size_t>(length);
    return count;
  }
  /// Returns the elements, which lie in the memory of the tensor's device.
  template <class T>
  [[nodiscard]] std::span<T> values() const {
    if (sizeof(T) * 8 != raw_->dtype.bits) {
      throw Error(DCB_ERROR, "tensor '" + std::string(name_) + "' has elements of another size");
    }
    return {static_cast<T*>(raw_->data), size()};
  }

 private:
  const dcb_tensor* raw_;
  const char* name_;
};

class Tensors {
 public:
  explicit Tensors(dcb_tensors raw) : raw_(raw) {}

  [[nodiscard]] std::size_t size() const { return raw_.count; }
  [[nodiscard]] bool empty() const { return raw_.count == 0; }
  Tensor operator[](std::size_t index) const {
    if (index >= size()) throw Error(DCB_ERROR, "there is no tensor " + std::to_string(index));
    return {raw_.items[index], raw_.names[index]};
  }

 private:
  dcb_tensors raw_;
};

/// Sends notes and declarations to the host. plugin.h says which call may make which note.
class Host {
 public:
  explicit Host(const dcb_host* raw) : raw_(raw) {}

  [[nodiscard]] const dcb_host* raw() const { return raw_; }
  [[nodiscard]] std::filesystem::path cache_folder() const { return raw_->cache_folder; }
  template <class Table>
  [[nodiscard]] const Table* extension(const char* id) const {
    return static_cast<const Table*>(raw_->extension(raw_, id));
  }

  void parameter(const char* name, std::int64_t value) const {
    note(DCB_NOTE_PARAMETER, name, {DCB_TYPE_INTEGER, value, 0, nullptr});
  }
  void parameter(const char* name, const std::string& value) const {
    note_text(DCB_NOTE_PARAMETER, name, value);
  }
  void identity(const char* name, const std::string& value) const {
    note_text(DCB_NOTE_IDENTITY, name, value);
  }
  void remark(const std::string& sentence) const { note_text(DCB_NOTE_REMARK, "", sentence); }
  void file(const std::filesystem::path& path) const { note_text(DCB_NOTE_FILE, "", path); }
  void precision(const std::string& name) const { note_text(DCB_NOTE_PRECISION, "", name); }
  template <class Number>
  void counter(const char* name, Number value) const {
    note(DCB_NOTE_COUNTER, name, {DCB_TYPE_REAL, 0, static_cast<double>(value), nullptr});
  }
  void span(const char* name, std::chrono::duration<double> time) const {
    note(DCB_NOTE_SPAN, name, {DCB_TYPE_REAL, 0, time.count(), nullptr});
  }
  void layer(const char* name, std::chrono::duration<double> time) const {
    note(DCB_NOTE_LAYER, name, {DCB_TYPE_REAL, 0, time.count(), nullptr});
  }
  void note(std::int32_t kind, const char* name, const dcb_value& value) const {
    raw_->note(raw_, kind, name, &value);
  }

  void input(const char* name, std::vector<std::int64_t> shape, dcb_dtype dtype = fp32) const {
    declare(DCB_ROLE_INPUT, name, shape, dtype);
  }
  void output(const char* name, std::vector<std::int64_t> shape, dcb_dtype dtype = fp32) const {
    declare(DCB_ROLE_OUTPUT, name, shape, dtype);
  }
  void in_place(const char* name, std::vector<std::int64_t> shape, dcb_dtype dtype = fp32) const {
    declare(DCB_ROLE_IN_PLACE, name, shape, dtype);
  }

 private:
  void note_text(std::int32_t kind, const char* name, const std::string& text) const {
    note(kind, name, {DCB_TYPE_TEXT, 0, 0, text.c_str()});
  }
  void declare(std::int32_t role, const char* name, std::span<std::int64_t> shape,
               dcb_dtype dtype) const {
    dcb_tensor tensor{};
    tensor.ndim = static_cast<std::int32_t>(shape.size());
    tensor.dtype = dtype;
    tensor.shape = shape.data();
    raw_->declare(raw_, role, name, &tensor);
  }

  const dcb_host* raw_;
};

/// The case that a workload's function is given. It is borrowed for that one call.
struct Case {
  Case(const dcb_host* raw_host, const dcb_case& raw)
      : host(raw_host), parameters(raw.parameters), file(raw.file) {}

  Host host;
  Arguments parameters;
  Tensors file;
};

/// The job that a variant is opened for. The variant may keep a copy for as long as it lives.
struct Job {
  Job(const dcb_host* raw_host, const dcb_job& raw)
      : host(raw_host),
        parameters(raw.parameters),
        options(raw.options),
        settings(raw.settings),
        inputs(raw.inputs),
        outputs(raw.outputs),
        stream(raw.stream) {}

  Host host;
  Arguments parameters;
  Arguments options;
  Arguments settings;
  Tensors inputs;
  Tensors outputs;
  void* stream;
};

}  // namespace decodebench::plugin
