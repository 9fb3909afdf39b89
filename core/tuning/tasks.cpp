#include "core/tuning/tasks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/load.hpp"
#include "core/campaign/parameters.hpp"
#include "core/tuning/subjects.hpp"
#include "core/workers/case_workers.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::tuning {
namespace {

using campaign::Plan;
using campaign::PlannedCase;
using campaign::PlannedVariant;

constexpr Seconds planning_limit = std::chrono::minutes(10);
constexpr double most_combinations = 2e6;

Plan single_case_plan(const Plan& plan, PlannedCase item, std::size_t variant) {
  Plan one = plan;
  one.variants = {plan.variants_of(item)[variant]};
  one.reference = plan.reference_of(item);
  one.baseline = 0;
  one.target.reset();
  item.case_variants.reset();
  one.cases = {std::move(item)};
  return one;
}

/// Returns the settings that the plugin allows. A knob that the campaign sets is not searched.
Space space_of(const Plan& plan) {
  const PlannedVariant& variant = plan.variants.front();
  const PlannedCase& item = plan.cases.front();
  const campaign::Location blame{
      std::make_shared<campaign::Source>(campaign::Source{variant.info.library, {}})};
  protocol::ListAllowed request{
      workers::request_to_open(variant, item.resolved_parameters(), item.settings),
      variant.info.device};
  Space space;
  double combinations = 1;
  for (const KnobInfo& info : variant.info.knobs) {
    if (variant.changed_options.contains(info.name)) continue;
    Knob& knob = space.knobs.emplace_back(Knob{info.name});
    for (const std::string& text : info.values) {
      knob.values.push_back(
          campaign::parse_plugin_value(*find_named(variant.info.options, info.name), text, blame));
    }
    request.knobs.push_back(knob.name);
    request.values.push_back(knob.values);
    combinations *= static_cast<double>(knob.values.size());
  }
  if (combinations > most_combinations) {
    blame.refuse(fmt::format("the knobs of {} have over {} combinations; set some in the campaign",
                             variant.name, most_combinations));
  }
  if (space.knobs.empty()) return space;
  for (std::size_t rest :
       workers::Worker(planning_limit, variant.env, nullptr, variant.info.interpreter)
           .call(request)
           .combinations) {
    Point& point = space.points.emplace_back(space.knobs.size());
    for (std::size_t knob = point.size(); knob-- > 0; rest /= space.knobs[knob].values.size()) {
      point[knob] = rest % space.knobs[knob].values.size();
    }
  }
  return space;
}

std::vector<TaskInfo> split_case(const Plan& plan) {
  const PlannedCase& item = plan.cases.front();
  workers::Worker worker(planning_limit, {}, nullptr, plan.workload.interpreter);
  worker.call(protocol::Resolve{plan.workload.library, plan.workload.name, item.parameters,
                                item.settings.input});
  return worker.call(protocol::ListTasks{}).all;
}

class Planner {
 public:
  Planner(std::vector<std::filesystem::path> search_path, const Machine& machine,
          Seconds sample_time)
      : search_path_(std::move(search_path)), machine_(machine), sample_time_(sample_time) {}

  void add(const Plan& plan) {
    TunedCase tuned{plan, subject_of(plan, plan.cases.front(), plan.variants.front(), machine_)};
    const double weight = plan.cases.front().settings.case_weight;
    for (const TaskInfo& info : split_case(plan)) {
      tuned.parts[info.name] =
          add_task(plan_part(plan.variants.front(), info), weight * info.weight);
    }
    if (tuned.parts.empty() || !space_of(plan).points.empty())
      tuned.own_task = add_task(plan, weight);
    work_.cases.push_back(std::move(tuned));
  }

  Work take() { return std::move(work_); }

 private:
  Plan plan_part(const PlannedVariant& variant, const TaskInfo& info) {
    // These races are short, since the whole case is raced after them. Their samples are few and
    // long, as making and checking a layer's tensors costs as much as a call.
    campaign::LoadOptions options{
        search_path_,
        split(info.parameters + " replicates=6 iterations=24 warmup=0 measure.input_ring=1", ' ')};
    options.assignments.push_back(fmt::format("measure.sample_time={:.9f}s", sample_time_.count()));
    options.assignments.push_back("device=" + variant.device.label());
    const auto plan = [&] {
      return campaign::plan_one_call(info.workload, variant.info.name, std::nullopt, options,
                                     inspector_);
    };
    Plan part = plan();
    const std::size_t bare = options.assignments.size();
    for (const auto& [name, value] : variant.changed_options) {
      const ParameterInfo* option = find_named(part.variants.front().info.options, name);
      // The part's variant may lack the option, or not accept a value such as "auto".
      if (option == nullptr || (option->type == DCB_TYPE_TEXT && !option->words.empty() &&
                                std::ranges::count(option->words, to_text(value)) == 0))
        continue;
      options.assignments.push_back(
          fmt::format("{}.{}={}", variant.info.name, name, to_text(value)));
    }
    if (options.assignments.size() > bare) part = plan();
    part.cases.front().name = info.name;
    part.variants.front().env = variant.env;
    return part;
  }

  std::size_t add_task(const Plan& plan, double weight) {
    const TuningSubject subject =
        subject_of(plan, plan.cases.front(), plan.variants.front(), machine_);
    const auto [known, is_new] = task_indices_.emplace(subject.key, work_.tasks.size());
    if (is_new) work_.tasks.push_back({plan, subject, space_of(plan)});
    work_.tasks[known->second].weight += weight;
    return known->second;
  }

  std::vector<std::filesystem::path> search_path_;
  const Machine& machine_;
  Seconds sample_time_;
  workers::WorkerInspector inspector_;
  std::map<std::string, std::size_t> task_indices_;
  Work work_;
};

}  // namespace

Work plan_work(const Plan& plan, std::size_t variant,
               std::vector<std::filesystem::path> search_path, const Machine& machine,
               Seconds sample_time) {
  // A task's workload may come with the campaign's own plugins.
  for (const std::string& library : plan.libraries) {
    if (!is_python_file(library)) search_path.emplace_back(library);
  }
  Planner planner(std::move(search_path), machine, sample_time);
  Plan bare = plan;
  bare.cases.clear();
  for (const PlannedCase& item : plan.cases) {
    const PlannedVariant& own = plan.variants_of(item)[variant];
    if (item.settings.skip || own.planning_failure || own.info.knobs.empty()) continue;
    try {
      planner.add(single_case_plan(bare, item, variant));
    } catch (const Failure& failure) {
      throw InputError(
          fmt::format("cannot tune {} on {}: {}", own.name, item.name, failure.message));
    }
  }
  return planner.take();
}

}  // namespace decodebench::tuning
