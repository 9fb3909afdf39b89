#include <sstream>

#include "tensorfile/safetensors.hpp"
#include "tests/fuzz/memory_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "vae/families/load.hpp"
#include "vae/graph/passes.hpp"

namespace decodebench::fuzz {

bool model(const std::string& bytes) {
  std::vector<tensorfile::FloatTensor> tensors;
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    tensorfile::FloatTensor& tensor = tensors.emplace_back();
    words >> tensor.name;
    std::erase_if(tensor.name, [](unsigned char letter) { return letter > 127; });
    std::size_t count = 1;
    for (std::uint16_t length = 0; words >> length && count * length < 20000;) {
      tensor.shape.push_back(length);
      count *= length;
    }
    tensor.values.resize(count);
  }
  std::ostringstream contents;
  tensorfile::write(contents, tensors);
  const MemoryFile file(contents.str());
  try {
    vae::Graph graph = vae::load_graph(file.path());
    vae::fold_upsampling(graph);
    vae::fuse_norm_activations(graph);
    vae::fuse_conv_epilogues(graph);
    return graph.flop({2, 3}) > 0;
  } catch (const tensorfile::Error&) {
    return false;
  }
}

}  // namespace decodebench::fuzz
