#include "vae/workload/foreign.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>

#include "diskcache/diskcache.hpp"
#include "tensorfile/safetensors.hpp"
#include "vae/families/load.hpp"
#include "vae/workload/this_library.hpp"

namespace vae {
namespace {

/// Returns the interpreter. $DECODEBENCH_PYTHON may name a program or a virtual environment.
std::string python_program() {
  const char* named = std::getenv("DECODEBENCH_PYTHON");
  if (named == nullptr || *named == '\0') return "python3";
  const std::filesystem::path inside = std::filesystem::path(named) / "bin/python";
  std::error_code ignored;
  return std::filesystem::exists(inside, ignored) ? inside.string() : named;
}

/// Runs the Python package's foreign.py, and returns its JSON answer or its error's last line.
std::string ask_diffusers(std::string weights) {
  std::string program = python_program();
  std::string script =
      this_library().parent_path().parent_path() / "python/decodebench/vae/rivals/foreign.py";
  const std::array<char*, 4> argv{program.data(), script.data(), weights.data(), nullptr};
  const int output = ::memfd_create("outline", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    ::posix_spawn_file_actions_adddup2(&actions, output, stream);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  while (error == 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  std::string last =
      error != 0 ? std::generic_category().message(error) : "it ended without a word";
  std::ifstream lines(fmt::format("/proc/self/fd/{}", output));
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !last.starts_with('{')) last = line;
  }
  ::close(output);
  return last;
}

}  // namespace

Outline foreign_outline(const std::filesystem::path& file, const std::string& refusal,
                        const std::filesystem::path& cache) {
  namespace fs = std::filesystem;
  using Error = decodebench::tensorfile::Error;
  const fs::path folder = file.parent_path();
  const auto config = nlohmann::json::parse(std::ifstream(folder / "config.json"), nullptr, false);
  const auto holds_weights = [](const fs::path& path) {
    return path.filename().string().starts_with("diffusion_pytorch_model");
  };
  // Pickled files are never loaded.
  if (!holds_weights(file) || file.extension() == ".bin" || !config.contains("_class_name") ||
      !config["_class_name"].is_string())
    throw Error(refusal);

  Outline outline{.files = decodebench::tensorfile::Reader(file).files()};
  outline.files.push_back(folder / "config.json");
  std::string hashes;
  for (const fs::path& part : outline.files) hashes += hash_file(part);
  outline.hash = fmt::format("{:016x}", XXH3_64bits(hashes.data(), hashes.size()));

  decodebench::DiskCache outlines(cache / "outlines");
  const std::string key = "foreign shapes " + outline.hash;
  auto shapes = nlohmann::json::parse(outlines.find(key).value_or(""), nullptr, false);
  if (!shapes.is_object()) {
    const std::string reply = ask_diffusers(file);
    shapes = nlohmann::json::parse(reply, nullptr, false);
    if (!shapes.is_object()) {
      throw Error(
          fmt::format("{}. Nor could diffusers decode with it, under {}: {}. --interpreter names "
                      "another Python",
                      refusal, python_program(), reply));
    }
    outlines.store(key, reply);
  }
  const std::string kind = config["_class_name"];
  outline.graph = {.family = kind,
                   .latent_channels = shapes.at("latent_channels"),
                   .layers = {{.op = Op::shuffle,
                               .input = latent_value,
                               .output = 1,
                               .channels = shapes.at("channels"),
                               .shuffle = {shapes.at("scale")}}},
                   .is_video = shapes.at("is_video"),
                   .stated_lengths = {shapes.at("latent_frames"), shapes.at("frames"),
                                      shapes.at("latent_step"), shapes.at("step")}};
  outline.parameters = shapes.at("parameters");
  outline.remarks = {
      {fmt::format("Only diffusers can load this {}, so its decode is the reference.", kind)}};
  outline.refusal = fmt::format("it has no decoder for this {}: {}", kind, refusal);
  return outline;
}

}  // namespace vae
