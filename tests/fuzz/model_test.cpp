#include "tests/fuzz/replay.hpp"

namespace decodebench::fuzz {
namespace {

TEST(Fuzzed, ModelsAreReadOrRefused) { replay("model", model); }

}  // namespace
}  // namespace decodebench::fuzz
