#include "vae/workload/outline_cache.hpp"

#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "diskcache/diskcache.hpp"
#include "vae/workload/this_library.hpp"

namespace vae {

// Only the fields that a loader sets are stored.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameStack, taps, lag, repeats_ends)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shuffle::Part, from, count, frame, row, column, step, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shuffle, space, time, parts, dropped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Layer, op, input, skip, output, activation, in_channels,
                                   channels, kernel, reflects, groups, epsilon, skips_first_frame,
                                   frame_stack, shuffle, name, bias)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LatentScaling, gain, offset, packed, takes_sampler_latent,
                                   comfyui_saves_sampler_latent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ClipLengths, latent_frames, frames, latent_step, step)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Graph, family, latent_channels, layers, is_video, latent_scaling,
                                   stated_lengths)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, text, settled_by)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline, graph, hash, parameters, files, remarks, refusal)

namespace {

constexpr std::size_t numbers_in_stamp = 4;

/// Stamps the files, this library, and a config.json that may yet appear beside the weights.
std::vector<std::int64_t> dependency_stamps(std::vector<std::filesystem::path> files) {
  files.insert(files.end(), {files.at(0).parent_path() / "config.json", this_library()});
  return file_stamps(files);
}

}  // namespace

std::vector<std::int64_t> file_stamps(const std::vector<std::filesystem::path>& files) {
  std::vector<std::int64_t> stamps;
  for (const std::filesystem::path& file : files) {
    struct stat now{};
    ::stat(file.c_str(), &now);
    stamps.insert(stamps.end(), {now.st_ctim.tv_sec, now.st_ctim.tv_nsec,
                                 static_cast<std::int64_t>(now.st_ino), now.st_size});
  }
  return stamps;
}

std::optional<Outline> load_cached_outline(const std::filesystem::path& cache,
                                           const std::string& name) try {
  const auto bytes = decodebench::DiskCache(cache / "outlines").find("own " + name);
  if (!bytes) return std::nullopt;
  const auto cached = nlohmann::json::from_cbor(*bytes);
  Outline outline = cached.at("outline");
  if (cached.at("stamps") != dependency_stamps(outline.files)) return std::nullopt;
  return outline;
} catch (const std::exception&) {
  return std::nullopt;
}

void cache_outline(const std::filesystem::path& cache, const std::string& name,
                   const Outline& outline, std::chrono::system_clock::time_point began) {
  const std::vector<std::int64_t> stamps = dependency_stamps(outline.files);
  for (std::size_t i = 0; i < stamps.size(); i += numbers_in_stamp) {
    // A file's times are coarse, so one that has just changed could change again unseen.
    if (stamps[i] + 2 >= std::chrono::system_clock::to_time_t(began)) return;
  }
  std::string bytes;
  nlohmann::json::to_cbor({{"outline", outline}, {"stamps", stamps}}, bytes);
  decodebench::DiskCache(cache / "outlines").store("own " + name, bytes);
}

}  // namespace vae
