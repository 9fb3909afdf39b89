#include "core/workers/hard_case.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/answers/judge.hpp"
#include "core/base/error.hpp"
#include "core/campaign/parameters.hpp"
#include "core/protocol/elements.hpp"
#include "core/protocol/hard_values.hpp"
#include "core/system/temporary_folder.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::workers {
namespace {

/// The seed is fixed, so that a variant gets the same verdict in every run.
constexpr std::uint64_t hard_seed = 0x68617264;

/// Whether a few floating-point values are far larger than the rest. Methods such as Winograd's
/// spread their rounding over the neighbours, so only the error of the whole tensor can be judged.
bool has_peaks(const TensorSpec& spec, const std::string& values) {
  if (!spec.is_float()) return false;
  return with_elements(spec, std::as_bytes(std::span(values)), [](const auto& element) {
    double squares = 0;
    double largest = 0;
    for (std::size_t i = 0; i < element.all.size(); ++i) {
      squares += element(i) * element(i);
      largest = std::max(largest, std::abs(element(i)));
    }
    return largest >
           worst_element_factor * std::sqrt(squares / static_cast<double>(element.all.size()));
  });
}

/// Hard inputs that fit the case's tensors.
class TensorCase final : public HardCase {
 public:
  TensorCase(const campaign::Plan& plan, const campaign::PlannedCase& item, WorkloadWorker& source)
      : HardCase(item, source),
        references_(plan, item, source, [] {}),
        judge_(plan, item, source, references_) {}

  void check(StandaloneVariant& variant, const answers::Tolerance& tolerance) override {
    const answers::Answer got = variant.compute();
    answers::Criteria criteria{.tolerance = tolerance};
    const auto judge = [&] {
      answers::AnswerView view = answers::view_of(got);
      for (std::size_t i = 0; i < view.size() && !case_.problem.has_own_comparison; ++i) {
        const TensorSpec& spec = case_.problem.outputs[i];
        if (has_peaks(spec, want_->at(i)) &&
            difference(spec, view[i], want_->at(i)).relative_l2 <= criteria.tolerance.relative_l2)
          view[i] = want_->at(i);
      }
      return judge_.judge(criteria, 0, view, *want_, *want_).failure();
    };
    if (!judge()) return;
    criteria.tolerance.relative_l2 += sensitivity(tolerance.relative_l2);
    if (std::optional<Failure> fault = judge()) throw std::move(*fault);
  }

  void release_reference() override { reference_.reset(); }

 private:
  bool accepts(const InputChoice& input, const Values& used) override {
    try {
      source_.fill({input});
    } catch (const Failure& failure) {
      if (failure.status != Status::skipped) throw;
      return false;
    }
    if (std::exchange(used_, used) != used) reference_.reset();
    const Key key(input.hard->kind, input.hard->signed_inputs, used);
    if (!answers_.contains(key)) answers_[key] = reference_answer();
    want_ = answers_.at(key);
    return want_.has_value();
  }

  std::optional<answers::Answer> reference_answer() try {
    if (!reference_)
      reference_ = source_.open_reference(references_.parameters_for(used_), nullptr);
    return reference_->compute();
  } catch (const Failure& failure) {
    if (failure.kind != Failure::Kind::not_finite) reference_.reset();
    return std::nullopt;
  }

  /// Returns how far the reference's answer moves when the input moves by the tolerance. Rounding
  /// is magnified as much, for example in a sum that cancels.
  double sensitivity(double tolerance) {
    const InputChoice input = source_.filled().front();
    double most = 0;
    for (const double share : {1.0, 0.9, 0.8}) {
      source_.fill({{input.seed, share * tolerance, false, input.hard}});
      const std::optional<answers::Answer> moved = reference_answer();
      for (std::size_t i = 0; moved && i < moved->size(); ++i) {
        const TensorSpec& spec = case_.problem.outputs[i];
        if (spec.is_float())
          most = std::max(most, difference(spec, moved->at(i), want_->at(i)).relative_l2);
      }
    }
    source_.fill({input});
    return most;
  }

  using Key = std::tuple<std::string, std::size_t, Values>;

