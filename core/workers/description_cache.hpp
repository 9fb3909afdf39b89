// What the plugins that ship with the program offer, kept on disk. Asking each of them anew would
// add a tenth of a second to every command. Other plugins are always asked, since what they offer
// may depend on anything.
#pragma once

#include <functional>

#include "core/protocol/messages.hpp"

namespace decodebench::workers {

/// Calls `ask` unless an earlier answer holds: the library, all that it loads, and the places
/// where those are looked for must be unchanged.
LibraryInfo cached_description(const std::string& library, const std::function<LibraryInfo()>& ask);

}  // namespace decodebench::workers
