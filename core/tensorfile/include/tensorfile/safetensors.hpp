// Reads and writes .safetensors. It depends on nothing else in the project, so that the host and
// plugins can both link it.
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

/// A file that is missing, damaged or of another format. The message names the file.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::uint64_t max_header_bytes = 32U << 20U;

struct Entry {
  std::string dtype;  ///< as the file spells it: "F32", "BF16", "I64"
  std::vector<std::int64_t> shape;
  std::uint64_t offset = 0;  ///< in the file
  std::uint64_t bytes = 0;
  std::size_t file_index = 0;  ///< which of the reader's files has it

  [[nodiscard]] bool is_float() const;
};

/// Opening reads the header alone, so a checkpoint of many GB costs only the tensors asked for.
class Reader {
 public:
  /// A .json file is the index of a model that was saved in shards, which are then read as one.
  explicit Reader(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] bool contains(const std::string& name) const { return entries_.contains(name); }
  [[nodiscard]] const Entry& entry(const std::string& name) const;

  /// Those that hold its tensors.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// The header's own notes, by name.
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const { return metadata_; }
  void add_prefix(const std::string& prefix);

  /// A floating-point tensor, as fp32.
  std::vector<float> floats(const std::string& name);
  std::vector<std::byte> bytes(const std::string& name);

 private:
  struct Single {};
  Reader(std::filesystem::path path, Single tag);
  void read_index();
  void open_file(std::size_t file_index);
  void read_header();
  void read_at(std::uint64_t offset, std::span<std::byte> into);
  template <class T>
  std::vector<T> elements(const Entry& entry);
  [[noreturn]] void fail(const std::string& what) const;

  std::filesystem::path path_;
  std::vector<std::filesystem::path> files_;
  std::size_t open_index_ = 0;  // that is open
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
