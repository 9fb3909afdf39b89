#include "core/operations/one_call.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/answers/references.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/check/trial.hpp"
#include "core/operations/video.hpp"
#include "core/pictures/png.hpp"
#include "core/protocol/elements.hpp"
#include "core/workers/case_workers.hpp"
#include "core/workers/hard_case.hpp"
#include "core/workers/worker_inspector.hpp"
#include "diskcache/diskcache.hpp"
#include "tensorfile/safetensors.hpp"

namespace decodebench::operations {
namespace {

namespace fs = std::filesystem;

bool is_png(const fs::path& file) { return lower_case(file.extension().string()) == ".png"; }

void check_destination(const fs::path& file, const campaign::PlannedCase& item) {
  const bool is_visual = is_png(file) || is_video_file(file);
  if (!is_visual && lower_case(file.extension().string()) != ".safetensors") {
    throw InputError(fmt::format(
        "-o {}: name a .png or a .safetensors file, or a video: .mp4, .mov, .mkv or .webm",
        file.c_str()));
  }
  if (is_visual && !pictures::has_pictures(item.problem)) {
    throw InputError(
        fmt::format("-o {}: this output is no picture; name a .safetensors file", file.c_str()));
  }
  if (is_video_file(file) && item.problem.outputs.front().shape.size() != 5)
    throw InputError(fmt::format("-o {}: this output is no video; name a .png file", file.c_str()));
  require_writable(file);
  if (is_video_file(file)) require_encoder(file);
  for (const auto& [path, stamp] : item.files) {
    std::error_code ignored;
    if (fs::equivalent(file, path, ignored)) {
      throw InputError(
          fmt::format("-o {} would overwrite an input; choose another name", file.c_str()));
    }
  }
}

std::vector<tensorfile::FloatTensor> as_floats(const Problem& problem,
                                               const answers::Answer& answer) {
  std::vector<tensorfile::FloatTensor> tensors;
  for (const TensorSpec& spec : problem.outputs) {
    std::vector<float> values(spec.size());
    with_elements(spec, std::as_bytes(std::span(answer[tensors.size()])), [&](const auto& element) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(element(i));
    });
    tensors.push_back({answer.size() == 1 ? "output" : spec.name, spec.shape, std::move(values)});
  }
  return tensors;
}

/// Writes the answer in the format that the file's extension names. Returns the files written.
std::vector<std::string> save_output(const fs::path& file, const Problem& problem,
                                     const answers::Answer& answer, double frames_per_second) {
  const std::vector<tensorfile::FloatTensor> tensors = as_floats(problem, answer);
  if (!is_png(file) && !is_video_file(file)) {
    std::ostringstream contents;
    tensorfile::write(contents, tensors);
    write_file(file, contents.view());
    return {file};
  }
  const std::vector<std::string> files =
      is_png(file) ? pictures::encode_pictures(problem, tensors[0].values)
                   : encode_videos(file, problem, tensors[0].values, frames_per_second);
  std::vector<std::string> names;
  for (const std::string& encoded : files) {
    const fs::path numbered =
        file.parent_path() /
        fmt::format("{}-{:04}{}", file.stem().c_str(), names.size() + 1, file.extension().c_str());
    names.push_back(files.size() == 1 ? file : numbered);
    write_file(names.back(), encoded);
  }
  return names;
}

std::filesystem::path debug_file(const std::string& contents) {
  return DiskCache(cache_folder() / "debug")
      .file(hash_parts({contents}).substr(0, 12), [&](std::ostream& out) { out << contents; });
}

/// What a standalone worker calls its variant on.
struct Replay {
  campaign::PlannedCase item;
  InputChoice input;
  std::string arguments_file = {};  ///< holds the hard arguments of a Python function
};

/// Returns the first hard input that the case's `measure.hard_inputs` names, if it names any.
std::optional<Replay> named_hard_input(const campaign::Plan& plan,
                                       const campaign::PlannedCase& item) try {
  const campaign::HardSelection& selection = item.settings.hard_inputs;
  const auto& offered = item.problem.hard_inputs;
  const auto hard = std::ranges::find_if(
      offered, [&](const HardInput& input) { return selection.includes(input.kind); });
  if (selection.only.empty() || hard == offered.end()) return std::nullopt;
  Replay replay{hard->parameters.empty() ? item
                                         : workers::changed_case(plan, item, hard->parameters)};
  workers::WorkloadWorker source(plan, replay.item, 1);
  const auto hard_case = workers::HardCase::make(plan, replay.item, source);
  const std::optional<InputChoice> input = hard_case->prepare(hard->kind, {});
  if (!input) throw InputError("the reference does not accept the hard input " + hard->kind);
  replay.input = *input;
  if (item.problem.calls_functions) {
    replay.input.hard.reset();
    replay.arguments_file = debug_file(read_file(hard_case->arguments_file()));
  }
  return replay;
} catch (const Failure& failure) {
  throw InputError(failure.message);
}

std::vector<std::string> argv_to_replay(const campaign::Plan& plan, const Replay& replay,
                                        const campaign::PlannedVariant& variant,
                                        std::int64_t calls) {
  const campaign::PlannedCase& item = replay.item;
  std::string frames;
  for (const protocol::Request& request : std::vector<protocol::Request>{
           protocol::OpenDevice{variant.device.choice},
           protocol::Resolve{plan.workload.library, plan.workload.name, item.parameters,
                             item.settings.input},
           protocol::FillInputs{{replay.input}},
           workers::request_to_open(variant, item.resolved_parameters(), item.settings),
           protocol::TakeSample{.calls = calls}}) {
    frames += protocol::encode(request);
  }
  if (!replay.arguments_file.empty())
    frames += protocol::encode(protocol::MakeHardCall{replay.arguments_file, "/dev/null"});
  std::vector<std::string> argv = workers::worker_command(
      variant.info.interpreter.empty() ? plan.workload.interpreter : variant.info.interpreter);
  argv.push_back(debug_file(frames));
  return argv;
}

void require_runnable(const campaign::Plan& plan) {
  if (const auto& reason = plan.cases.front().settings.skip)
    throw InputError("the case is skipped: " + *reason);
  if (const auto& failure = plan.variants.front().planning_failure)
    throw InputError(failure->message);
}

}  // namespace

