// Has the first Vulkan driver compile the shaders that tests/vulkan/stand_in.cpp saved. It needs no
// memory and runs nothing, so the driver's GPU need not exist.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <span>

#include "devices/vulkan/shaders.hpp"

int main(int argc, char** argv) try {
  vulkan::Context context(0);
  vulkan::Queue queue(context);
  vulkan::Shaders shaders(context, queue);
  for (const char* file : std::span(argv, argc).subspan(1)) {
    std::vector<std::uint32_t> words(std::filesystem::file_size(file) / 4);
    std::ifstream(file, std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()), 4 * std::ssize(words));
    const std::span code = std::span(words).subspan(2 + words.at(1));
    shaders.make({code.data(), code.size_bytes(), &words[2], words[1], words[0]});
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
