// What plugins say of themselves, copied into values that can leave the worker.
#pragma once

#include <decodebench/plugin.h>

#include <cstdint>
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
  std::string interpreter;  ///< as in LibraryInfo
};

/// See dcb_knob.
struct KnobInfo {
  std::string name;
  std::vector<std::string> values;
};

/// See dcb_task.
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
  std::string interpreter;  ///< as in LibraryInfo
  std::vector<KnobInfo> knobs = {};
};

struct LibraryInfo {
  std::string path;
  std::string hash;  ///< of the file, and of `companions`
  std::string name;
  std::string version;
  std::vector<DeviceInfo> devices;
  std::vector<WorkloadInfo> workloads;
  std::vector<VariantInfo> variants;
  std::uint32_t build = 0;  ///< DCB_BUILD_*
  std::string interpreter;  ///< that runs a Python file; empty for a shared library
  Paths companions = {};    ///< the libraries and modules that it loads, except the system's
  Stamps stamps = {};       ///< of the file and its companions, when they were hashed
  Seconds start_up{};       ///< of a worker that loads it
};

inline bool is_script(const std::string& library) { return library.ends_with(".py"); }

/// "without optimisation", "with a sanitizer"; empty for a build that is fit to be timed.
inline std::string debug_build(std::uint32_t build) {
  if ((build & DCB_BUILD_SANITIZED) != 0) return "with a sanitizer";
  return (build & DCB_BUILD_UNOPTIMISED) != 0 ? "without optimisation" : "";
}

/// One device of its kind.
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
  std::optional<std::size_t> starts_as = {};  ///< the input that an in-place output is a copy of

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

/// The notes of one call, by kind. See DCB_NOTE_PARAMETER and its fellows.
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

/// The user's `input`.
struct InputFile {
  std::string path;
  std::string tensor;  ///< empty for all of them
};

/// A case as its workload resolved it.
struct Problem {
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
  dcb_problem work{};
  Notes notes;
  bool own_comparison = false;  ///< it has DCB_COMPARISON
};

/// One call's inputs. The seed makes them; or, with the user's `input`, it varies that.
struct InputChoice {
  std::uint64_t seed = 0;
  double noise = 0;  ///< the share by which floating-point values move
  bool varies_integers = false;

  bool operator==(const InputChoice&) const = default;
};

}  // namespace decodebench
