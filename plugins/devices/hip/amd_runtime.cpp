// Defines the HIP functions that the bundled plugins call on AMD's platform. Each forwards to a
// runtime that is found at the first call, so the plugins link none. A PyTorch for ROCm brings its
// own runtime, of version 6 or 7, and a process must never hold two.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <link.h>

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace {

/// The kernels of one source file. The compiler announces them as the plugin loads, which is before
/// there is a runtime to tell.
struct Module {
  struct Kernel {
    const void* host_stub;
    char* name;
  };
  const void* code;
  std::vector<Kernel> kernels;
};

std::deque<Module>& modules() {
  static std::deque<Module> all;
  return all;
}

/// Returns the path of the runtime that this process has loaded, or "".
std::string loaded_runtime() {
  std::string path;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* found) {
        const std::string_view name = library->dlpi_name;
        if (!name.substr(name.rfind('/') + 1).starts_with("libamdhip64")) return 0;
        *static_cast<std::string*>(found) = name;
        return 1;
      },
      &path);
  return path;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Lists the files to try, in order. A user's plugin links the system's ROCm, so that comes before
/// the fallback, which is the runtime of a PyTorch that is not in this process.
std::vector<std::string> candidates() {
  for (const std::string& only : {loaded_runtime(), variable("DECODEBENCH_HIP_RUNTIME")}) {
    if (!only.empty()) return {only};
  }
  std::vector<std::string> files;
  const std::string root = variable("ROCM_PATH");
  std::vector<std::string> folders{"", "/opt/rocm/lib/"};  // "" has the loader search for it
  if (!root.empty()) folders.insert(folders.begin(), root + "/lib/");
  for (const std::string& folder : folders) {
    for (const int major : {HIP_VERSION_MAJOR, 7, 6})
      files.push_back(folder + "libamdhip64.so." + std::to_string(major));
  }
  const std::string fallback = variable("DECODEBENCH_FALLBACK_HIP_RUNTIME");
  if (!fallback.empty()) files.push_back(fallback);
  return files;
}

class Runtime {
 public:
  Runtime() {
    for (const std::string& file : candidates()) {
      library_ = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (library_ != nullptr) {
        file_ = file;
        problem_.clear();
        register_kernels();
        return;
      }
      // A usual place that has no such file is not worth a message.
      const char* const error = ::dlerror();
      if (file == variable("DECODEBENCH_HIP_RUNTIME") || exists(file)) problem_ = error;
    }
    if (!problem_.empty()) return;
    problem_ = exists("/dev/kfd") ? "there is no HIP runtime; install ROCm, or a PyTorch for ROCm"
                                  : "no driver for one is loaded";
  }

  /// Returns null if the function is missing, and then problem() says why.
  template <class Function>
  Function* find(const char* name) {
    void* const address = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
    if (address == nullptr && problem_.empty())
      problem_ = file_ + " lacks " + name + "; it must be from ROCm 6 or 7";
    return reinterpret_cast<Function*>(address);
  }

  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  static bool exists(const std::string& file) {
    std::error_code ignored;
    return std::filesystem::exists(file, ignored);
  }

  void register_kernels() {
    auto* const add_module = find<void**(const void*)>("__hipRegisterFatBinary");
    auto* const add_kernel =
        find<void(void**, const void*, char*, const char*, int, void*, void*, void*, void*, int*)>(
            "__hipRegisterFunction");
    if (add_module == nullptr || add_kernel == nullptr) {
      library_ = nullptr;
      return;
    }
    for (const Module& module : modules()) {
      void** const handle = add_module(module.code);
      for (const auto& [stub, name] : module.kernels)
        add_kernel(handle, stub, name, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    }
  }

  void* library_ = nullptr;
  std::string file_;
  std::string problem_;
};

Runtime& runtime() {
  // It is never destroyed, since other static objects make HIP calls as they are.
  static auto* const only = new Runtime;
  return *only;
}

}  // namespace

// The name passes through a second macro, because HIP's headers rename some functions by version.
#define NAME_OF(function) #function
#define FORWARD(function, parameters, arguments)                                        \
  hipError_t function parameters {                                                      \
    static auto* const real = runtime().find<hipError_t parameters>(NAME_OF(function)); \
    return real != nullptr ? real arguments : hipErrorSharedObjectInitFailed;           \
  }

