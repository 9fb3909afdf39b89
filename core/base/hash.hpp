// Hashes content with 128-bit XXH3, as hexadecimal text. These hashes are not cryptographic.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace decodebench {

inline constexpr std::size_t hash_digits = 32;

std::string hash_bytes(std::span<const std::byte> bytes);
/// Hashes a file's content. For a file over 64 MiB, it hashes only the size and one MiB at each
/// end, which is where a library has its build id.
std::string hash_file(const std::filesystem::path& path);
/// Hashes a list of strings. The boundaries count, so {"ab", "c"} differs from {"a", "bc"}.
std::string hash_parts(const std::vector<std::string>& parts);

}  // namespace decodebench
