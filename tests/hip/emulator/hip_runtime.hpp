// HIP on a CPU, for tests: the real kernel source runs with one fibre for each thread of a block.
//
// Work is queued, and runs only when the host waits for it, so a missing wait shows. New memory is
// full of NaN and ends at a page that faults. Blocks run one after another, so races between
// threads show only where a barrier is missing, and nothing here says anything about speed.
//
// A build poses as a target by defining that compiler's own macros, such as __GFX11__ or
// __CUDA_ARCH__.
#pragma once

// Forced into each source, this takes the place of <decodebench/hip.hpp>.
#define DECODEBENCH_HIP_HPP

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "tests/hip/emulator/amd_instructions.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,performance-enum-size): these are HIP's names.
#pragma GCC visibility push(default)

#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(threads)
#define hipLaunchKernelGGL(kernel, blocks, threads, shared, stream, ...) \
  hip_emulator::launch(blocks, threads, 32, stream, [=] { kernel(__VA_ARGS__); })

struct dim3 {
  dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  unsigned x;
  unsigned y;
  unsigned z;
};

extern dim3 threadIdx;
extern dim3 blockIdx;

void __syncthreads();
float __shfl_xor(float value, int mask);

namespace hip_emulator {

struct Stream;
struct Event;
struct Graph;

void launch(dim3 grid, int threads, int wave_size, Stream* stream, std::function<void()> kernel);

/// The matrix instructions, from NVIDIA's PTX manual. Every lane of the warp must call them.
void mma_m16n8k16(bool bf16, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1, float* c);
void mma_m16n8k16_s8(const std::uint32_t* a, std::uint32_t b, std::int32_t* c);
void ldmatrix_x4(const void* row, std::uint32_t* loaded);
/// One warp's quarter of the instruction. The descriptor's start counts from `shared`. The operands
/// are read, and the sums change, only in wgmma_wait, so a missing wait shows.
void wgmma_m64n128k16(bool bf16, const std::uint32_t* a, const void* shared,
                      std::uint64_t descriptor, float* c);
void wgmma_wait();

}  // namespace hip_emulator

enum hipError_t : int {
  hipSuccess,
  hipErrorInvalidValue,
  hipErrorOutOfMemory,
  hipErrorCaptureUnsupported
};
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };
enum { hipStreamNonBlocking, hipStreamCaptureModeThreadLocal };

using hipStream_t = hip_emulator::Stream*;
using hipEvent_t = hip_emulator::Event*;
using hipGraph_t = hip_emulator::Graph*;
using hipGraphExec_t = hip_emulator::Graph*;

struct hipDeviceProp_t {
  const char* name;
  const char* gcnArchName;
  std::size_t totalGlobalMem;
  int multiProcessorCount;
  int l2CacheSize;
  int integrated = 0;
};

hipError_t hipGetDeviceCount(int* count);
hipError_t hipSetDevice(int index);
hipError_t hipGetDeviceProperties(hipDeviceProp_t* card, int index);
hipError_t hipDeviceGetPCIBusId(char* text, int length, int index);
hipError_t hipDriverGetVersion(int* version);
hipError_t hipDeviceSynchronize();
hipError_t hipGetLastError();
const char* hipGetErrorString(hipError_t error);

hipError_t hipMalloc(void** data, std::size_t bytes);
hipError_t hipFree(void* data);
hipError_t hipHostMalloc(void** data, std::size_t bytes, unsigned flags);
hipError_t hipHostFree(void* data);
hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total);
hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind);
hipError_t hipMemsetAsync(void* data, int value, std::size_t bytes, hipStream_t stream);

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

hipError_t hipStreamBeginCapture(hipStream_t stream, int mode);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* ready, hipGraph_t graph, unsigned flags);
hipError_t hipGraphLaunch(hipGraphExec_t ready, hipStream_t stream);
hipError_t hipGraphDestroy(hipGraph_t graph);
hipError_t hipGraphExecDestroy(hipGraphExec_t ready);

#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,performance-enum-size)
