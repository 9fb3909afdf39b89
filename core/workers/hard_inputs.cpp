#include "core/workers/hard_inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/protocol/hard_values.hpp"

namespace decodebench::workers {
namespace {

/// This many hard inputs are tried however slow they are.
constexpr std::size_t essential_inputs = 4;
/// The others are tried until they have taken this share of the case's time budget, plus the time
/// that the variant takes to start, which a race pays many times over.
constexpr double share_of_budget = 0.1;

bool is_the_reference(const campaign::PlannedVariant& variant,
                      const campaign::PlannedVariant& reference) {
  return variant.info.library == reference.info.library &&
         variant.info.name == reference.info.name && variant.info.device == reference.info.device &&
         variant.changed_options.empty() && variant.env.empty();
}

/// Whether the variant may compute in fp16. One that does not say so must have a loose tolerance.
bool may_use_fp16(const Notes& notes, const answers::Tolerance& tolerance) {
  return notes.precision.starts_with("fp16") ||
         (tolerance.relative_l2 >= 1e-3 && !notes.precision.starts_with("bf16"));
}

void name_the_input(Failure& failure, const HardInput& input) {
  failure.mismatch.input_kind = input.kind;
  std::string advice;
  if (failure.status == Status::wrong || failure.status == Status::error) {
    advice = !input.is_optional && !value_kinds_in(input.kind).empty()
                 ? ". If such values cannot occur, give the inputs 'domains'"
                 : fmt::format(". If this cannot occur, set 'hard_inputs' to -{}",
                               split(input.kind, '+').front());
  }
  failure.message.insert(std::min(failure.message.find('\n'), failure.message.size()), advice);
  failure.message = fmt::format("on the hard input {}{}: {}", input.kind,
                                input.help.empty() ? "" : " (" + input.help + ")", failure.message);
}

}  // namespace

/// One variant's way through the hard inputs.
class HardInputs::Attempt {
 public:
  Attempt(HardInputs& owner, const campaign::PlannedVariant& variant, const Notes& notes)
      : owner_(owner), variant_(variant), own_notes_(notes) {}

  HardInputReport run() {
    for (const HardInput& input : owner_.case_.problem.hard_inputs) {
      if (!is_wanted(input)) continue;
      try {
        try_input(input);
      } catch (Failure& failure) {
        if (failure.kind == Failure::Kind::excluded) return {};
        if (failure.kind == Failure::Kind::changed_file) throw;
        if (!accept_as_declined(failure, input)) {
          name_the_input(failure, input);
          throw;
        }
      }
    }
    return report();
  }

 private:
  bool is_wanted(const HardInput& input) {
    const campaign::Settings& settings = owner_.case_.settings;
    if (!settings.hard_inputs.includes(input.kind) ||
        declined_.contains(split(input.kind, '+').front()) ||
        unavailable_shapes_.contains(input.parameters))
      return false;
    if (std::ranges::any_of(value_kinds_in(input.kind), &ValueKind::exceeds_fp16) &&
        may_use_fp16(own_notes_, owner_.judge_.tolerance_for(variant_, own_notes_)))
      return false;
    const bool is_late = settings.hard_inputs.has_time_limit && !input.is_quick &&
                         started_ >= essential_inputs &&
                         time_ > share_of_budget * settings.time_budget + start_up_;
    ++(is_late ? left_out_ : started_);
    return !is_late;
  }

  void try_input(const HardInput& input) {
    if (!worker_ || input.parameters != parameters_) open(input.parameters);
    const Seconds began = steady_now();
    HardCase& hard = *shape_->hard;
    if (hard.prepare(input.kind, notes_.parameters)) {
      hard.check(*worker_, owner_.judge_.tolerance_for(variant_, notes_));
      ++passed_;
    }
    time_ += steady_now() - began;
  }

  void open(const std::string& parameters) {
    worker_.reset();
    if (shape_ != nullptr) shape_->hard->release_reference();
    parameters_ = parameters;
    shape_ = &owner_.shape_for(parameters);
    const Seconds began = steady_now();
    worker_.emplace(variant_, shape_->item.resolved_parameters(), shape_->item.settings,
                    *shape_->source);
    start_up_ = steady_now() - began;
    notes_ = own_notes_;
    if (parameters.empty()) return;
    // On another shape it may choose other parameters, which it reports only after a call.
    shape_->source->fill({{answers::check_seeds[0]}});
    worker_->call();
    notes_ = worker_->notes();
  }

