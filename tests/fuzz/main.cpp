// libFuzzer's entry point, for the target that TARGET names.
#include <cstdint>

#include "tests/fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  decodebench::fuzz::TARGET({data, data + size});
  return 0;
}
