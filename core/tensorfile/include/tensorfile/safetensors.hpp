// Reads and writes .safetensors. It stands alone, so that the host and plugins can both link it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace decodebench::tensorfile {

/// Thrown for a file that is missing, damaged or of another format. The message names the file.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::uint64_t max_header_bytes = 32U << 20U;

/// Describes one tensor in a file's header.
struct Entry {
  std::string dtype;  ///< Spelt as in the file, such as "F32", "BF16" or "I64".
  std::vector<std::int64_t> shape;
  std::uint64_t offset = 0;  ///< Counts bytes from the start of the file, or is an address.
  std::uint64_t bytes = 0;
  std::size_t file_index = 0;  ///< Indexes Reader::files(), unless `offset` is an address.

  [[nodiscard]] bool is_float() const;
};

/// Reads tensors on demand. Opening reads only the header, so a huge checkpoint is cheap to open.
class Reader {
 public:
  /// Opens a .safetensors file, or the .json index of a sharded model, which is read as one file.
  /// In a memfd of this process, a tensor's entry may give the "address" at which its values lie.
  explicit Reader(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] bool contains(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] const Entry& entry(const std::string& name) const;

  /// Returns the files that hold the tensors: the shards, or else the one file.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// Returns the strings in the header's "__metadata__".
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const { return metadata_; }
  /// Puts `prefix` in front of every tensor's name.
  void add_prefix(const std::string& prefix);

  /// Reads a floating-point tensor, and converts it to fp32.
  std::vector<float> floats(const std::string& name);
  std::vector<std::byte> bytes(const std::string& name);

 private:
  struct SingleFile {};
  Reader(std::filesystem::path path, SingleFile tag);
  void read_index();
  void open_file(std::size_t file_index);
  void read_header();
  void read_at(std::uint64_t offset, std::span<std::byte> into);
  template <class T>
  std::vector<T> read_elements(const Entry& entry);
  [[noreturn]] void fail(const std::string& what) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> files_;
  std::size_t open_index_ = 0;  ///< Says which of `files_` is open in `stream_`.
  std::ifstream stream_;
  std::map<std::string, std::string> metadata_;
  std::map<std::string, Entry> entries_;
};

struct FloatTensor {
  std::string name;
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

/// Writes a whole file of F32 tensors.
void write(std::ostream& out, std::span<const FloatTensor> tensors);

}  // namespace decodebench::tensorfile
