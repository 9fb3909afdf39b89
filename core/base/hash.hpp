// Content hashes (XXH3, 128 bits). They tell things apart; they are no defence against forgery.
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
/// Of a file over 64 MiB, only its size and a MiB at each end, where a library has its build id.
std::string hash_file(const std::filesystem::path& path);
/// Different lists give different hashes, wherever their parts are cut.
std::string hash_parts(const std::vector<std::string>& parts);

}  // namespace decodebench