campaign::Plan plan_call(const CallRequest& request) {
  workers::WorkerInspector inspector;
  return campaign::plan_one_call(request.workload, request.variant, request.input, request.options,
                                 inspector);
}

CallResult call_once(const campaign::Plan& plan, const std::optional<std::string>& file,
                     double frames_per_second) try {
  const campaign::PlannedCase& item = plan.cases.front();
  const campaign::PlannedVariant& variant = plan.variants_of(item).front();
  if (item.settings.skip) throw Failure(Status::skipped, *item.settings.skip);
  if (variant.planning_failure) throw Failure(*variant.planning_failure);
  if (file) check_destination(*file, item);

  workers::WorkloadWorker source(plan, item, 1);
  source.fill({{plan.seed ? static_cast<std::uint64_t>(*plan.seed) : 0}});
  workers::StandaloneVariant solo(variant, item.resolved_parameters(), item.settings, source);
  CallResult result{solo.call().wall, item.problem.notes.remarks};
  for (const auto& remarks :
       {solo.notes().remarks, variant.remarks,
        device_cautions(variant.device.label(), variant.device.notes.identity)})
    result.remarks.insert(result.remarks.end(), remarks.begin(), remarks.end());
  if (file) result.files = save_output(*file, item.problem, solo.answer(), frames_per_second);
  return result;
} catch (const Failure& failure) {
  const std::string message =
      fmt::format("{}: {}: {}{}{}", plan.variants.front().name, name_of(failure.status),
                  failure.message, failure.log.empty() ? "" : "\n", failure.log);
  if (failure.bad_input || failure.status == Status::skipped) throw InputError(message);
  throw VariantError(message);
}

check::Findings check_call(const campaign::Plan& plan, std::int64_t calls) {
  require_runnable(plan);
  check::Trial trial = check::try_case(plan, check::Test::right_answers, true, calls);
  if (trial.declined) throw InputError("it declines the case: " + *trial.declined);
  if (check::count(trial.findings, check::CheckResult::failed) > 0) {
    std::erase_if(trial.findings, [](const check::Finding& finding) {
      return finding.outcome != check::CheckResult::failed;
    });
  }
  for (check::Finding& finding : trial.findings) {
    finding.subject = plan.variants.front().name;
    finding.debug_command.clear();
  }
  return trial.findings;
}

std::vector<std::string> standalone_worker_argv(const campaign::Plan& plan, std::int64_t calls) {
  require_runnable(plan);
  if (const std::optional<Replay> hard = named_hard_input(plan, plan.cases.front()))
    return argv_to_replay(plan, *hard, plan.variants.front(), calls);
  return standalone_worker_argv(plan, plan.cases.front(), plan.variants.front(), calls);
}

std::vector<std::string> standalone_worker_argv(const campaign::Plan& plan,
                                                const campaign::PlannedCase& item,
                                                const campaign::PlannedVariant& variant,
                                                std::int64_t calls) {
  const std::uint64_t seed =
      plan.seed ? static_cast<std::uint64_t>(*plan.seed) : answers::check_seeds[0];
  return argv_to_replay(plan, {item, {seed}}, variant, calls);
}

}  // namespace decodebench::operations
