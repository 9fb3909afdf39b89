#include "core/runner/references.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/runner/answer_cache.hpp"

namespace decodebench::runner {

References::References(const campaign::Plan& plan, const campaign::PlannedCase& item,
                       InputSource& source, std::function<void()> on_compute)
    : plan_(plan), case_(item), source_(source), on_compute_(std::move(on_compute)) {}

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
  for (const auto& [name, value] : parameters.values) {
    parts.insert(parts.end(), {name, to_text(value)});
    // A workload need not fingerprint the files that it reads.
    if (const auto* info = find_named(plan_.workload.parameters, name);
        info != nullptr && info->type == DCB_TYPE_PATH) {
      std::error_code ignored;
      const auto changed = std::filesystem::last_write_time(to_text(value), ignored);
      parts.push_back(std::to_string(changed.time_since_epoch().count()));
    }
  }
  for (const auto& [name, text] : case_.problem.notes.identity) parts.push_back(text);
  return hash_parts(parts);
}

const CheckAnswers& References::answers(const Values& used, std::size_t count) {
  const Arguments parameters = parameters_for(used);
  const std::string key = key_of(parameters);
  if (failed_.contains(key)) throw Failure(failed_.at(key));
  try {
    if (known_[key].size() < count) fetch(parameters, key, count);
    return known_.at(key);
  } catch (Failure& failure) {
    failure.message = fmt::format("its output cannot be checked, because the reference gave {}: {}",
                                  name_of(failure.status), failure.message);
    // With fewer variants alive there may be room, unless it is the whole picture that does not
    // fit.
    if (failure.status != Status::out_of_memory) failure.status = Status::error;
    if (failure.status == Status::error || &used == &plan_.exact_parameters) failed_[key] = failure;
    throw;
  }
}

void References::fetch(const Arguments& parameters, const std::string& key, std::size_t count) {
  constexpr std::uintmax_t capacity = 2ULL << 30U;
  const AnswerCache cache(cache_folder() / "references", capacity);
  // The reference is plain rather than fast, and no part of the race.
  campaign::Settings settings = case_.settings;
  settings.timeout = std::max<Seconds>(10 * settings.timeout, std::chrono::minutes(10));
  settings.cold_cache = false;

  std::optional<SoloVariant> reference;
  CheckAnswers& known = known_.at(key);
  while (known.size() < count) {
    source_.fill({{check_seeds.at(known.size())}});
    std::vector<std::string> parts{key};
    for (std::size_t i = 0; i < case_.problem.inputs.size(); ++i) {
      parts.push_back(hash_bytes(source_.buffers().input(0, i)));
    }
    const std::string file = hash_parts(parts);
    if (std::optional<Answer> kept = cache.find(file, case_.problem.outputs)) {
      known.push_back(std::move(*kept));
      continue;
    }
    if (!reference) {
      on_compute_();
      reference.emplace(plan_.reference_of(case_), parameters, settings, source_);
    }
    reference->call();
    cache.keep(file, known.emplace_back(reference->answer()));
  }
}

}  // namespace decodebench::runner
