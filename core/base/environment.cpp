#include "core/base/environment.hpp"

#include <unistd.h>

namespace decodebench {

Texts environment() {
  Texts all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    all[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return all;
}

}  // namespace decodebench
