// The host's side of the plugin ABI. It collects the notes, tensor declarations and errors that a
// plugin reports during a call.
#pragma once

#include <decodebench/plugin.h>

#include <string>

#include "core/protocol/messages.hpp"

namespace decodebench::worker {

class Host {
 public:
  Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  [[nodiscard]] const dcb_host* raw() const { return &raw_; }

  /// Calls a plugin's function, with the host as first argument. Throws a Failure if it fails.
  template <class Function, class... Args>
  void call(Function function, Args... args) {
    const dcb_status status = function(raw(), args...);
    if (status != DCB_OK) throw_failure(status);
  }

  /// Returns the notes and declarations collected so far, and clears them.
  Problem take_collected();
  void clear_collected() { collected_ = {}; }

 private:
  [[noreturn]] void throw_failure(dcb_status status);

  static dcb_status fail(const dcb_host* host, dcb_status status, const char* subject,
                         const char* message);
  static void note(const dcb_host* host, std::int32_t kind, const char* name,
                   const dcb_value* value);
  static void declare(const dcb_host* host, std::int32_t role, const char* name,
                      const dcb_tensor* tensor);

  std::string cache_folder_;
  dcb_host raw_;
  Problem collected_;
  Failure failure_;
};

/// Lists the libraries that this process has loaded, and the files that its plugins have noted.
Paths files_in_use();

}  // namespace decodebench::worker
