#include "core/base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <boost/endian/arithmetic.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <cstdlib>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace decodebench {

namespace fs = std::filesystem;

namespace {

/// Writes the file, or returns false with errno set. If `original` is given, the file takes its
/// mode and, where permitted, its owner and group.
bool write_to(const fs::path& path, std::span<const std::string_view> pieces,
              const struct stat* original) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                               original != nullptr ? 0600 : 0666));
  if (!file) return false;
  if (original != nullptr) {
    const bool keeps_group = ::fchown(file.get(), original->st_uid, original->st_gid) == 0 ||
                             ::fchown(file.get(), static_cast<uid_t>(-1), original->st_gid) == 0;
    ::fchmod(file.get(), original->st_mode & (keeps_group ? 0777 : 0707));
  }
  for (std::string_view rest : pieces) {
    while (!rest.empty()) {
      const ssize_t written = ::write(file.get(), rest.data(), rest.size());
      if (written < 0 && errno != EINTR) return false;
      if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
    }
  }
  return true;
}

/// Converts UTF-16 whose byte order is that of `Unit`. Invalid sequences are left out.
template <class Unit>
std::string utf16_to_utf8(std::string_view bytes) {
  const auto* units = reinterpret_cast<const Unit*>(bytes.data());
  return boost::locale::conv::utf_to_utf<char>(units, units + bytes.size() / 2);
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  std::array<char, 65536> chunk{};
  while (true) {
    const ssize_t count = file ? ::read(file.get(), chunk.data(), chunk.size()) : -1;
    if (count == 0) return contents;
    if (count < 0) {
      throw InputError(fmt::format("cannot read {}: {}", path.c_str(), errno_message()));
    }
    contents.append(chunk.data(), static_cast<std::size_t>(count));
    if (contents.size() > limit) {
      throw InputError(fmt::format("{} is larger than the limit of {}", path.c_str(),
                                   format_bytes(static_cast<std::int64_t>(limit))));
    }
  }
}

std::string read_text(const fs::path& path, std::size_t limit) {
  using boost::endian::big_uint16_t;
  using boost::endian::little_uint16_t;
  std::string bytes = read_file(path, limit);
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (bytes.starts_with("\xff\xfe")) return utf16_to_utf8<little_uint16_t>(bytes.substr(2));
  if (bytes.starts_with("\xfe\xff")) return utf16_to_utf8<big_uint16_t>(bytes.substr(2));
  return bytes;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    throw InputError(fmt::format("cannot write {}: it is a folder", path.c_str()));
  }
  const fs::path probed = fs::exists(path, ignored) ? path : fs::absolute(path).parent_path();
  if (::access(probed.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("cannot write {}: {}", path.c_str(), errno_message()));
  }
}

void write_file(const fs::path& path, std::string_view contents) {
  write_pieces(path, {&contents, 1});
}

void write_pieces(const fs::path& path, std::span<const std::string_view> pieces) {
  require_writable(path);
  std::error_code ignored;
  struct stat old{};
  const bool exists = ::lstat(path.c_str(), &old) == 0;
  // Write in place where a rename would break a link, or replace a device or a pipe.
  if (exists && (!S_ISREG(old.st_mode) || old.st_nlink > 1)) {
    if (!write_to(path, pieces, nullptr)) throw_system_error("write " + path.string());
    return;
  }
  const fs::path partial = fmt::format("{}.{}.partial", path.c_str(), ::getpid());
  if (!write_to(partial, pieces, exists ? &old : nullptr) ||
      ::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string reason = errno_message();
    fs::remove(partial, ignored);
    throw MachineError(fmt::format("cannot write {}: {}", path.c_str(), reason));
  }
}

fs::path resolve_path(std::string_view text, const fs::path& folder) {
  const char* home = std::getenv("HOME");
  if (home != nullptr && (text == "~" || text.starts_with("~/"))) {
    return fs::path(home + std::string(text.substr(1)));
  }
  // lexically_normal would be wrong here, since "link/.." is not the folder that holds the link.
  const fs::path whole = fs::absolute(folder / text);
  std::error_code error;
  const fs::path parent = fs::weakly_canonical(whole.parent_path(), error);
  return error ? whole : parent / whole.filename();
}

}  // namespace decodebench
