// Reads the tensors of the file that the user gives as `input`.
#pragma once

#include <vector>

#include "core/protocol/descriptions.hpp"

namespace decodebench::worker {

struct FileTensors {
  std::vector<TensorSpec> specs;
  std::vector<std::vector<std::byte>> data;
};

/// Reads the file, converting floating-point tensors to fp32. A Failure has the subject `input`.
FileTensors read_input_file(const InputFile& input);

/// Returns the index of the file's tensor to use for `wanted`: its only non-empty tensor, or else
/// the one with the same name. Throws a Failure if the shape or the type differs.
std::size_t match_input(const FileTensors& file, const TensorSpec& wanted);

}  // namespace decodebench::worker
