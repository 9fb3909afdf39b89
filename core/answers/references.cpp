#include "core/answers/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/answers/answer_cache.hpp"
#include "core/base/environment.hpp"
#include "core/base/hash.hpp"
#include "core/base/locations.hpp"
#include "core/base/stamps.hpp"
#include "core/base/text.hpp"

namespace decodebench::answers {
namespace {

DiskCache& disk() {
  constexpr std::uintmax_t capacity = 2ULL << 30U;
  static DiskCache cache(cache_folder() / "references", capacity);
  return cache;
}

/// Returns the stamps of all the files that a reference has read, or nullopt if one of them may
/// have changed since `began`.
std::optional<Stamps> sources_of(Reference& reference, const system::FileTrace& trace,
                                 const campaign::PlannedCase& item,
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
                       Workload& workload, std::function<void()> on_compute)
    : plan_(plan), case_(item), workload_(workload), on_compute_(std::move(on_compute)) {
  if (item.settings.repeat_inputs) checks_[1] = {check_seeds[1], slight_noise};
  if (!item.settings.varies_input) checks_ = {{check_seeds[0]}, {check_seeds[1]}};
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
  // The shipped references depend only on the variables that locate their libraries.
  const VariantInfo& info = plan_.reference_of(case_).info;
  const bool is_shipped = is_bundled(info.library);
  parts.push_back(info.interpreter);
  for (const auto& [name, text] : environment()) {
    if (is_shipped ? name.starts_with("LD_") : name != "_" && name != "OLDPWD" && name != "SHLVL")
      parts.insert(parts.end(), {name, text});
  }
  return hash_parts(parts);
}

template <class Work>
void References::as_reference_work(const Work& work) {
  const Seconds began = steady_now();
  const std::vector<InputChoice> inputs = workload_.filled();
  const auto resume = [&] {
    workload_.fill(inputs);
    spent_ += steady_now() - began;
  };
  try {
    work();
  } catch (Failure& failure) {
    failure.message = fmt::format("its output cannot be checked, because the reference gave {}: {}",
                                  name_of(failure.status), failure.message);
    // Out of memory keeps its status, so that the race can retry with fewer variants open.
    if (failure.status != Status::out_of_memory) failure.status = Status::error;
    if (failure.kind != Failure::Kind::changed_file) failure.kind = Failure::Kind::other;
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
    // If the reference cannot take a varied `input`, it is tried again with less noise.
    const bool unproven =
        std::ranges::none_of(known_, [](const auto& answers) { return answers.second.size() > 1; });
    if (case_.settings.input && unproven && known_[key].size() == 1 && checks_[1].noise > 0) {
      checks_[1] = {check_seeds[1], limits_input_noise() ? 0 : slight_noise};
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
    workload_.fill({input});
    on_compute_();
    answer = workload_.open_reference(parameters, nullptr)->compute();
  });
  return answer;
}

void References::fetch(const Arguments& parameters, const std::string& key, std::size_t count) {
  const auto began = std::chrono::system_clock::now();
  // The shipped references list all the files that they read. The answers of any other are cached
  // only if its use of files was traced. A Python function is its own baseline, so its answers cost
  // less than tracing it would.
  const bool is_function = case_.problem.calls_functions;
  const bool needs_tracing = is_function || !is_bundled(plan_.reference_of(case_).info.library);
  const bool is_traced = needs_tracing && !is_function && system::FileTrace::is_available();
  const system::FileTrace trace;
  std::unique_ptr<Reference> reference;
  CheckAnswers& known = known_.at(key);
  std::map<std::size_t, std::string> computed;
  while (known.size() < count) {
    workload_.fill({checks_.at(known.size())});
    std::vector<std::string> parts{key};
    for (std::size_t i = 0; i < case_.problem.inputs.size(); ++i) {
      parts.push_back(hash_bytes(workload_.buffers().input(0, i)));
    }
    const std::string file = hash_parts(parts);
    if (auto cached =
            trusts_disk_ ? find_answer(disk(), file, case_.problem.outputs) : std::nullopt) {
      known.push_back(std::move(*cached));
      from_disk_.insert(key);
      continue;
    }
    if (!reference) {
      on_compute_();
      reference = workload_.open_reference(parameters, is_traced ? &trace : nullptr);
    }
    computed[known.size()] = file;
    known.push_back(reference->compute());
  }
  // An answer that costs less than this is not worth the chance that it goes stale.
  constexpr std::chrono::milliseconds worth_caching(250);
  if (!reference || (trusts_disk_ && std::chrono::system_clock::now() - began < worth_caching))
    return;
  if (needs_tracing && !is_traced) return;
  if (const std::optional<Stamps> sources = sources_of(*reference, trace, case_, began)) {
    for (const auto& [check, file] : computed) store_answer(disk(), file, known[check], *sources);
  }
}

}  // namespace decodebench::answers
