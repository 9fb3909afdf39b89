// Finds out whether two programs ran the same instructions, wherever those lie.
#pragma once

#include <string>
#include <vector>

namespace decodebench::profile {

/// A function in a program or library, by its mangled name.
struct Symbol {
  std::string name;
  std::string file;
  double share = 0;  ///< of the samples in which it is on the stack
};

/// Whether every function with a fair share of either side's time has the same instructions on
/// both. Returns false if that cannot be told, as without objdump.
bool have_same_code(const std::vector<Symbol>& first, const std::vector<Symbol>& second);

}  // namespace decodebench::profile
