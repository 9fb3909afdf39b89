#include "core/worker/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/protocol/messages.hpp"
#include "tensorfile/safetensors.hpp"

namespace decodebench::worker {
namespace {

// If no tensor is named, all are read, so a checkpoint given by mistake could fill the memory.
constexpr std::size_t max_unnamed_tensors = 64;

[[noreturn]] void refuse_input(const std::string& message) {
  Failure failure(Status::error, message);
  failure.bad_input = true;
  failure.subject = "input";
  throw failure;
}

void add_tensor(FileTensors& tensors, tensorfile::Reader& file, const std::string& name) {
  const tensorfile::Entry& entry = file.entry(name);
  TensorSpec spec{.name = name, .shape = entry.shape};
  if (entry.is_float()) {
    const std::vector<float> values = file.floats(name);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      refuse_input(fmt::format("'{}' in {} holds NaN or infinity", name, file.path().c_str()));
    }
    const auto bytes = std::as_bytes(std::span(values));
    tensors.data.emplace_back(bytes.begin(), bytes.end());
  } else {
    const std::string bits = entry.dtype.substr(entry.dtype.empty() ? 0 : 1);
    const bool is_signed = entry.dtype.starts_with('I');
    if (!(is_signed || entry.dtype.starts_with('U')) ||
        (bits != "8" && bits != "16" && bits != "32" && bits != "64")) {
      refuse_input(fmt::format("'{}' in {} is of type {}, which cannot be an input", name,
                               file.path().c_str(), entry.dtype));
    }
    spec.code = is_signed ? DCB_DTYPE_INT : DCB_DTYPE_UINT;
    spec.bits = static_cast<std::uint8_t>(std::stoi(bits));
    tensors.data.push_back(file.bytes(name));
  }
  tensors.specs.push_back(std::move(spec));
}

}  // namespace

FileTensors read_input_file(const InputFile& input) try {
  tensorfile::Reader file(input.path);
  std::vector<std::string> names;
  for (const auto& [name, entry] : file.entries()) names.push_back(name);
  if (names.empty()) refuse_input(input.path + " holds no tensors");
  if (!input.tensor.empty()) {
    if (!file.contains(input.tensor)) {
      names.resize(std::min(names.size(), max_unnamed_tensors));
      refuse_input(fmt::format("{} has no tensor '{}'; {}", input.path, input.tensor,
                               suggest(input.tensor, names)));
    }
    // Read the named tensor first, and then the empty ones, which formats use as markers.
    std::erase_if(names, [&](const std::string& name) {
      return name == input.tensor || file.entry(name).bytes > 0;
    });
    names.insert(names.begin(), input.tensor);
  } else if (names.size() > max_unnamed_tensors) {
    refuse_input(
        fmt::format("{} holds {} tensors; name one, as FILE:TENSOR", input.path, names.size()));
  }
  FileTensors tensors;
  for (const std::string& name : names) add_tensor(tensors, file, name);
  return tensors;
} catch (const tensorfile::Error& error) {
  refuse_input(error.what());
}

std::size_t match_input(const FileTensors& file, const TensorSpec& wanted) {
  const auto has_values = [](const TensorSpec& spec) { return spec.size() > 0; };
  const TensorSpec* found = std::ranges::count_if(file.specs, has_values) == 1
                                ? &*std::ranges::find_if(file.specs, has_values)
                                : find_named(file.specs, wanted.name);
  if (found == nullptr) {
    refuse_input(fmt::format("the input file has no tensor '{}'; name one of {}, as FILE:TENSOR",
                             wanted.name, join(names_of(file.specs), ", ")));
  }
  if (found->shape != wanted.shape) {
    refuse_input(fmt::format("input '{}' has shape {}, but the case needs {}", found->name,
                             fmt::join(found->shape, "x"), fmt::join(wanted.shape, "x")));
  }
  if (found->code != wanted.code || found->bits != wanted.bits) {
    refuse_input(fmt::format("input '{}' is not of the type that the workload takes", found->name));
  }
  return static_cast<std::size_t>(found - file.specs.data());
}

}  // namespace decodebench::worker
