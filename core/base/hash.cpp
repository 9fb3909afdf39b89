#include "core/base/hash.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "core/base/files.hpp"

namespace decodebench {

std::string hash_bytes(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_file(const std::filesystem::path& path) {
  const std::string contents = read_file(path);
  return hash_bytes(std::as_bytes(std::span(contents)));
}

std::string hash_parts(const std::vector<std::string>& parts) {
  std::string joined;
  for (const std::string& part : parts) joined += fmt::format("{}:{}", part.size(), part);
  return hash_bytes(std::as_bytes(std::span(joined)));
}

}  // namespace decodebench
