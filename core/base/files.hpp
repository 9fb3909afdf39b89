// Reads and writes whole files, and resolves the paths that users write.
#pragma once

#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <string_view>

namespace decodebench {

/// Returns a file's bytes. Throws an InputError if it is unreadable or has over `limit` bytes.
std::string read_file(const std::filesystem::path& path,
                      std::size_t limit = std::numeric_limits<std::size_t>::max());

/// Reads a text file as read_file does, and returns UTF-8 without a byte-order mark. The file may
/// be UTF-8, or UTF-16 with a byte-order mark, which is what Windows PowerShell's `>` writes.
std::string read_text(const std::filesystem::path& path, std::size_t limit);

/// Replaces the file atomically, so that a failure leaves the old file whole. A device, a pipe or a
/// link is written in place instead.
void write_file(const std::filesystem::path& path, std::string_view contents);
/// Writes the pieces one after another as write_file does, without joining them in memory.
void write_pieces(const std::filesystem::path& path, std::span<const std::string_view> pieces);

/// Throws an InputError if `path` is a folder, its folder is missing, or we may not write there.
void require_writable(const std::filesystem::path& path);

/// Returns an absolute path. It expands `~`, and a relative path starts from `folder`.
std::filesystem::path resolve_path(std::string_view text, const std::filesystem::path& folder);

}  // namespace decodebench
