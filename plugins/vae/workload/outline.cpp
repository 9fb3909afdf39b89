#include "vae/workload/outline.hpp"

#include <fmt/format.h>

#include <map>

#include "tensorfile/safetensors.hpp"
#include "vae/families/load.hpp"
#include "vae/workload/foreign.hpp"
#include "vae/workload/outline_cache.hpp"

namespace vae {
namespace {

using decodebench::plugin::Case;

Outline read_outline(const std::filesystem::path& file, const Case& item) try {
  auto [graph, files, unknown_keys, remarks] = load_model(file);
  Outline outline{{}, fingerprint(graph), graph.parameter_count(), files, remarks};
  for (Layer& layer : graph.layers) layer.weight = std::vector<float>();
  outline.graph = std::move(graph);
  if (!unknown_keys.empty()) {
    outline.remarks.push_back({fmt::format(
        "The model's description has keys that its class does not, which are ignored: {}.",
        fmt::join(unknown_keys, ", "))});
  }
  return outline;
} catch (const decodebench::tensorfile::Error& refusal) {
  return foreign_outline(file, refusal.what(), item.host.cache_folder());
}

/// Loads an outline from the disk cache, or else reads and caches it. `name` is a path, or the name
/// of a model with seeded weights.
Outline find_outline(const std::string& name, bool is_seeded, const Case& item) {
  const std::filesystem::path cache = item.host.cache_folder();
  const std::string key = is_seeded ? name : std::filesystem::absolute(name).string();
  if (std::optional<Outline> cached = load_cached_outline(cache, key)) return std::move(*cached);
  const auto began = std::chrono::system_clock::now();
  Outline outline =
      read_outline(is_seeded ? synthetic_weights(name, cache) : std::filesystem::path(key), item);
  cache_outline(cache, key, outline, began);
  return outline;
}

/// Memoises find_outline, since most of a campaign's cases share their weights. With `check_files`,
/// a file that has changed is read again.
const Outline& memoised_outline(const std::string& name, bool is_seeded, const Case& item,
                                bool check_files) {
  static std::map<std::pair<std::string, bool>, std::pair<Outline, std::vector<std::int64_t>>> memo;
  auto& [outline, stamps] = memo[{name, is_seeded}];
  if (stamps.empty() || (check_files && stamps != file_stamps(outline.files))) {
    outline = find_outline(name, is_seeded, item);
    stamps = file_stamps(outline.files);
  }
  return outline;
}

}  // namespace

const Outline& outline_of(const Case& item) {
  return memoised_outline(item.parameters.text("weights"), false, item, false);
}

const Outline& resolve_weights(const Case& item) try {
  const decodebench::plugin::Arguments& parameters = item.parameters;
  const bool has_weights = parameters.has("weights");
  if (parameters.given("weights_folder")) {
    throw decodebench::plugin::Invalid("weights_folder",
                                       "weights_folder is filled in; name the folder in 'weights'");
  }
  const std::string name =
      has_weights ? find_weights(parameters.text("weights")).string() : parameters.text("model");
  const Outline& outline = memoised_outline(name, !has_weights, item, true);
  const std::filesystem::path file =
      has_weights ? std::filesystem::path(name) : outline.files.front();
  item.host.parameter("weights", file.string());
  item.host.identity("weights", outline.hash);
  for (const std::filesystem::path& part : outline.files) item.host.file(part);
  if (!has_weights) {
    item.host.remark("The weights are synthetic: seeded noise of the model's true size.");
    return outline;
  }
  if (std::filesystem::is_directory(parameters.text("weights")))
    item.host.parameter("weights_folder", std::string(parameters.text("weights")));
  item.host.parameter("model", outline.graph.family);
  if (parameters.given("model") && item.file.empty())
    item.host.remark("'weights' is given, so 'model' is ignored.");
  for (const Remark& remark : outline.remarks) {
    if (!parameters.has(remark.settled_by)) item.host.remark(remark.text);
  }
  if (!outline.refusal.empty()) {
    item.host.parameter("refusal", outline.refusal);
    item.host.parameter("measure.reference", "diffusers");
  }
  return outline;
} catch (const decodebench::tensorfile::Error& error) {
  throw decodebench::plugin::Invalid("weights", error.what());
}

}  // namespace vae
