#include "core/answers/accuracy.hpp"

#include <cmath>

#include "core/answers/answer_cache.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace decodebench::answers {
namespace {

using test::held;

template <class T>
Answer answer_of(const std::vector<T>& values) {
  return {std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T))};
}

Problem problem_of(const TensorSpec& spec) {
  return {.outputs = {spec}, .work = {.output_low = -1, .output_high = 1}};
}

TEST(Accuracy, TheErrorIsRelativeL2AndThePsnrIsAgainstTheExactAnswer) {
  const Judgement judgement =
      judge_answer(problem_of({.name = "y", .shape = {2}}), view_of(answer_of<float>({3, 4.5})),
                   answer_of<float>({3, 4}), answer_of<float>({3.25, 4.25}), {0.2});
  EXPECT_DOUBLE_EQ(judgement.accuracy->error, 0.1);
  EXPECT_NEAR(held(judgement.accuracy->psnr_db), 18.0618, 1e-4);  // 20 log10(2 / 0.25)
  EXPECT_EQ(judgement.fault, std::nullopt);
}

TEST(Accuracy, OneBadEdgeIsNotAveragedAway) {
  const std::vector<float> want(std::size_t{1000} * 1000, 1);
  std::vector<float> got = want;
  got[255 * 1000 + 999] += 0.05F;
  const Judgement judgement =
      judge_answer(problem_of({.name = "y", .shape = {1000, 1000}}), view_of(answer_of(got)),
                   answer_of(want), answer_of(want), {1e-4});
  EXPECT_LT(judgement.accuracy->error, 1e-4);
  EXPECT_THAT(held(judgement.fault), testing::HasSubstr("y[255, 999] is off by 0.05"));
}

TEST(Accuracy, TheWorstElementIsTheWorstForItsSizeWhereverItLies) {
  // The first is off by more, and the other by more of itself.
  std::vector<float> want(1001, 1);
  want.front() = 16;
  for (const std::size_t place : {1, 255, 256, 1000}) {
    std::vector<float> got = want;
    got.front() += 1;
    got[place] += 0.5F;
    const Judgement judgement =
        judge_answer(problem_of({.name = "y", .shape = {1001}}), view_of(answer_of(got)),
                     answer_of(want), answer_of(want), {1e-4});
    EXPECT_THAT(held(judgement.fault),
                testing::HasSubstr("y[" + std::to_string(place) + "]: got 1.5, wanted 1"));
    EXPECT_NEAR(judgement.accuracy->worst_element, 0.5 / std::sqrt(1256.0 / 1001), 1e-12);
  }
}

TEST(Accuracy, IntegersAndHalvesAreComparedByValue) {
  const Answer want = answer_of<std::int32_t>({-3, 4});
  const Problem whole = problem_of({.code = DCB_DTYPE_INT, .bits = 32, .shape = {2}});
  EXPECT_EQ(judge_answer(whole, view_of(want), want, want, {0}).fault, std::nullopt);
  EXPECT_DOUBLE_EQ(judge_answer(whole, view_of(answer_of<std::int32_t>({-3, 5})), want, want, {0})
                       .accuracy->error,
                   0.2);
  const Answer two = answer_of<std::uint16_t>({0x4000});
  EXPECT_DOUBLE_EQ(judge_answer(problem_of({.bits = 16, .shape = {1}}),
                                view_of(answer_of<std::uint16_t>({0x4200})), two, two, {0})
                       .accuracy->error,
                   0.5);
}

template <class T>
std::string fault_of(const Problem& problem, const std::vector<T>& got, const std::vector<T>& want,
                     const Tolerance& tolerance) {
  return judge_answer(problem, view_of(answer_of(got)), answer_of(want), answer_of(want), tolerance)
      .fault.value_or("");
}

TEST(Accuracy, IntegersMustBeEqualUnlessTheyAreQuantities) {
  Problem wide{.outputs = {{.name = "y", .code = DCB_DTYPE_UINT, .bits = 64, .shape = {1}}}};
  EXPECT_THAT(fault_of<std::uint64_t>(wide, {UINT64_MAX - 1}, {UINT64_MAX}, {0.01}),
              testing::EndsWith("y[0]: got 18446744073709551614, wanted 18446744073709551615"));
  EXPECT_EQ(fault_of<std::uint64_t>(wide, {999}, {1000}, {0.01, true}), "");
  wide.work.output_high = 1000;
  EXPECT_EQ(fault_of<std::uint64_t>(wide, {999}, {1000}, {0.01}), "");
  const Problem bytes{.outputs = {{.name = "y", .code = DCB_DTYPE_UINT, .bits = 8, .shape = {1}}}};
  EXPECT_EQ(fault_of<std::uint8_t>(bytes, {199}, {200}, {0.01}), "");
  EXPECT_THAT(fault_of<std::uint8_t>(bytes, {199}, {200}, {0}),
              testing::EndsWith("got 199, wanted 200"));
}

TEST(Accuracy, DoublesAreComparedAtAnySize) {
  const Problem problem{.outputs = {{.name = "y", .bits = 64, .shape = {2}}}};
  for (const double size : {1e-300, 1.0, 1e300}) {
    EXPECT_THAT(fault_of<double>(problem, {3 * size, 4.5 * size}, {3 * size, 4 * size}, {1e-9}),
                testing::StartsWith("error 0.1,"));
    EXPECT_EQ(fault_of<double>(problem, {3 * size, 4.000001 * size}, {3 * size, 4 * size}, {1e-6}),
              "");
  }
}

TEST(AnswerCache, AnAnswerGoesWithAnyFileThatItCameFrom) {
  const test::Scratch scratch;
  DiskCache cache(scratch / "cache");
  const std::vector<TensorSpec> outputs{{.shape = {1}}};
  store_answer(cache, "key", {"abcd"}, stamps_of({scratch.write("helper", "one")}));
  EXPECT_EQ(find_answer(cache, "key", outputs), Answer{"abcd"});
  scratch.write("helper", "other");
  EXPECT_EQ(find_answer(cache, "key", outputs), std::nullopt);
}

}  // namespace
}  // namespace decodebench::answers
