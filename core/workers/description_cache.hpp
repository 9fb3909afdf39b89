// Caches the descriptions of the shipped plugins, since asking each of them every time would add a
// tenth of a second to every command. Other plugins are always asked, since what they offer may
// depend on anything.
#pragma once

#include <functional>

#include "core/protocol/messages.hpp"

namespace decodebench::workers {

/// Returns the library's cached description, or else calls `ask`. A cached one is used only if the
/// library, all that it loads, and the loader's search paths are unchanged.
LibraryInfo cached_description(const std::string& library, const std::function<LibraryInfo()>& ask);

}  // namespace decodebench::workers
