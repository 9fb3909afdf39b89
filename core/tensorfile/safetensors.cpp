#include "tensorfile/safetensors.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <utility>

#include "tensorfile/float16.hpp"

namespace decodebench::tensorfile {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

namespace {

using nlohmann::json;

// The `file_index` of a tensor that lies in this process's memory. Its `offset` is its address.
constexpr std::size_t in_memory = SIZE_MAX;

/// Returns whether this is an anonymous file that the process holds open. Only such a file is
/// trusted to give addresses, since no download can be one.
bool is_memory_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return path.parent_path() == "/proc/self/fd" &&
         std::filesystem::read_symlink(path, ignored).native().starts_with("/memfd:");
}

/// Returns an element's size, or 0 for an unknown type. That is no error, since a checkpoint may
/// hold such tensors beside those that are needed.
std::uint64_t element_bytes(const std::string& dtype) {
  if (dtype == "F64" || dtype == "I64" || dtype == "U64") return 8;
  if (dtype == "F32" || dtype == "I32" || dtype == "U32") return 4;
  if (dtype == "F16" || dtype == "BF16" || dtype == "I16" || dtype == "U16") return 2;
  if (dtype == "I8" || dtype == "U8" || dtype == "BOOL" || dtype == "F8_E4M3" || dtype == "F8_E5M2")
    return 1;
  return 0;
}

/// Says what a file is from its first bytes, or returns nullopt if it looks like safetensors.
std::optional<std::string> describe_wrong_format(std::string_view start) {
  if (start.size() > 8 && start[8] == '{') return std::nullopt;
  if (start.starts_with("version https://git-lfs")) {
    return "is a Git LFS pointer, not the file itself; fetch it with 'git lfs pull'";
  }
  if (start.starts_with("PK\x03\x04") || (start.size() > 1 && start[0] == '\x80' && start[1] < 6)) {
    return "is a pickled PyTorch checkpoint, which is never loaded because it can run code; "
           "convert it to .safetensors";
  }
  if (start.starts_with("GGUF")) return "is a GGUF file; use the model's .safetensors";
  return start.empty() ? "is empty" : "is not a safetensors file";
}

std::uint64_t whole_number(const json& item) {
  if (!item.is_number_unsigned() || item.get<std::uint64_t>() > INT64_MAX) {
    throw std::invalid_argument("a size is not a whole number");
  }
  return item.get<std::uint64_t>();
}

Entry parse_entry(const json& item, bool trusts_addresses) {
  const json& offsets = item.at("data_offsets");
  Entry entry{.dtype = item.at("dtype").get<std::string>(),
              .shape = {},
              .offset = whole_number(offsets.at(0))};
  const std::uint64_t end = whole_number(offsets.at(1));
  if (end < entry.offset) throw std::invalid_argument("it ends before it starts");
  entry.bytes = end - entry.offset;

  std::uint64_t expected = element_bytes(entry.dtype);
  for (const json& length : item.at("shape").get_ref<const json::array_t&>()) {
    entry.shape.push_back(static_cast<std::int64_t>(whole_number(length)));
    if (__builtin_mul_overflow(expected, whole_number(length), &expected)) {
      throw std::invalid_argument("its shape is impossibly large");
    }
  }
  if (element_bytes(entry.dtype) != 0 && expected != entry.bytes) {
    throw std::invalid_argument(
        fmt::format("its shape needs {} bytes, but it has {}", expected, entry.bytes));
  }
  if (trusts_addresses && item.contains("address")) {
    entry.offset = whole_number(item["address"]);
    entry.file_index = in_memory;
  }
  return entry;
}

/// Returns an empty vector with room for `count` values, in huge pages if possible, since page
/// faults are most of the cost of a read.
template <class T>
std::vector<T> large_vector(std::size_t count) {
  constexpr std::size_t huge_page = 2U << 20U;
  std::vector<T> values;
  values.reserve(count);
  void* start = values.data();
  if (std::size_t bytes = count * sizeof(T); std::align(huge_page, huge_page, start, bytes))
    ::madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  return values;
}

template <class From, class Widen>
std::vector<float> converted(const std::vector<From>& values, Widen widen) {
  std::vector<float> floats = large_vector<float>(values.size());
  floats.resize(values.size());
  std::ranges::transform(values, floats.begin(), widen);
  return floats;
}

}  // namespace

bool Entry::is_float() const {
  return dtype == "F32" || dtype == "F16" || dtype == "BF16" || dtype == "F64" ||
         dtype == "F8_E4M3" || dtype == "F8_E5M2";
}

Reader::Reader(std::filesystem::path path) : path_(std::move(path)), files_{path_} {
  open_file(0);
  if (path_.extension() == ".json") {
    read_index();
  } else {
    read_header();
  }
}

void Reader::open_file(std::size_t file_index) {
  open_index_ = file_index;
  std::error_code error;
  const bool regular = std::filesystem::is_regular_file(files_[file_index], error);
  if (!regular) fail(error ? "cannot be read: " + error.message() : "is not a file");
  stream_ = std::ifstream(files_[file_index], std::ios::binary);
  if (!stream_) fail("cannot be read: " + std::generic_category().message(errno));
}

void Reader::read_index() {
  std::map<std::string, std::string> shards;
  try {
    json::parse(stream_).at("weight_map").get_to(shards);
  } catch (const json::exception&) {
    fail("is not the index of a model's shards; name its folder or its .safetensors file");
  }
  std::set<std::string> names;
  for (const auto& [tensor, shard] : shards) names.insert(shard);
  files_.clear();
  for (const std::string& name : names) {
    Reader shard(path_.parent_path() / name, SingleFile{});
    metadata_.merge(shard.metadata_);
    for (const auto& [tensor, shard_name] : shards) {
      if (shard_name == name) (entries_[tensor] = shard.entry(tensor)).file_index = files_.size();
    }
    files_.push_back(shard.path());
  }
  if (files_.empty()) fail("lists no tensors");
  open_file(0);
}

