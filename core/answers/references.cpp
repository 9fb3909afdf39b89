#include "core/answers/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/answers/answer_cache.hpp"
#include "core/base/environment.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"

namespace decodebench::answers {
namespace {

AnswerCache& disk() {
  constexpr std::uintmax_t capacity = 2ULL << 30U;
  static AnswerCache cache(cache_folder() / "references", capacity);
  return cache;
}

/// Whether the variant is one that decodebench ships.
bool is_bundled(const VariantInfo& info) {
  return std::filesystem::path(info.library).parent_path() == bundled_plugin_folder();
}

/// All that a reference has read, as it was then. None if some of it may have changed meanwhile.
std::optional<Stamps> sources_of(workers::StandaloneVariant& reference,
                                 const system::FileTrace& trace, const campaign::PlannedCase& item,
                                 std::chrono::system_clock::time_point began) {
  Paths files = reference.files_in_use();
  files.merge(trace.use().read);
  Stamps sources = item.files;
  sources.merge(stamps_of(files));
  const auto is_new = [&](const std::string& file) { return changed_since(file, began); };
  return std::ranges::any_of(files, is_new) ? std::nullopt : std::optional(sources);
}

}  // namespace

References::References(const campaign::Plan& plan, const campaign::PlannedCase& item,
                       workers::WorkloadWorker& source, std::function<void()> on_compute)
    : plan_(plan), case_(item), source_(source), on_compute_(std::move(on_compute)) {
  if (item.settings.repeat_inputs) checks_[1] = {check_seeds[1], slight_noise};
  if (!item.settings.varies_input) checks_ = {{check_seeds[0]}, {check_seeds[1]}};
}

double References::tolerance_for(const std::string& precision) const {
  if (case_.settings.tolerance) return *case_.settings.tolerance;
  const auto found = plan_.workload.tolerances.find(precision);
  if (found == plan_.workload.tolerances.end()) {
    throw Failure(Status::error,
                  fmt::format("{} has no tolerance for precision '{}'; give the case a 'tolerance'",
                              plan_.workload.name, precision));
  }
  return found->second;
}

Arguments References::parameters_for(const Values& used) const {
  Arguments parameters = case_.resolved_parameters();
  const Values asked = parameters.values;
  for (const auto& [name, value] : used) {
    const ParameterInfo* parameter = find_named(plan_.workload.parameters, name);
    const bool unchanged = asked.contains(name) && asked.at(name) == value;
    if (!unchanged && (parameter == nullptr || !parameter->adjustable)) {
      throw Failure(Status::wrong,
                    fmt::format("says it used {}={}, which {} does not leave to variants", name,
                                to_text(value), plan_.workload.name));
    }
    parameters.values[name] = value;
  }
  // Once an answer is exact, the other adjustable parameters no longer matter.
  const bool is_exact = std::ranges::all_of(plan_.exact_parameters, [&](const auto& exact) {
    return parameters.values.contains(exact.first) &&
           parameters.values.at(exact.first) == exact.second;
  });
  if (is_exact && !plan_.exact_parameters.empty()) {
    parameters.values = asked;
    for (const auto& [name, value] : plan_.exact_parameters) parameters.values[name] = value;
  }
  return parameters;
}

std::string References::key_of(const Arguments& parameters) const {
  std::vector<std::string> parts{plan_.reference_of(case_).library_hash, plan_.workload.name,
                                 plan_.reference_of(case_).info.name,
                                 plan_.reference_of(case_).device.label()};
  for (const auto& [name, value] : parameters.values)
    parts.insert(parts.end(), {name, to_text(value)});
  for (const auto& [name, text] : case_.problem.notes.identity) parts.push_back(text);
  // Ours take nothing from the environment but the way to their libraries.
  const VariantInfo& info = plan_.reference_of(case_).info;
  const bool ours = is_bundled(info);
  parts.push_back(info.interpreter);
  for (const auto& [name, text] : environment()) {
    if (ours ? name.starts_with("LD_") : name != "_" && name != "OLDPWD" && name != "SHLVL")
      parts.insert(parts.end(), {name, text});
  }
  return hash_parts(parts);
}

template <class Work>
void References::as_reference_work(const Work& work) {
  const Seconds began = steady_now();
  const std::vector<InputChoice> inputs = source_.filled();
  const auto resume = [&] {
    source_.fill(inputs);
    spent_ += steady_now() - began;
  };
  try {
    work();
  } catch (Failure& failure) {
    failure.message = fmt::format("its output cannot be checked, because the reference gave {}: {}",
                                  name_of(failure.status), failure.message);
    // With fewer variants alive there may be room, unless it is the whole picture that does not
    // fit.
    if (failure.status != Status::out_of_memory) failure.status = Status::error;
    resume();
    throw;
  }
  resume();
}

const CheckAnswers& References::answers(const Values& used, std::size_t count) {
  const Arguments parameters = parameters_for(used);
  const std::string key = key_of(parameters);
  if (failed_.contains(key)) throw Failure(failed_.at(key));
  try {
    if (known_[key].size() < count) as_reference_work([&] { fetch(parameters, key, count); });
    return known_.at(key);
  } catch (const Failure& failure) {
    const bool unproven =
        std::ranges::none_of(known_, [](const auto& answers) { return answers.second.size() > 1; });
    if (case_.settings.input && unproven && known_[key].size() == 1 && checks_[1].noise > 0) {
      checks_[1] = {check_seeds[1], input_is_fragile() ? 0 : slight_noise};
      return answers(used, count);
    }
    if (failure.status == Status::error || &used == &plan_.exact_parameters) failed_[key] = failure;
    throw;
  }
}

bool References::recompute(const Values& used) {
  const std::string key = key_of(parameters_for(used));
  if (from_disk_.erase(key) == 0) return false;
  trusts_disk_ = false;
  const Arguments parameters = parameters_for(used);
  CheckAnswers old = std::exchange(known_[key], {});
  try {
    as_reference_work([&] { fetch(parameters, key, old.size()); });
  } catch (const Failure&) {
    known_[key] = std::move(old);  // other variants still point to them
    throw;
  }
  return true;
}

Answer References::answer_to(const InputChoice& input, const Values& used) {
  const Arguments parameters = parameters_for(used);
  Answer answer;
  as_reference_work([&] {
    source_.fill({input});
    const std::unique_ptr<workers::StandaloneVariant> reference = start(parameters);
    reference->call();
    answer = reference->answer();
  });
  return answer;
}

std::unique_ptr<workers::StandaloneVariant> References::start(const Arguments& parameters,
                                                              const system::FileTrace* trace) {
  on_compute_();
  // The reference is plain rather than fast, and no part of the race.
  campaign::Settings settings = case_.settings;
  settings.timeout = std::max<Seconds>(10 * settings.timeout, std::chrono::minutes(10));
  settings.cold_cache = false;
  campaign::PlannedVariant variant = plan_.reference_of(case_);
  variant.env["DECODEBENCH_WATCH_FILES"] = "1";
  return std::make_unique<workers::StandaloneVariant>(variant, parameters, settings, source_,
                                                      trace);
}

void References::fetch(const Arguments& parameters, const std::string& key, std::size_t count) {
  const auto began = std::chrono::system_clock::now();
  // Our own references name all the files that they read. Another's answers are kept only if it was
  // watched.
  const bool needs_watching = !is_bundled(plan_.reference_of(case_).info);
  const bool is_watched = needs_watching && system::FileTrace::is_available();
  const system::FileTrace trace;
  std::unique_ptr<workers::StandaloneVariant> reference;
  CheckAnswers& known = known_.at(key);
  std::map<std::size_t, std::string> computed;
  while (known.size() < count) {
    source_.fill({checks_.at(known.size())});
    std::vector<std::string> parts{key};
    for (std::size_t i = 0; i < case_.problem.inputs.size(); ++i) {
      parts.push_back(hash_bytes(source_.buffers().input(0, i)));
    }
    const std::string file = hash_parts(parts);
    if (auto kept = trusts_disk_ ? disk().find(file, case_.problem.outputs) : std::nullopt) {
      known.push_back(std::move(*kept));
      from_disk_.insert(key);
      continue;
    }
    if (!reference) reference = start(parameters, is_watched ? &trace : nullptr);
    reference->call();
    computed[known.size()] = file;
    known.push_back(reference->answer());
  }
  // An answer that costs less than this is not worth the chance that it goes stale.
  constexpr std::chrono::milliseconds worth_keeping(250);
  if (!reference || (trusts_disk_ && std::chrono::system_clock::now() - began < worth_keeping))
    return;
  if (needs_watching && !is_watched) return;
  if (const std::optional<Stamps> sources = sources_of(*reference, trace, case_, began)) {
    for (const auto& [check, file] : computed) disk().keep(file, known[check], *sources);
  }
}

}  // namespace decodebench::answers
