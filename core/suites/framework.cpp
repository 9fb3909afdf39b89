#include "core/suites/framework.hpp"

#include <re2/re2.h>

#include <fstream>

namespace decodebench::suites {

bool program_holds(const std::filesystem::path& file, const std::string& pattern) {
  constexpr std::streamsize chunk_bytes = 1 << 22;
  constexpr std::streamsize overlap = 256;
  const RE2 marker(pattern, RE2::Latin1);
  std::ifstream in(file, std::ios::binary);
  std::string chunk(4, '\0');
  if (!in.read(chunk.data(), std::ssize(chunk)) || chunk != "\177ELF") return false;
  chunk.resize(chunk_bytes);
  while (in.read(chunk.data(), chunk_bytes).gcount() > 0) {
    if (RE2::PartialMatch({chunk.data(), static_cast<std::size_t>(in.gcount())}, marker))
      return true;
    in.seekg(-overlap, std::ios::cur);
  }
  return false;
}

std::string escape_regex(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\.[()*+?{|^$").find(letter) != std::string::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

void throw_without_results(const Captured& process) {
  if (process.failure) throw Failure(*process.failure);
  Failure failure(Status::error, "it reported no time for this benchmark");
  system::OutputTail log;
  log.append(process.printed);
  failure.log = log.text();
  throw std::move(failure);
}

}  // namespace decodebench::suites
