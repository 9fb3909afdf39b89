// The tensors of a user's `input`.
#pragma once

#include <vector>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

struct FileTensors {
  std::vector<TensorSpec> specs;
  std::vector<std::vector<std::byte>> data;
};

/// Floating-point tensors become fp32. Throws a Failure that blames `input`.
FileTensors read_input_file(const InputFile& input);

/// The index of the tensor that serves as `wanted`: the one of that name, or else the only one.
std::size_t match_input(const FileTensors& file, const TensorSpec& wanted);

}  // namespace decodebench::worker
