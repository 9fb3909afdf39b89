// Whole files in and out.
#pragma once

#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace decodebench {

/// Throws an InputError if the file cannot be read or holds more than `limit` bytes.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

/// The same, for text that people wrote or saved: UTF-8, or UTF-16 with a byte-order mark, as
/// Windows PowerShell redirects to. The result is UTF-8 without a mark.
std::string read_text(const std::filesystem::path& path, std::size_t limit);

/// Replaces the file in one step, so that a failure leaves the old one whole. A device or a pipe is
/// written to as it is.
void write_file(const std::filesystem::path& path, std::string_view contents);
/// The same, without joining them in memory.
void write_pieces(const std::filesystem::path& path, std::span<const std::string_view> pieces);

/// Throws an InputError now if write_file would for want of a folder or of permission.
void require_writable(const std::filesystem::path& path);

/// An absolute path, with `~` expanded and a relative path taken from `folder`.
std::filesystem::path resolve_path(std::string_view text, const std::filesystem::path& folder);

}  // namespace decodebench
