// Implements LibraryEngine with cuDNN's C interface and cuBLASLt. Both are loaded at run time, so
// that the plugin works without them.
#include <cublasLt.h>
#include <cudnn.h>

#include <array>
#include <map>
#include <tuple>

#include "devices/shared_library.hpp"
#include "vae/hip/library_engine.hpp"

namespace vae::hip {
namespace {

namespace plugin = decodebench::plugin;

const gpu::SharedLibrary& cudnn() {
  static const gpu::SharedLibrary library("libcudnn.so." + std::to_string(CUDNN_MAJOR));
  return library;
}

const gpu::SharedLibrary& cublas() {
  static const gpu::SharedLibrary library("libcublasLt.so." + std::to_string(CUBLAS_VER_MAJOR));
  return library;
}

// These look up a function by name, with the type that its header declares.
#define CUDNN(name) cudnn().find<decltype(name)>(#name)
#define CUBLAS(name) cublas().find<decltype(name)>(#name)

void check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw plugin::Error(status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED
                          ? DCB_OUT_OF_MEMORY
                          : DCB_ERROR,
                      std::string("cuDNN failed: ") + CUDNN(cudnnGetErrorString)(status));
}

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw plugin::Error(status == CUBLAS_STATUS_ALLOC_FAILED ? DCB_OUT_OF_MEMORY : DCB_ERROR,
                      std::string("cuBLASLt failed: ") + CUBLAS(cublasLtGetStatusString)(status));
}

template <class Status, class T, class... Parameters, class... Args>
std::shared_ptr<T> create(Status (*make)(T**, Parameters...), Status (*destroy)(T*), Args... args) {
  T* made = nullptr;
  check(make(&made, args...));
  return {made, destroy};
}

constexpr float one = 1;
constexpr float zero = 0;

class CudnnEngine final : public LibraryEngine {
 public:
  CudnnEngine(bool tf32, gpu::Stream stream)
      : tf32_(tf32),
        stream_(static_cast<cudaStream_t>(stream)),
        cudnn_(create(CUDNN(cudnnCreate), CUDNN(cudnnDestroy))),
        cublas_(create(CUBLAS(cublasLtCreate), CUBLAS(cublasLtDestroy))) {
    check(CUDNN(cudnnSetStream)(cudnn_.get(), stream_));
  }

  const LibraryConv& plan(const Tensor& source, std::int64_t outputs, std::int64_t kernel,
                          std::size_t max_workspace) override {
    if (!fits_library(source, outputs)) {
      throw plugin::Unsupported("a tensor is too large for cuDNN; use tiles, or 'engine: own'");
    }
    const Key key{source.shape.channels, source.shape.extent, source.shape.images, outputs, kernel};
    if (!plans_.contains(key)) {
      plans_[key] = kernel == 1 && (source.channels_last || source.shape.images == 1)
                        ? plan_product(source, outputs, max_workspace)
                        : plan_conv(source, outputs, static_cast<int>(kernel), max_workspace);
    }
    return plans_.at(key);
  }

 private:
  // The key needs no dtype or layout, since a decoder has only one of each.
  using Key = std::tuple<std::int64_t, Extent, std::int64_t, std::int64_t, std::int64_t>;

