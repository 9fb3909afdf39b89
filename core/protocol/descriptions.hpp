// Copies of plugins' descriptors, tensors and notes, as values that can be sent out of the worker.
#pragma once

#include <decodebench/plugin.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/base/stamps.hpp"
#include "core/base/units.hpp"
#include "core/base/value.hpp"

namespace decodebench {

/// A workload's parameter, a variant's option or a case's setting. See dcb_parameter.
struct ParameterInfo {
  std::string name;
  std::int32_t type = DCB_TYPE_TEXT;
  std::string help;
  std::optional<std::string> default_text = {};
  std::vector<std::string> words = {};
  double minimum = 0;
  double maximum = 0;
  bool required = false;
  bool adjustable = false;
  std::optional<std::string> exact_text = {};
};

struct DeviceInfo {
  std::string library;
  std::string name;
  std::string help;
};

struct WorkloadInfo {
  std::string library;
  std::string name;
  std::string help;
  std::vector<ParameterInfo> parameters;
  Numbers tolerances;
  std::string reference;
  std::vector<std::string> check_cases;
  std::string interpreter;  ///< see LibraryInfo
};

/// An option that the tuner may vary. See dcb_knob.
struct KnobInfo {
  std::string name;
  std::vector<std::string> values;
};

/// A part of a case that is tuned on its own. See dcb_task.
struct TaskInfo {
  std::string name;
  std::string workload;
  std::string parameters;
  double weight = 1;
};

struct VariantInfo {
  std::string library;
  std::string workload;
  std::string name;
  std::string device;
  std::string help;
  std::vector<ParameterInfo> options;
  std::string interpreter;  ///< see LibraryInfo
  std::vector<KnobInfo> knobs = {};
};

struct LibraryInfo {
  std::string path;
  std::string hash;  ///< covers the file and its companions
  std::string name;
  std::string version;
  std::vector<DeviceInfo> devices;
  std::vector<WorkloadInfo> workloads;
  std::vector<VariantInfo> variants;
  std::uint32_t build = 0;  ///< DCB_BUILD_*
  std::string interpreter;  ///< the Python that runs it; empty for a shared library
  Paths companions = {};    ///< the non-system libraries and modules that it loads
  Stamps stamps = {};       ///< the state of those files when they were hashed
  Seconds start_up{};       ///< the time to start a worker and load the library
};

inline bool is_python_file(const std::string& library) { return library.ends_with(".py"); }

/// Says why a build is unfit for timing, as in "with a sanitizer". Returns "" if it is fit.
inline std::string debug_build_reason(std::uint32_t build) {
  if ((build & DCB_BUILD_SANITIZED) != 0) return "with a sanitizer";
  return (build & DCB_BUILD_UNOPTIMISED) != 0 ? "without optimisation" : "";
}

/// Identifies one device, such as the second GPU of the `hip` plugin.
struct DeviceChoice {
  std::string library;
  std::string name;
  std::int32_t index = 0;
};

struct TensorSpec {
  std::string name;
  std::uint8_t code = DCB_DTYPE_FLOAT;
  std::uint8_t bits = 32;
  std::vector<std::int64_t> shape;
  std::optional<std::size_t> in_place_input =
      {};  ///< for an in-place output, the index of its input

  [[nodiscard]] std::size_t size() const {
    std::size_t count = 1;
    for (const std::int64_t length : shape) count *= static_cast<std::size_t>(length);
    return count;
  }
  [[nodiscard]] std::size_t bytes() const { return size() * (bits / 8U); }
  [[nodiscard]] bool is_float() const {
    return code == DCB_DTYPE_FLOAT || code == DCB_DTYPE_BFLOAT;
  }
  [[nodiscard]] bool is_fp32() const { return code == DCB_DTYPE_FLOAT && bits == 32; }
  bool operator==(const TensorSpec&) const = default;
};

/// What a plugin noted during one call. There is a field for each DCB_NOTE_* kind.
struct Notes {
  Values parameters;
  Texts identity;
  std::vector<std::string> remarks;
  std::string precision = "fp32";
  Numbers counters;
  Numbers spans;
  Paths files;
  NumberList layers;
};

/// The file that the user gives as `input`.
struct InputFile {
  std::string path;
  std::string tensor;  ///< empty to read all the tensors
};

/// An input that a workload offers for finding shortcuts. See dcb_hard_input.
struct HardInput {
  std::string kind;
  std::string help;
  std::string parameters;
  bool is_quick = false;
  bool is_optional = false;
};

/// The values that the user allows one input to take in hard inputs. The bounds are inclusive.
struct Domain {
  std::string name;  ///< the input's name
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool excludes_zero = false;
  bool is_fixed = false;  ///< whether it keeps its ordinary values

  bool operator==(const Domain&) const = default;
};

/// Determines how ordinary inputs are made into a hard one.
struct HardChoice {
  std::string kind;
  std::vector<Domain> domains;
  /// Only this many inputs, counted from the first, may have their signs changed.
  std::size_t signed_inputs = 0;

  bool operator==(const HardChoice&) const = default;
};

/// A case as its workload resolved it.
struct Problem {
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  dcb_problem work{};
  Notes notes;
  bool has_own_comparison = false;  ///< whether the workload has DCB_COMPARISON
  std::vector<HardInput> hard_inputs = {};
  /// Whether the variants are Python functions, whose hard inputs need not fit the tensors.
  bool calls_functions = false;
};

/// Determines one call's inputs. The seed generates them, or perturbs the user's `input`.
struct InputChoice {
  std::uint64_t seed = 0;
  double noise = 0;  ///< the relative change of floating-point values
  bool varies_integers = false;
  std::optional<HardChoice> hard = {};  ///< if set, the noise is applied to the hard input

  bool operator==(const InputChoice&) const = default;
};

}  // namespace decodebench
