#include "core/profile/machine_code.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/system/process.hpp"

namespace decodebench::profile {
namespace {

/// Returns a function's instructions without the addresses in them, or an empty string.
std::string disassemble(const Symbol& symbol) {
  static const RE2 offset(R"(-?0x[0-9a-f]+\(%rip\))");
  static const RE2 comment(R"(\s+#[^\n]*)");
  const system::ProcessResult result =
      system::run_and_capture({"objdump", "--no-addresses", "--no-show-raw-insn",
                               "--disassemble=" + symbol.name, symbol.file});
  const std::size_t start = result.out.find("<" + symbol.name + ">:");
  if (start == std::string::npos) return "";
  std::string code = result.out.substr(start, result.out.find("\n\n", start) - start);
  RE2::GlobalReplace(&code, offset, "(%rip)");
  RE2::GlobalReplace(&code, comment, "");
  return code;
}

bool is_matched_in(const std::vector<Symbol>& own, const std::vector<Symbol>& other) {
  return std::ranges::all_of(own, [&](const Symbol& symbol) {
    // Whether perf unwinds as far as the C runtime's start differs from one process to the next.
    const bool is_runtime_start =
        symbol.name == "_start" || symbol.name.starts_with("__libc_start");
    if (symbol.share < 0.01 || is_runtime_start) return true;
    const Symbol* twin = find_named(other, symbol.name);
    // A brief function, such as the loader's, may have been sampled on one side only. A new one
    // shows in its caller's code.
    if (twin == nullptr) return symbol.share < 0.05;
    if (twin->file == symbol.file) return true;
    const std::string code = disassemble(symbol);
    return !code.empty() && code == disassemble(*twin);
  });
}

}  // namespace

bool have_same_code(const std::vector<Symbol>& first, const std::vector<Symbol>& second) {
  // Two sides that ran from the same files differ in their arguments or data, which needs no
  // remark.
  const auto has_other_file = [&](const Symbol& symbol) {
    const Symbol* twin = find_named(second, symbol.name);
    return twin != nullptr && twin->file != symbol.file;
  };
  return std::ranges::any_of(first, has_other_file) && is_matched_in(first, second) &&
         is_matched_in(second, first);
}

}  // namespace decodebench::profile
