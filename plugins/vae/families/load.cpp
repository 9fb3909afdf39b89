#include "vae/families/load.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <regex>
#include <tuple>

#include "diskcache/diskcache.hpp"
#include "vae/families/families.hpp"

namespace vae {

namespace fs = std::filesystem;
namespace tensorfile = decodebench::tensorfile;

std::string hash_file(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::vector<char> chunk(1U << 20U);
  XXH64_hash_t hash = 0;
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    hash = XXH3_64bits_withSeed(chunk.data(), static_cast<std::size_t>(in.gcount()), hash);
  return fmt::format("{:016x}", hash);
}

namespace {

/// The seeded weights of all named models fit together, so none is evicted while a run uses it.
constexpr std::uintmax_t weights_capacity = std::uintmax_t{32} << 30U;

/// Returns the index beside a shard, such as "model.safetensors.index.json" for
/// "model-00001-of-00002.safetensors". Any other file is returned as it is.
fs::path index_of_shard(const fs::path& file) {
  static const std::regex shard(R"((.*?)(\.\w+)?-\d{5}-of-\d{5}(\.\w+)?\.safetensors)");
  const std::string name = file.filename();
  std::smatch parts;
  if (!std::regex_match(name, parts, shard)) return file;
  const fs::path index = file.parent_path() / fmt::format("{}.safetensors.index{}{}.json",
                                                          parts.str(1), parts.str(2), parts.str(3));
  std::error_code ignored;
  return fs::exists(index, ignored) ? index : file;
}

/// Returns the names of the families that have a trait.
std::vector<std::string_view> families_with(bool Family::* trait) {
  std::vector<std::string_view> names;
  for (const Family* family : families()) {
    if (family->*trait) names.emplace_back(family->name);
  }
  return names;
}

/// Returns null for an autoencoder that only diffusers can load.
const Family* family_of(const Graph& graph) {
  for (const Family* family : families()) {
    if (family->name == graph.family) return family;
  }
  return nullptr;
}

/// Returns the model of that name and its family, or two nulls.
std::pair<const Family*, const NamedModel*> find_model(const std::string& name) {
  for (const Family* family : families()) {
    for (const NamedModel& model : family->models) {
      if (model.name == name) return {family, &model};
    }
  }
  return {};
}

/// Refuses the well-known decoders that no family covers. It reads only the tensors' names.
void refuse_known_strangers(const tensorfile::Reader& reader, const std::string& prefix) {
  struct Stranger {
    std::vector<const char*> tensors;
    const char* description;
  };
  constexpr const char* hunyuan = "a decoder of HunyuanVideo's kind, whose attention spans frames";
  constexpr const char* causal_conv = "conv_in.conv.weight";
  static const std::vector<Stranger> strangers{
      {{"transformer_blocks.0.scale1"}, "MiniMax H3's decoder, a transformer"},
      {{"conv_in_x_t.weight"}, "LTX 2.5's diffusion decoder, which denoises random pixels"},
      {{causal_conv, "mid.attn_1.q.weight"}, hunyuan},
      {{causal_conv, "mid_block.attentions.0.to_q.weight"}, hunyuan}};
  const auto has = [&](const char* name) { return reader.contains(prefix + "decoder." + name); };
  for (const Stranger& stranger : strangers) {
    if (std::ranges::all_of(stranger.tensors, has)) {
      throw tensorfile::Error(fmt::format("{} is {}, and that is not supported",
                                          reader.path().c_str(), stranger.description));
    }
  }
}

Graph find_decoder(tensorfile::Reader& reader, Description& config) {
  for (const Family* family : families()) {
    if (family->restore_names != nullptr) family->restore_names(reader);
  }
  // A whole checkpoint holds its autoencoder under a prefix.
  for (const std::string prefix : {"", "first_stage_model.", "vae."}) {
    refuse_known_strangers(reader, prefix);
    for (const Family* family : families()) {
      if (std::optional<Graph> graph = family->load(reader, prefix, config))
        return std::move(*graph);
    }
    for (const Family* family : families()) {
      if (family->video_lookalike != nullptr && reader.contains(prefix + family->video_lookalike))
        throw tensorfile::Error(reader.path().string() + " is a video decoder, but " +
                                no_video_family());
    }
  }
  std::set<std::string> names;
  for (const Family* family : families()) names.insert(family->name);
  throw tensorfile::Error(
      fmt::format("{} holds no {} or {} decoder{}", reader.path().c_str(),
                  fmt::join(names.begin(), --names.end(), ", "), *names.rbegin(),
                  reader.entries().empty()
                      ? ""
                      : "; its first tensor is '" + reader.entries().begin()->first + "'"));
}

}  // namespace

std::string no_video_family() {
  return fmt::format("neither {}'s", fmt::join(families_with(&Family::is_video), "'s nor "));
}

std::string model_names() {
  std::string names;
  for (const Family* family : families()) {
    for (const NamedModel& model : family->models) names.append("|").append(model.name);
  }
  return names.substr(1);
}

fs::path synthetic_weights(const std::string& name, const fs::path& cache) {
  const Family* family = nullptr;
  const NamedModel* model = nullptr;
  std::tie(family, model) = find_model(name);
  if (model == nullptr) throw tensorfile::Error("there is no model called " + name);
  return decodebench::DiskCache(cache / "weights", weights_capacity)
      .file(fmt::format("{}.safetensors", model->file),
            [&](std::ostream& out) { tensorfile::write(out, family->seed(*model)); });
}

LatentScaling latent_scaling_of(const std::string& name) {
  const NamedModel* model = find_model(name).second;
  if (model == nullptr || model->scale == 0) return {};
  return {{1 / model->scale}, {model->shift}};
}

bool is_for_stills(const std::string& name) {
  const NamedModel* model = find_model(name).second;
  return model != nullptr && model->is_still;
}

bool has_padding_choice(const Graph& graph) {
  const Family* family = family_of(graph);
  return family != nullptr && family->has_padding_choice;
}

std::string families_with_padding_choice() {
  return fmt::format("{}", fmt::join(families_with(&Family::has_padding_choice), " and "));
}

fs::path find_weights(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return index_of_shard(path);
  for (const fs::path& folder : {path / "vae", path}) {
    for (const char* ending : {".safetensors", ".safetensors.index.json", ".fp16.safetensors",
                               ".safetensors.index.fp16.json", ".bf16.safetensors",
                               ".safetensors.index.bf16.json", ".bin"}) {
      fs::path file = folder / (std::string("diffusion_pytorch_model") + ending);
      if (fs::exists(file, ignored)) return file;
    }
  }
  throw tensorfile::Error(path.string() +
                          " holds no diffusion_pytorch_model.safetensors; name the file itself");
}

Model load_model(const fs::path& file) {
  tensorfile::Reader reader(file);
  Description config(reader);
  Model model{find_decoder(reader, config), reader.files(), config.unknown_keys(), config.remarks};
  if (!config.file().empty()) model.files.push_back(config.file());
  return model;
}

Graph load_graph(const fs::path& file) { return load_model(file).graph; }

std::string fingerprint(const Graph& graph) {
  const Family* family = family_of(graph);
  const std::int64_t family_groups = family != nullptr ? family->default_groups : 0;
  std::vector<std::uint64_t> parts;
  for (const Layer& layer : graph.layers) {
    for (const std::vector<float>* values : {&layer.weight, &layer.bias}) {
      if (!values->empty())
        parts.push_back(XXH3_64bits(values->data(), values->size() * sizeof(float)));
    }
    if (layer.reflects) parts.push_back(1);
    if (layer.op == Op::frame_stack && layer.frame_stack.repeats_ends)
      parts.push_back(static_cast<std::uint64_t>(layer.frame_stack.lag));
    if (family_groups > 0 && layer.op == Op::group_norm && layer.groups != family_groups)
      parts.push_back(static_cast<std::uint64_t>(layer.groups));
  }
  const XXH128_hash_t hash = XXH3_128bits(parts.data(), parts.size() * sizeof(std::uint64_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace vae
