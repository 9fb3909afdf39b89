#include "vae/families/load.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>

#include "vae/families/families.hpp"

namespace vae {

namespace fs = std::filesystem;
namespace tensorfile = decodebench::tensorfile;

namespace {

fs::path seeded_file(const Family& family, const Family::Model& model, const fs::path& cache) {
  fs::path file = cache / "weights" / fmt::format("{}.safetensors", model.file);
  try {
    return tensorfile::Reader(file).path();
  } catch (const tensorfile::Error&) {  // NOLINT(bugprone-empty-catch): absent or cut short
  }

  // Renamed when whole, since other processes may be after the same file.
  const fs::path partial = fmt::format("{}.{}.partial", file.c_str(), ::getpid());
  std::error_code ignored;
  fs::create_directories(file.parent_path(), ignored);
  std::ofstream out(partial, std::ios::binary);
  if (out) tensorfile::write(out, family.seed(model.latent_channels));
  if (!out.flush()) {
    const std::string reason = std::generic_category().message(errno);
    fs::remove(partial, ignored);
    throw std::runtime_error(fmt::format(
        "cannot write {}: {}; set DECODEBENCH_CACHE to another folder", file.c_str(), reason));
  }
  fs::rename(partial, file);
  return file;
}

}  // namespace

std::string model_names() {
  std::string names;
  for (const Family& family : families()) {
    for (const Family::Model& model : family.models) names.append("|").append(model.name);
  }
  return names.substr(1);
}

fs::path synthetic_weights(const std::string& name, const fs::path& cache) {
  for (const Family& family : families()) {
    for (const Family::Model& model : family.models) {
      if (model.name == name) return seeded_file(family, model, cache);
    }
  }
  throw tensorfile::Error("there is no model called " + name);
}

fs::path find_weights(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return path;
  for (const fs::path& folder : {path / "vae", path}) {
    for (const char* ending : {".safetensors", ".fp16.safetensors", ".bin"}) {
      fs::path file = folder / (std::string("diffusion_pytorch_model") + ending);
      if (fs::exists(file, ignored)) return file;
    }
  }
  throw tensorfile::Error(path.string() +
                          " holds no diffusion_pytorch_model.safetensors; name the file itself");
}

Graph load_graph(const fs::path& file) {
  tensorfile::Reader reader(file);
  for (const std::string prefix : {"", "first_stage_model.", "vae."}) {
    for (const Family& family : families()) {
      if (std::optional<Graph> graph = family.load(reader, prefix)) return std::move(*graph);
    }
    if (reader.contains(prefix + "decoder.conv_in.conv.weight")) {
      throw tensorfile::Error(file.string() + " is a video decoder, but not Wan 2.1's");
    }
  }
  std::set<std::string> names;
  for (const Family& family : families()) names.insert(family.name);
  throw tensorfile::Error(
      fmt::format("{} holds no {} or {} decoder{}", file.c_str(),
                  fmt::join(names.begin(), --names.end(), ", "), *names.rbegin(),
                  reader.entries().empty()
                      ? ""
                      : "; its first tensor is '" + reader.entries().begin()->first + "'"));
}

std::string fingerprint(const Graph& graph) {
  std::vector<std::uint64_t> parts;
  for (const Layer& layer : graph.layers) {
    for (const std::vector<float>* values : {&layer.weight, &layer.bias}) {
      if (!values->empty())
        parts.push_back(XXH3_64bits(values->data(), values->size() * sizeof(float)));
    }
  }
  const XXH128_hash_t hash = XXH3_128bits(parts.data(), parts.size() * sizeof(std::uint64_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace vae
