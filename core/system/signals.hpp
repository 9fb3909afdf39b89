// The names of signals, for messages.
#pragma once

#include <string>

namespace decodebench::system {

/// Returns a name such as "SIGSEGV", or "SIGRT" for a real-time signal.
std::string signal_name(int number);

}  // namespace decodebench::system