Reader::Reader(std::filesystem::path path, SingleFile /*tag*/)
    : path_(std::move(path)), files_{path_} {
  open_file(0);
  read_header();
}

void Reader::add_prefix(const std::string& prefix) {
  for (auto& [name, entry] : std::exchange(entries_, {}))
    entries_[prefix + name] = std::move(entry);
}

void Reader::read_header() {
  const std::uint64_t file_bytes = std::filesystem::file_size(path_);
  std::string start(std::min<std::uint64_t>(file_bytes, 32), '\0');
  read_at(0, std::as_writable_bytes(std::span(start)));
  if (const auto other = describe_wrong_format(start)) fail(*other);

  std::uint64_t header_bytes = 0;
  std::memcpy(&header_bytes, start.data(), sizeof header_bytes);
  if (header_bytes > max_header_bytes) {
    fail(fmt::format("has a header of {} bytes; the limit is {}", header_bytes, max_header_bytes));
  }
  const std::uint64_t data_start = sizeof header_bytes + header_bytes;
  if (data_start > file_bytes) fail("is truncated inside its header; download it again");
  std::string text(header_bytes, '\0');
  read_at(sizeof header_bytes, std::as_writable_bytes(std::span(text)));

  // The callback stores each entry and then discards its JSON, so the whole tree is never built.
  std::string name;
  std::size_t values = 0;
  const bool trusts_addresses = is_memory_file(path_);
  const auto on_parse_event = [&](int depth, json::parse_event_t event, json& item) {
    if (depth > 3) throw std::invalid_argument("it is nested too deeply");
    if (++values > 100000) throw std::invalid_argument("it has too many fields");
    if (depth != 1) return true;
    if (event == json::parse_event_t::key) {
      name = item.get<std::string>();
      values = 0;
      return true;
    }
    if (event == json::parse_event_t::object_start) return true;
    if (name == "__metadata__") {
      for (const auto& [key, note] : item.items()) {
        if (note.is_string()) metadata_[key] = note.get<std::string>();
      }
    } else if (!entries_.emplace(name, parse_entry(item, trusts_addresses)).second) {
      throw std::invalid_argument("it is listed twice");
    }
    return false;
  };
  try {
    if (!json::parse(text, on_parse_event).is_object())
      throw std::invalid_argument("it is not an object");
  } catch (const std::invalid_argument& error) {
    fail(fmt::format("has a damaged header at '{}': {}", name, error.what()));
  } catch (const json::exception&) {
    fail(fmt::format("has a damaged header{}", name.empty() ? "" : " at '" + name + "'"));
  }
  for (auto& [tensor, entry] : entries_) {
    if (entry.file_index == in_memory) continue;
    entry.offset += data_start;
    if (entry.offset + entry.bytes > file_bytes) {
      fail(fmt::format("is truncated: it has {} bytes, but '{}' ends at {}; download it again",
                       file_bytes, tensor, entry.offset + entry.bytes));
    }
  }
}

const Entry& Reader::entry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) fail(fmt::format("has no tensor '{}'", name));
  return found->second;
}

template <class T>
std::vector<T> Reader::read_elements(const Entry& entry) {
  const std::size_t count = entry.bytes / sizeof(T);
  std::vector<T> values = large_vector<T>(count);
  if (entry.file_index == in_memory) {
    const auto* const first = std::bit_cast<const T*>(entry.offset);
    values.assign(first, first + count);
    return values;
  }
  values.resize(count);
  if (entry.file_index != open_index_) open_file(entry.file_index);
  read_at(entry.offset, std::as_writable_bytes(std::span(values)));
  return values;
}

std::vector<float> Reader::floats(const std::string& name) {
  const Entry& item = entry(name);
  if (item.dtype == "F32") return read_elements<float>(item);
  if (item.dtype == "F16") return converted(read_elements<std::uint16_t>(item), from_fp16);
  if (item.dtype == "BF16") return converted(read_elements<std::uint16_t>(item), from_bf16);
  if (item.dtype == "F8_E4M3") return converted(read_elements<std::uint8_t>(item), from_e4m3);
  if (item.dtype == "F8_E5M2") return converted(read_elements<std::uint8_t>(item), from_e5m2);
  if (item.dtype == "F64") {
    return converted(read_elements<double>(item), [](double v) { return static_cast<float>(v); });
  }
  fail(fmt::format("holds '{}' as {}; F32, F16, BF16 or F8 is needed", name, item.dtype));
}

std::vector<std::byte> Reader::bytes(const std::string& name) {
  return read_elements<std::byte>(entry(name));
}

void Reader::read_at(std::uint64_t offset, std::span<std::byte> into) {
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(reinterpret_cast<char*>(into.data()), std::ssize(into))) {
    fail("could not be read to its end");
  }
}

void Reader::fail(const std::string& what) const { throw Error(path_.string() + " " + what); }

void write(std::ostream& out, std::span<const FloatTensor> tensors) {
  json header = json::object();
  std::uint64_t offset = 0;
  for (const FloatTensor& tensor : tensors) {
    const std::uint64_t end = offset + tensor.values.size() * sizeof(float);
    header[tensor.name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{text.size()});
  out.write(length.data(), length.size()) << text;
  for (const FloatTensor& tensor : tensors) {
    out.write(reinterpret_cast<const char*>(tensor.values.data()),
              static_cast<std::streamsize>(tensor.values.size() * sizeof(float)));
  }
}

}  // namespace decodebench::tensorfile