  [[nodiscard]] LibraryConv plan_conv(const Tensor& source, std::int64_t outputs, int kernel,
                                      std::size_t max_workspace) const {
    constexpr std::array types{CUDNN_DATA_FLOAT, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16};
    const cudnnDataType_t type = types.at(static_cast<std::size_t>(source.dtype));
    const cudnnTensorFormat_t format = source.channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    const auto tensor = [&](std::int64_t channels) {
      auto made = create(CUDNN(cudnnCreateTensorDescriptor), CUDNN(cudnnDestroyTensorDescriptor));
      check(CUDNN(cudnnSetTensor4dDescriptor)(made.get(), format, type, source.shape.images,
                                              channels, source.shape.extent.height,
                                              source.shape.extent.width));
      return made;
    };
    const auto x = tensor(source.shape.channels);
    const auto y = tensor(outputs);
    const auto w = create(CUDNN(cudnnCreateFilterDescriptor), CUDNN(cudnnDestroyFilterDescriptor));
    check(CUDNN(cudnnSetFilter4dDescriptor)(w.get(), type, format, outputs, source.shape.channels,
                                            kernel, kernel));
    const auto conv =
        create(CUDNN(cudnnCreateConvolutionDescriptor), CUDNN(cudnnDestroyConvolutionDescriptor));
    check(CUDNN(cudnnSetConvolution2dDescriptor)(conv.get(), kernel / 2, kernel / 2, 1, 1, 1, 1,
                                                 CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    // The default would let fp32 be computed as tf32.
    const bool strict = source.dtype == Dtype::fp32 && !tf32_;
    auto* const set_math = CUDNN(cudnnSetConvolutionMathType);
    check(set_math(conv.get(), strict ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH));

    std::array<cudnnConvolutionFwdAlgoPerf_t, std::size_t{2} * CUDNN_CONVOLUTION_FWD_ALGO_COUNT>
        ranked{};
    int count = 0;
    check(CUDNN(cudnnGetConvolutionForwardAlgorithm_v7)(
        cudnn_.get(), x.get(), w.get(), conv.get(), y.get(), ranked.size(), &count, ranked.data()));
    for (const cudnnConvolutionFwdAlgoPerf_t& found : std::span(ranked).first(count)) {
      if (found.status != CUDNN_STATUS_SUCCESS) continue;
      // This algorithm would keep its transforms in 16 bits, and lose accuracy.
      if (source.dtype != Dtype::fp32 && found.algo == CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED)
        continue;
      if (!strict) check(set_math(conv.get(), found.mathType));
      std::size_t bytes = 0;
      const cudnnStatus_t sized = CUDNN(cudnnGetConvolutionForwardWorkspaceSize)(
          cudnn_.get(), x.get(), w.get(), conv.get(), y.get(), found.algo, &bytes);
      if (sized != CUDNN_STATUS_SUCCESS || bytes > max_workspace) continue;
      return {bytes, [=, handle = cudnn_, forward = CUDNN(cudnnConvolutionForward)](
                         const void* from, const void* weights, void* result, void* workspace) {
                check(forward(handle.get(), &one, x.get(), from, w.get(), weights, conv.get(),
                              found.algo, workspace, bytes, &zero, y.get(), result));
              }};
    }
    throw plugin::Unsupported("cuDNN has no algorithm for one of the layers; try 'engine: own'");
  }

  /// Plans a 1x1 convolution as a matrix product in column-major cuBLAS. NHWC is channels by
  /// pixels, so result = weights^T source. NCHW is pixels by channels, so result = source weights.
  [[nodiscard]] LibraryConv plan_product(const Tensor& source, std::int64_t outputs,
                                         std::size_t max_workspace) const {
    constexpr std::array types{CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF};
    const auto matrix = [&](std::int64_t rows, std::int64_t columns) {
      return create(CUBLAS(cublasLtMatrixLayoutCreate), CUBLAS(cublasLtMatrixLayoutDestroy),
                    types.at(static_cast<std::size_t>(source.dtype)), rows, columns, rows);
    };
    const bool nhwc = source.channels_last;
    const std::int64_t pixels = source.shape.images * source.shape.extent.area();
    const std::int64_t channels = source.shape.channels;
    const auto a = nhwc ? matrix(channels, outputs) : matrix(pixels, channels);
    const auto b = nhwc ? matrix(channels, pixels) : matrix(channels, outputs);
    const auto c = nhwc ? matrix(outputs, pixels) : matrix(pixels, outputs);
    const auto product =
        create(CUBLAS(cublasLtMatmulDescCreate), CUBLAS(cublasLtMatmulDescDestroy),
               tf32_ ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F, CUDA_R_32F);
    const cublasOperation_t first = nhwc ? CUBLAS_OP_T : CUBLAS_OP_N;
    check(CUBLAS(cublasLtMatmulDescSetAttribute)(product.get(), CUBLASLT_MATMUL_DESC_TRANSA, &first,
                                                 sizeof first));

    const auto preference =
        create(CUBLAS(cublasLtMatmulPreferenceCreate), CUBLAS(cublasLtMatmulPreferenceDestroy));
    const std::uint64_t room = std::min<std::uint64_t>(max_workspace, 32U << 20U);
    check(CUBLAS(cublasLtMatmulPreferenceSetAttribute)(
        preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room));
    const std::uint32_t in_fp32 = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    check(CUBLAS(cublasLtMatmulPreferenceSetAttribute)(
        preference.get(), CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &in_fp32, sizeof in_fp32));
    cublasLtMatmulHeuristicResult_t found{};
    int count = 0;
    check(CUBLAS(cublasLtMatmulAlgoGetHeuristic)(cublas_.get(), product.get(), a.get(), b.get(),
                                                 c.get(), c.get(), preference.get(), 1, &found,
                                                 &count));
    if (count == 0) {
      throw plugin::Unsupported(
          "cuBLASLt has no algorithm for one of the layers; try 'engine: own'");
    }
    return {found.workspaceSize,
            [=, handle = cublas_, stream = stream_, matmul = CUBLAS(cublasLtMatmul)](
                const void* from, const void* weights, void* result, void* workspace) {
              check(matmul(handle.get(), product.get(), &one, nhwc ? weights : from, a.get(),
                           nhwc ? from : weights, b.get(), &zero, result, c.get(), result, c.get(),
                           &found.algo, workspace, found.workspaceSize, stream));
            }};
  }

  bool tf32_;
  cudaStream_t stream_;
  std::shared_ptr<cudnnContext> cudnn_;
  std::shared_ptr<cublasLtContext> cublas_;
  std::map<Key, LibraryConv> plans_;
};

}  // namespace

std::unique_ptr<LibraryEngine> open_library_engine(bool tf32, gpu::Stream stream) {
  return std::make_unique<CudnnEngine>(tf32, stream);
}

}  // namespace vae::hip