  /// Returns whether the failure only means that the input cannot be tried, and notes why if so.
  bool accept_as_declined(const Failure& failure, const HardInput& input) {
    const bool did_not_open = !worker_.has_value();
    const bool is_refusal = failure.status == Status::skipped ||
                            failure.status == Status::out_of_memory ||
                            (failure.status == Status::error &&
                             (input.is_optional || (did_not_open && failure.bad_input)));
    if (!is_refusal) return false;
    declined_[split(input.kind, '+').front()] =
        failure.message.substr(0, failure.message.find('\n'));
    if (did_not_open) unavailable_shapes_.insert(input.parameters);
    if (failure.status == Status::out_of_memory) worker_.reset();
    return true;
  }

  [[nodiscard]] HardInputReport report() const {
    HardInputReport result{passed_};
    if (!declined_.empty()) {
      std::vector<std::string> kinds;
      kinds.reserve(declined_.size());
      for (const auto& [kind, reason] : declined_) kinds.push_back(kind);
      result.remarks.push_back(fmt::format("it declined the hard input{} {} ({})",
                                           kinds.size() > 1 ? "s" : "", join(kinds, ", "),
                                           shortened(declined_.begin()->second, 120)));
    } else if (started_ > 0 && passed_ == 0) {
      result.remarks.emplace_back("no hard input was tried, since the reference accepts none");
    }
    const Values& settings = owner_.case_.settings.arguments.values;
    const campaign::HardSelection& selection = owner_.case_.settings.hard_inputs;
    if (selection.is_off) {
      result.remarks.emplace_back("hard inputs were turned off");
    } else if (!selection.only.empty() || !selection.except.empty()) {
      result.remarks.push_back("hard inputs were limited to " +
                               to_text(settings.at("measure.hard_inputs")));
    }
    if (settings.contains("measure.domains") && passed_ > 0)
      result.remarks.push_back("hard inputs kept to " + to_text(settings.at("measure.domains")));
    if (left_out_ > 0) {
      result.remarks.push_back(
          fmt::format("to save time, it skipped {}; set 'hard_inputs' to all to try them",
                      count_of(left_out_, "hard input")));
    }
    return result;
  }

  HardInputs& owner_;
  const campaign::PlannedVariant& variant_;
  const Notes& own_notes_;
  std::string parameters_;  // those of the shape for which the worker is open
  Shape* shape_ = nullptr;
  std::optional<StandaloneVariant> worker_;
  Notes notes_;     // what the variant reports on that shape
  Texts declined_;  // the reason for each kind
  std::set<std::string> unavailable_shapes_;
  std::size_t started_ = 0;
  std::size_t passed_ = 0;
  std::size_t left_out_ = 0;
  Seconds start_up_{};
  Seconds time_{};
};

HardInputs::Shape& HardInputs::shape_for(const std::string& parameters) {
  if (shapes_.contains(parameters)) return *shapes_.at(parameters);
  auto shape = std::make_unique<Shape>();
  shape->item = parameters.empty() ? case_ : changed_case(plan_, case_, parameters);
  shape->source = parameters.empty() ? &source_ : &shape->own_source.emplace(plan_, shape->item, 1);
  shape->hard = HardCase::make(plan_, shape->item, *shape->source);
  return *(shapes_[parameters] = std::move(shape));
}

HardInputReport HardInputs::try_variant(const campaign::PlannedVariant& variant,
                                        const Notes& notes) {
  // A variant that approximates on purpose promises its PSNR only for ordinary inputs.
  if (case_.problem.hard_inputs.empty() || variant.min_psnr_db ||
      is_the_reference(variant, plan_.reference_of(case_)))
    return {};
  const Seconds began = steady_now();
  const auto finish = [&] {
    for (const auto& [parameters, shape] : shapes_) shape->hard->release_reference();
    spent_ += steady_now() - began;
  };
  try {
    HardInputReport report = Attempt(*this, variant, notes).run();
    finish();
    return report;
  } catch (const Failure&) {
    finish();
    throw;
  }
}

}  // namespace decodebench::workers
