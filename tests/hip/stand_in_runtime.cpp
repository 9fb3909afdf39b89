// Stands in for AMD's libamdhip64, with one gfx1151 whose name is this file's path. It runs no
// kernel, but refuses to launch one unless that was registered with code for gfx1151.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string_view>
#include <utility>

namespace {

/// What the compiler gives to __hipRegisterFatBinary.
struct Wrapper {
  unsigned magic;
  unsigned version;
  const char* bundle;
};

std::set<const void*>& registered_stubs() {
  static std::set<const void*> all;
  return all;
}

hipError_t last_error = hipSuccess;
dim3 pushed_grid;

}  // namespace

#define SUCCEED(function, ...) \
  hipError_t function(__VA_ARGS__) { return hipSuccess; }

// NOLINTBEGIN(*-reserved-identifier,readability-*,cppcoreguidelines-no-malloc): the names are
// HIP's.
extern "C" {

void** __hipRegisterFatBinary(Wrapper* wrapper) { return reinterpret_cast<void**>(wrapper); }

void __hipRegisterFunction(const Wrapper* module, const void* stub, char*, const char* name) {
  // The list of a bundle's targets lies within its first page.
  if (std::string_view(module->bundle, 4096).find("gfx1151") != std::string_view::npos &&
      std::string_view(name).starts_with("_Z")) {
    registered_stubs().insert(stub);
  }
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3, size_t, hipStream_t) {
  return pushed_grid = grid, hipSuccess;
}
hipError_t __hipPopCallConfiguration(dim3* grid, dim3*, size_t*, hipStream_t*) {
  return *grid = pushed_grid, hipSuccess;
}
hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3, void**, size_t, hipStream_t) {
  if (!registered_stubs().contains(stub)) return last_error = hipErrorInvalidDeviceFunction;
  if (const char* log = std::getenv("STAND_IN_LAUNCHES")) {
    std::FILE* file = std::fopen(log, "a");
    std::fprintf(file, "%u blocks\n", grid.x);
    std::fclose(file);
  }
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* card, int) {
  Dl_info self{};
  ::dladdr(&last_error, &self);
  *card = {};
  std::snprintf(card->name, sizeof card->name, "%s", self.dli_fname);
  std::snprintf(card->gcnArchName, sizeof card->gcnArchName, "gfx1151");
  card->totalGlobalMem = size_t{1} << 32U;
  card->multiProcessorCount = 20;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int* count) { return *count = 1, hipSuccess; }
hipError_t hipDeviceGetPCIBusId(char*, int, int) { return hipErrorInvalidValue; }
hipError_t hipMemGetInfo(size_t*, size_t*) { return hipErrorInvalidValue; }
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }
const char* hipGetErrorString(hipError_t) { return "the stand-in refuses"; }
hipError_t hipMalloc(void** data, size_t bytes) {
  return *data = std::calloc(bytes, 1), hipSuccess;
}
hipError_t hipFree(void* data) { return std::free(data), hipSuccess; }
hipError_t hipMemcpy(void* to, const void* from, size_t bytes, hipMemcpyKind) {
  return std::memcpy(to, from, bytes), hipSuccess;
}

SUCCEED(hipDeviceSynchronize)
SUCCEED(hipDriverGetVersion, int*)
SUCCEED(hipEventCreate, hipEvent_t*)
SUCCEED(hipEventDestroy, hipEvent_t)
SUCCEED(hipEventElapsedTime, float*, hipEvent_t, hipEvent_t)
SUCCEED(hipEventRecord, hipEvent_t, hipStream_t)
SUCCEED(hipMemsetAsync, void*, int, size_t, hipStream_t)
SUCCEED(hipSetDevice, int)
SUCCEED(hipStreamCreateWithFlags, hipStream_t*, unsigned)
SUCCEED(hipStreamDestroy, hipStream_t)
}
// NOLINTEND(*-reserved-identifier,readability-*,cppcoreguidelines-no-malloc)