// The names are HIP's and the compiler's.
// NOLINTBEGIN(*-reserved-identifier,readability-identifier-naming,readability-inconsistent-*)
extern "C" {

void** __hipRegisterFatBinary(const void* code) {
  return reinterpret_cast<void**>(&modules().emplace_back(Module{code, {}}));
}

void __hipRegisterFunction(void** module, const void* host_stub, char* name,
                           const char* /*the same name*/, int /*thread_limit*/, void* /*unused*/,
                           void* /*unused*/, void* /*unused*/, void* /*unused*/, int* /*unused*/) {
  reinterpret_cast<Module*>(module)->kernels.push_back({host_stub, name});
}

// Plugins are never unloaded, and at the process's exit the runtime is gone before this is called.
void __hipUnregisterFatBinary(void** /*module*/) {}

const char* hipGetErrorString(hipError_t error) {
  static auto* const real = runtime().find<const char*(hipError_t)>("hipGetErrorString");
  const bool is_ours = error == hipErrorSharedObjectInitFailed && !runtime().problem().empty();
  return is_ours || real == nullptr ? runtime().problem().c_str() : real(error);
}

// clang-format off
FORWARD(__hipPopCallConfiguration, (dim3* grid, dim3* block, size_t* shared, hipStream_t* stream),
        (grid, block, shared, stream))
FORWARD(__hipPushCallConfiguration, (dim3 grid, dim3 block, size_t shared, hipStream_t stream),
        (grid, block, shared, stream))
FORWARD(hipDeviceGetPCIBusId, (char* text, int length, int index), (text, length, index))
FORWARD(hipDeviceSynchronize, (), ())
FORWARD(hipDriverGetVersion, (int* version), (version))
FORWARD(hipEventCreate, (hipEvent_t* event), (event))
FORWARD(hipEventDestroy, (hipEvent_t event), (event))
FORWARD(hipEventElapsedTime, (float* time, hipEvent_t start, hipEvent_t stop), (time, start, stop))
FORWARD(hipEventRecord, (hipEvent_t event, hipStream_t stream), (event, stream))
FORWARD(hipFree, (void* data), (data))
FORWARD(hipGetDeviceCount, (int* count), (count))
FORWARD(hipGetDeviceProperties, (hipDeviceProp_t* card, int index), (card, index))
FORWARD(hipGetLastError, (), ())
FORWARD(hipGraphDestroy, (hipGraph_t graph), (graph))
FORWARD(hipGraphExecDestroy, (hipGraphExec_t ready), (ready))
FORWARD(hipGraphInstantiateWithFlags,
        (hipGraphExec_t* ready, hipGraph_t graph, unsigned long long flags), (ready, graph, flags))
FORWARD(hipGraphLaunch, (hipGraphExec_t ready, hipStream_t stream), (ready, stream))
FORWARD(hipHostFree, (void* data), (data))
FORWARD(hipHostMalloc, (void** data, size_t bytes, unsigned flags), (data, bytes, flags))
FORWARD(hipLaunchKernel,
        (const void* stub, dim3 grid, dim3 block, void** values, size_t shared, hipStream_t stream),
        (stub, grid, block, values, shared, stream))
FORWARD(hipMalloc, (void** data, size_t bytes), (data, bytes))
FORWARD(hipMemGetInfo, (size_t* free, size_t* total), (free, total))
FORWARD(hipMemcpy, (void* to, const void* from, size_t bytes, hipMemcpyKind kind),
        (to, from, bytes, kind))
FORWARD(hipMemsetAsync, (void* data, int value, size_t bytes, hipStream_t stream),
        (data, value, bytes, stream))
FORWARD(hipSetDevice, (int index), (index))
FORWARD(hipStreamBeginCapture, (hipStream_t stream, hipStreamCaptureMode mode), (stream, mode))
FORWARD(hipStreamCreateWithFlags, (hipStream_t* stream, unsigned flags), (stream, flags))
FORWARD(hipStreamDestroy, (hipStream_t stream), (stream))
FORWARD(hipStreamEndCapture, (hipStream_t stream, hipGraph_t* graph), (stream, graph))
// clang-format on
}
// NOLINTEND(*-reserved-identifier,readability-identifier-naming,readability-inconsistent-*)
