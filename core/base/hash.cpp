#include "core/base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>
#include <memory>
#include <utility>

#include "core/base/files.hpp"

namespace decodebench {
namespace {

std::string to_hex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string hash_bytes(std::span<const std::byte> bytes) {
  return to_hex(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hash_file(const std::filesystem::path& path) {
  constexpr std::streamsize part = 1 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error || std::cmp_less_equal(size, 64 * part)) {
    const std::string contents = read_file(path);
    return hash_bytes(std::as_bytes(std::span(contents)));
  }
  std::string ends(2 * part, '\0');
  std::ifstream(path, std::ios::binary)
      .read(ends.data(), part)
      .seekg(-part, std::ios::end)
      .read(&ends[part], part);
  return hash_parts({std::to_string(size), ends});
}

std::string hash_parts(const std::vector<std::string>& parts) {
  // Stream the parts rather than join them, since a part may be a whole tensor.
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  for (const std::string& part : parts) {
    const std::string length = fmt::format("{}:", part.size());
    XXH3_128bits_update(state.get(), length.data(), length.size());
    XXH3_128bits_update(state.get(), part.data(), part.size());
  }
  return to_hex(XXH3_128bits_digest(state.get()));
}

}  // namespace decodebench
