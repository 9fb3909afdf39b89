// The private extensions through which the Python package races functions. _abi.py mirrors them.
#pragma once

#include <decodebench/plugin.h>

#include <cstdint>

namespace decodebench::worker {

/// A variant's table for timing a function that takes arguments and returns its answer. Converting
/// those is not charged to the function.
struct Delivery {
  static constexpr const char* id = "decodebench.private.delivery";

  /// Called before `run` to make the function's arguments.
  dcb_status (*fetch)(const dcb_host* host, void* instance, const dcb_tensors* inputs);
  /// Called after `run` to copy the answer into the outputs. It sets `span` to the start and the
  /// end of the function's call, in nanoseconds on the steady clock, or to zeros to have all of
  /// `run` timed. DCB_INVALID means that the answer is wrong.
  dcb_status (*deliver)(const dcb_host* host, void* instance, std::int64_t* span);
  /// Serves protocol::MakeHardCall. It is null if the variant takes no hard inputs.
  dcb_status (*answer)(const dcb_host* host, void* instance, const char* arguments_file,
                       const char* answer_file);
};

/// A workload's table for hard inputs that travel in files.
struct HardCalls {
  static constexpr const char* id = "decodebench.private.hard_calls";

  /// Serves protocol::PrepareHardCall. It derives arrays from the ordinary `inputs`, and calls
  /// harden(context, arrays) to have the host's kinds applied to them. `fixed` names, with
  /// commas, the inputs that must keep their values.
  dcb_status (*prepare)(const dcb_host* host, const char* kind, const dcb_tensors* inputs,
                        const char* fixed, void (*harden)(const void*, const dcb_tensors*),
                        const void* context, const char* arguments_file);
  /// Serves protocol::JudgeHardCall. DCB_INVALID means that the answer is wrong. If a value is,
  /// the output is noted as the identity "output", and the coordinates as "index", with spaces.
  dcb_status (*judge)(const dcb_host* host, const char* answer_file, double float_limit,
                      double integer_limit);
};

}  // namespace decodebench::worker
