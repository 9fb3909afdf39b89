#include "core/answers/cross_check.hpp"

#include <gmock/gmock.h>

#include <bit>

namespace decodebench::answers {
namespace {

Answer answer_of(float value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  return {std::string(bytes.begin(), bytes.end())};
}

/// A workload whose right answer is always 1.
class FakeWorkload final : public Workload {
 public:
  void fill(const std::vector<InputChoice>& inputs) override { filled_ = inputs; }
  [[nodiscard]] const std::vector<InputChoice>& filled() const override { return filled_; }
  [[nodiscard]] const SharedBuffers& buffers() const override { return buffers_; }
  std::optional<std::string> compare(std::size_t /*slot*/, const AnswerView& /*got*/,
                                     const AnswerView& /*want*/, double /*tolerance*/) override {
    return std::nullopt;
  }
  std::unique_ptr<Reference> open_reference(const Arguments& /*parameters*/,
                                            const system::FileTrace* /*trace*/) override {
    ++references_opened;
    return std::make_unique<One>();
  }

  int references_opened = 0;

 private:
  struct One final : Reference {
    Answer compute() override { return answer_of(1); }
    Paths files_in_use() override { return {}; }
  };

  SharedBuffers buffers_{BufferLayout({}, {{.shape = {1}}}, 1)};
  std::vector<InputChoice> filled_{{.seed = 7}};
};

class CrossChecking : public testing::Test {
 protected:
  /// Returns the variants that are found wrong in a round with these answers.
  std::vector<std::size_t> wrong_among(const std::vector<float>& values) {
    case_.problem.outputs = {{.shape = {1}}};
    const CheckAnswers known{answer_of(1), answer_of(1)};
    const Criteria criteria{.tolerance = {1e-3}, .reference = &known, .limits = {1e-3}};
    References references(plan_, case_, workload_, [] {});
    Judge judge(plan_, case_, workload_, references);
    CrossCheck round(judge);
    for (std::size_t variant = 0; variant < values.size(); ++variant)
      round.add(variant, criteria, {view_of(answer_of(values[variant]))});
    std::vector<std::size_t> wrong;
    for (const auto& [variant, fault] : round.end_round()) wrong.push_back(variant);
    return wrong;
  }

  campaign::Plan plan_;
  campaign::PlannedCase case_;
  FakeWorkload workload_;
};

TEST_F(CrossChecking, AnswersThatAgreeCostNoCallOfTheReference) {
  EXPECT_THAT(wrong_among({1, 1, 1.0005F}), testing::IsEmpty());
  EXPECT_EQ(workload_.references_opened, 0);
}

TEST_F(CrossChecking, TheReferenceDecidesADisputeAndAMajorityDoesNot) {
  EXPECT_THAT(wrong_among({2, 2, 1}), testing::ElementsAre(0, 1));
}

}  // namespace
}  // namespace decodebench::answers