  answers::References references_;
  answers::Judge judge_;
  Values used_;
  std::unique_ptr<answers::Reference> reference_;
  std::map<Key, std::optional<answers::Answer>> answers_;  // shared by the variants
  std::optional<answers::Answer> want_;
};

/// Hard inputs for Python functions. The workload's worker calls the reference and compares.
class FunctionCase final : public HardCase {
 public:
  FunctionCase(const campaign::PlannedCase& item, WorkloadWorker& source)
      : HardCase(item, source) {}

  void check(StandaloneVariant& variant, const answers::Tolerance& tolerance) override {
    const std::string answer_file = folder_.path() / "answer";
    variant.worker().call(protocol::MakeHardCall{arguments_file(), answer_file});
    // The first output of a function is always of integers, so it gives their limit.
    const protocol::JudgeHardCall request{answer_file, tolerance.relative_l2,
                                          answers::limit_for(case_.problem, 0, tolerance)};
    try {
      source_.call_or_restart(request, 10 * timeout_);
    } catch (const Failure& failure) {
      if (failure.status == Status::wrong) throw;
      throw Failure(Status::error, "its answer could not be checked: " + failure.message);
    }
  }

  [[nodiscard]] std::filesystem::path arguments_file() const override {
    return folder_.path() / "arguments";
  }

 private:
  bool accepts(const InputChoice& input, const Values& /*used*/) override {
    source_.fill({{input.seed}});
    try {
      const Seconds began = steady_now();
      source_.call_or_restart(protocol::PrepareHardCall{input, arguments_file()}, timeout_);
      // A reference that iterates may never end on a hard input, so it is soon given less time.
      slowest_ = std::max(slowest_, steady_now() - began);
      timeout_ = std::min(case_.settings.timeout, Seconds(10) + 50 * slowest_);
      return true;
    } catch (const Failure& failure) {
      if (failure.status == Status::error) throw;
      return false;
    }
  }

  system::TemporaryFolder folder_;
  Seconds slowest_{};
  Seconds timeout_ = case_.settings.timeout;
};

}  // namespace

campaign::PlannedCase changed_case(const campaign::Plan& plan, campaign::PlannedCase item,
                                   const std::string& parameters) try {
  const campaign::Location where = campaign::flag_location("a hard input of " + plan.workload.name);
  for (const std::string& text : split(parameters, ' ')) {
    const campaign::Node node = campaign::parse_assignment(text);
    const ParameterInfo* parameter = find_named(plan.workload.parameters, node.name);
    if (parameter == nullptr) where.refuse("there is no parameter '" + node.name + "'");
    item.parameters.values.erase(node.name);
    item.parameters.given.erase(node.name);
    const bool is_reset = node.kind == campaign::Node::Kind::null;
    const Arguments bound = campaign::bind_arguments(
        {parameter, 1}, is_reset ? std::vector<campaign::Node>{} : std::vector{node}, where);
    item.parameters.values.insert(bound.values.begin(), bound.values.end());
    item.parameters.given.insert(bound.given.begin(), bound.given.end());
  }
  item.settings.input.reset();
  item.problem =
      WorkerInspector().resolve({plan.workload.library, plan.workload.name, item.parameters,
                                 std::nullopt, plan.workload.interpreter});
  return item;
} catch (const InputError& error) {
  throw Failure(Status::error, error.what());
}

std::unique_ptr<HardCase> HardCase::make(const campaign::Plan& plan,
                                         const campaign::PlannedCase& item,
                                         WorkloadWorker& source) {
  if (item.problem.calls_functions) return std::make_unique<FunctionCase>(item, source);
  return std::make_unique<TensorCase>(plan, item, source);
}

std::optional<InputChoice> HardCase::prepare(const std::string& kind, const Values& used) {
  const std::size_t inputs = case_.problem.inputs.size();
  std::vector<std::size_t> attempts{inputs};
  if (!value_kinds_in(kind).empty()) {
    if (inputs > 1) attempts.push_back(1);
    attempts.push_back(0);
  }
  for (const std::size_t signed_inputs : attempts) {
    InputChoice input{.seed = hard_seed,
                      .hard = HardChoice{kind, case_.settings.domains, signed_inputs}};
    if (accepts(input, used)) return input;
  }
  return std::nullopt;
}

}  // namespace decodebench::workers
