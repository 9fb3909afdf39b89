// Converts maps and lists to and from the JSON text that their columns hold.
#pragma once

#include <string>
#include <vector>

#include "core/base/value.hpp"

namespace decodebench::store {

/// T is Values, Texts, Numbers or a vector of strings or integers.
template <class T>
std::string to_column(const T& value);
template <class T>
T from_column(const std::string& text);

}  // namespace decodebench::store
