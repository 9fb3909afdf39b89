#include "vae/workload/outline.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <map>

#include "tensorfile/safetensors.hpp"
#include "vae/families/load.hpp"
#include "vae/workload/foreign.hpp"

namespace vae {
namespace {

using decodebench::plugin::Case;

std::vector<std::int64_t> stamps_of(const std::vector<std::filesystem::path>& files) {
  std::vector<std::int64_t> stamps;
  for (const std::filesystem::path& file : files) {
    struct stat now{};
    ::stat(file.c_str(), &now);
    stamps.insert(stamps.end(), {static_cast<std::int64_t>(now.st_ino), now.st_size,
                                 now.st_ctim.tv_sec, now.st_ctim.tv_nsec});
  }
  return stamps;
}

Outline read_outline(const std::filesystem::path& file, const Case& item) try {
  auto [graph, files, unknown_keys, remarks] = load_model(file);
  Outline outline{{}, fingerprint(graph), graph.parameter_count(), files, remarks};
  for (Layer& layer : graph.layers) layer.weight = std::vector<float>();
  outline.graph = std::move(graph);
  if (!unknown_keys.empty()) {
    outline.remarks.push_back(fmt::format(
        "The model's description has keys that its class does not, which are ignored: {}.",
        fmt::join(unknown_keys, ", ")));
  }
  return outline;
} catch (const decodebench::tensorfile::Error& refusal) {
  return foreign_outline(file, refusal.what(), item.host.cache_folder());
}

/// Remembered, since most of a campaign's cases share their weights. With `as_it_is_now`, a file
/// that has changed is read again.
const Outline& remembered_outline(const std::filesystem::path& file, const Case& item,
                                  bool as_it_is_now) {
  static std::map<std::filesystem::path, std::pair<Outline, std::vector<std::int64_t>>> known;
  if (!known.contains(file) ||
      (as_it_is_now && known.at(file).second != stamps_of(known.at(file).first.files))) {
    const Outline outline = read_outline(file, item);
    known[file] = {outline, stamps_of(outline.files)};
  }
  return known.at(file).first;
}

}  // namespace

const Outline& outline_of(const Case& item) {
  return remembered_outline(item.parameters.text("weights"), item, false);
}

const Outline& resolve_weights(const Case& item) try {
  const decodebench::plugin::Arguments& given = item.parameters;
  const bool own = given.has("weights");
  if (given.given("weights_folder")) {
    throw decodebench::plugin::Invalid("weights_folder",
                                       "weights_folder is filled in; name the folder in 'weights'");
  }
  // Each model's seeded weights are checked once, since that reads them whole.
  static std::map<std::string, std::filesystem::path> seeded;
  const std::string model = given.text("model");
  if (!own && !seeded.contains(model))
    seeded[model] = synthetic_weights(model, item.host.cache_folder());
  const std::filesystem::path file = own ? find_weights(given.text("weights")) : seeded.at(model);
  const Outline& outline = remembered_outline(file, item, true);
  item.host.parameter("weights", file.string());
  item.host.identity("weights", outline.hash);
  for (const std::filesystem::path& part : outline.files) item.host.file(part);
  if (!own) {
    item.host.remark("The weights are synthetic: seeded noise of the model's true size.");
    return outline;
  }
  if (std::filesystem::is_directory(given.text("weights")))
    item.host.parameter("weights_folder", std::string(given.text("weights")));
  item.host.parameter("model", outline.graph.family);
  if (given.given("model") && item.file.empty())
    item.host.remark("'weights' is given, so 'model' is ignored.");
  for (const std::string& remark : outline.remarks) {
    if (!given.has("padding") || remark.find("'padding") == std::string::npos)
      item.host.remark(remark);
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
