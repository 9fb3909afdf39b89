// The attention that stores no scores, against the formula. One program is linked for each
// emulator.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernels/hip/kernels.hpp"
#include "tensorfile/relative_l2.hpp"
#include "tests/hip/emulator/hip_runtime.hpp"

namespace kernels::hip {
namespace {

/// Each pixel has its query, key and value. Later keys are longer, so the top score keeps rising.
std::vector<float> draw(std::size_t count, std::size_t width, float loudness) {
  std::mt19937 random(count);
  std::vector<float> values(count * 3 * width);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t stage = 1 + i * 4 / values.size();
    const float size = i / width % 3 == 1 ? loudness * static_cast<float>(stage) : 1;
    // Exact in every type.
    values[i] = size * (static_cast<float>(random() % 33) - 16) / 16;
  }
  return values;
}

std::vector<double> by_the_formula(const std::vector<float>& from, std::size_t width) {
  const std::size_t count = from.size() / 3 / width;
  std::vector<double> result(count * width);
  for (std::size_t query = 0; query < count; ++query) {
    std::vector<double> scores(count);
    for (std::size_t i = 0; i < count * width; ++i)
      scores[i / width] += from[query * 3 * width + i % width] *
                           from[(i / width * 3 + 1) * width + i % width] / std::sqrt(width);
    const double top = std::ranges::max(scores);
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - top);
    for (std::size_t i = 0; i < count * width; ++i)
      result[query * width + i % width] +=
          scores[i / width] / total * from[(i / width * 3 + 2) * width + i % width];
  }
  return result;
}

double error_of(Dtype dtype, std::int64_t count, std::int64_t width, float loudness) {
  hipStream_t stream = nullptr;
  gpu::check(hipStreamCreateWithFlags(&stream, 0), "make a stream");
  std::vector<gpu::Memory> kept;
  const auto tensor = [&](Dtype type, std::int64_t channels) {
    Tensor made{nullptr, type, {.channels = channels, .extent = {1, count}}, true};
    made.data = kept.emplace_back(gpu::allocate(made.bytes())).get();
    return made;
  };
  const std::vector<float> drawn = draw(count, width, loudness);
  const Tensor given = tensor(Dtype::fp32, 3 * width);
  const Tensor from = tensor(dtype, 3 * width);
  const Tensor to = tensor(dtype, width);
  const Tensor widened = tensor(Dtype::fp32, width);
  gpu::upload_to(given.data, drawn.data(), given.bytes());
  convert(given, from, stream);
  const gpu::Memory scratch = gpu::allocate(attention_scratch_bytes(from, 0, {}));
  attention(from, 0, {}, to.data, scratch.get(), stream);
  convert(to, widened, stream);
  std::vector<float> got(count * width);
  gpu::download(got.data(), widened.data, widened.bytes());
  return decodebench::tensorfile::relative_l2(got, by_the_formula(drawn, width));
}

TEST(FusedAttention, IsRightAtEveryEdgeAndForScoresTooLargeForAPlainSoftmax) {
  for (const auto& [dtype, limit] :
       {std::pair{Dtype::fp32, 1e-5}, {Dtype::fp16, 5e-4}, {Dtype::bf16, 4e-3}}) {
    EXPECT_LT(error_of(dtype, 1, 8, 1), limit);
    EXPECT_LT(error_of(dtype, 133, 72, 1), limit);
    EXPECT_LT(error_of(dtype, 19, 520, 1), limit);
    EXPECT_LT(error_of(dtype, 133, 8, 64), limit);
  }
}

TEST(FusedAttention, NeedsRoomOnlyForItsKeysAndValues) {
  const Tensor from{nullptr, Dtype::fp16, {.channels = 1536, .extent = {512, 512}}, true};
  EXPECT_EQ(attention_scratch_bytes(from, 0, {}), from.bytes() / 3 * 2);
}

}  // namespace
}  // namespace kernels::hip
