#include "core/check/library.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"
#include "core/check/descriptors.hpp"
#include "core/check/trial.hpp"
#include "core/workers/case_workers.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::check {
namespace {

using Assignments = std::vector<std::string>;

/// Planning turns a workload's refusal and its failure into one kind of error. This tells them
/// apart.
struct Witness final : campaign::Inspector {
  LibraryInfo describe(const std::string& library,
                       const campaign::Interpreter& interpreter) override {
    return workers.describe(library, interpreter);
  }
  Notes open_device(const DeviceChoice& device) override { return workers.open_device(device); }
  Problem resolve(const protocol::Resolve& request) override try {
    return workers.resolve(request);
  } catch (const Failure& failure) {
    if (!failure.bad_input && failure.status != Status::skipped) fault = failure;
    throw;
  }

  workers::WorkerInspector workers;
  std::optional<Failure> fault;
};

class Checker {
 public:
  explicit Checker(Scope scope) : scope_(std::move(scope)), catalog_(witness_) {}

  Findings run(const std::filesystem::path& path) {
    const LibraryInfo* library = load(path);
    if (library == nullptr) return std::move(findings_);
    scope_.options.search_path.insert(scope_.options.search_path.begin(), library->path);
    catalog_.search(scope_.options.search_path);
    const Findings described = check_descriptors(*library, catalog_);
    findings_.insert(findings_.end(), described.begin(), described.end());
    if (count(described, CheckResult::failed) > 0) return std::move(findings_);
    for (const std::string& pattern : scope_.variants) {
      if (std::ranges::any_of(library->variants, [&](const VariantInfo& info) {
            return matches_glob(info.name, pattern);
          }))
        continue;
      throw InputError(fmt::format("--variant {}: the library has none; {}", pattern,
                                   suggest(pattern, names_of(library->variants))));
    }
    for (const DeviceInfo& device : library->devices) {
      begin("device " + device.name);
      if (open(device.name)) say({"", Test::device});
    }
    for (const WorkloadInfo& workload : library->workloads) check_workload(workload);
    for (const VariantInfo& variant : library->variants) {
      const auto names_it = [&](const std::string& pattern) {
        return matches_glob(variant.name, pattern);
      };
      if (scope_.variants.empty() || std::ranges::any_of(scope_.variants, names_it))
        check_variant(variant);
    }
    return std::move(findings_);
  }

 private:
  void begin(const std::string& subject) {
    subject_ = subject;
    if (scope_.on_subject) scope_.on_subject(subject);
  }
  void say(Finding finding) {
    finding.subject = subject_;
    findings_.push_back(std::move(finding));
  }

  const LibraryInfo* load(const std::filesystem::path& path) {
    subject_ = "library";
    try {
      const LibraryInfo& library = catalog_.add(path);
      say({"", Test::version, CheckResult::passed,
           std::string(trim(library.name + " " + library.version))});
      return &library;
    } catch (const Failure& failure) {
      if (failure.status == Status::skipped)
        throw InputError(fmt::format("cannot check {}: {}", path.c_str(), failure.message));
      say({"", failure.subject == "descriptors" ? Test::descriptors : Test::version,
           CheckResult::failed, failure.message, failure.log});
      return nullptr;
    }
  }

  /// False, with a finding, if it is not to be had.
  bool open(const std::string& device) {
    const std::vector<DeviceInfo> devices = catalog_.devices();
    try {
      const DeviceInfo* info = find_named(devices, device);
      if (info == nullptr) throw Failure(Status::skipped, "this decodebench was built without it");
      witness_.open_device({info->library, device, 0});
      return true;
    } catch (const Failure& failure) {
      say({"", Test::device,
           failure.status == Status::skipped ? CheckResult::skipped : CheckResult::failed,
           fmt::format("{} is unavailable, so nothing ran on it: {}", device, failure.message),
           failure.log});
      return false;
    }
  }

  /// None for a case that the workload refuses, which only the first may not be.
  std::optional<campaign::Plan> plan(const VariantInfo& variant, Assignments& sets, bool first) {
    sets.insert(sets.end(), scope_.options.assignments.begin(), scope_.options.assignments.end());
    sets.insert(sets.begin(), "device=" + variant.device);
    campaign::LoadOptions options = scope_.options;
    options.assignments = sets;
    options.assignments.insert(options.assignments.begin(), "timeout=2min");
    witness_.fault.reset();
    try {
      return campaign::plan_one_call(variant.workload, variant.name, std::nullopt, options,
                                     witness_);
    } catch (const InputError&) {
      if (witness_.fault) throw Failure(*witness_.fault);
      if (first) throw;
      return std::nullopt;
    }
  }

  void check_workload(const WorkloadInfo& workload) {
    begin("workload " + workload.name);
    const campaign::Location blame{
        std::make_shared<campaign::Source>(campaign::Source{subject_, {}})};
    std::vector<campaign::Node> given;
    for (const Assignments& sets : {cases_to_try(workload).front(), scope_.options.assignments}) {
      for (const std::string& text : sets)
        campaign::set_entry(given, campaign::parse_assignment(text));
    }
    try {
      const campaign::Plan bare{.workload = workload};
      campaign::PlannedCase item{.parameters =
                                     campaign::bind_arguments(workload.parameters, given, blame)};
      item.problem = witness_.resolve(
          {workload.library, workload.name, item.parameters, std::nullopt, workload.interpreter});
      workers::WorkloadWorker source(bare, item, 1);
      const auto inputs = [&](std::uint64_t seed) {
        source.fill({{seed}});
        return hash_bytes(source.buffers().all());
      };
      const std::string first = inputs(1);
      if (inputs(2) == first && !item.problem.inputs.empty())
        throw Failure(Status::error, "two seeds give the same inputs");
      if (inputs(1) != first)
        throw Failure(Status::error, "one seed gives other inputs the second time");
      say({"", Test::inputs});
    } catch (const Failure& failure) {
      say({"", Test::inputs,
           failure.status == Status::skipped ? CheckResult::skipped : CheckResult::failed,
           failure.message, failure.log});
    }
  }

  void check_variant(const VariantInfo& variant) {
    begin(fmt::format("variant {} of {} on {}", variant.name, variant.workload, variant.device));
    if (!open(variant.device)) return;
    const std::vector<WorkloadInfo> workloads = catalog_.workloads();
    std::map<Test, Finding> worst;
    std::set<std::string> seen;
    std::size_t taken = 0;
    std::string declined = "the workload declines it";
    for (Assignments& sets : cases_to_try(*find_named(workloads, variant.workload))) {
      Trial trial;
      try {
        const std::optional<campaign::Plan> one = plan(variant, sets, seen.empty());
        if (!one || !seen.insert(one->cases.front().identity).second ||
            one->cases.front().settings.skip)
          continue;
        trial = try_case(*one, taken == 0 ? Test::right_answers : Test::awkward_shapes, taken == 0);
      } catch (const Failure& failure) {
        trial.findings = {{"", Test::inputs, CheckResult::failed, failure.message, failure.log}};
      }
      declined = trial.declined.value_or(declined);
      taken += trial.declined ? 0 : 1;
      for (Finding& finding : trial.findings) {
        finding.case_arguments = shell_word(variant.workload) + " " + shell_word(variant.name);
        for (const std::string& set : sets) finding.case_arguments += " --set " + shell_word(set);
        const auto [held, fresh] = worst.try_emplace(finding.test, finding);
        if (finding.outcome > held->second.outcome) held->second = finding;
      }
      // The rest would most likely repeat the fault, each after its own timeout.
      if (count(trial.findings, CheckResult::failed) > 0) break;
    }
    if (taken == 0) {
      return say(
          {"", Test::right_answers, CheckResult::failed,
           "it declined every case, so nothing was tried; --set chooses another: " + declined});
    }
    report(worst, taken - 1, seen.size() - taken);
  }

  void report(std::map<Test, Finding>& worst, std::size_t awkward, std::size_t declined) {
    const bool failed = std::ranges::any_of(
        worst, [](const auto& one) { return one.second.outcome == CheckResult::failed; });
    for (auto i = static_cast<int>(Test::lifecycle); i <= static_cast<int>(Test::memory_growth);
         ++i) {
      const auto test = static_cast<Test>(i);
      worst.try_emplace(test, Finding{"", test, CheckResult::skipped,
                                      failed ? "not reached" : "it takes no other case"});
    }
    if (Finding& shapes = worst[Test::awkward_shapes]; shapes.outcome == CheckResult::passed) {
      shapes.detail = count_of(awkward, "case") +
                      (declined > 0 ? fmt::format("; it declined {}", declined) : "");
    }
    for (auto& [test, finding] : worst) say(std::move(finding));
  }

  Scope scope_;
  Witness witness_;
  campaign::Catalog catalog_;
  std::string subject_;
  Findings findings_;
};

}  // namespace

Findings check_library(const std::filesystem::path& library, Scope scope) {
  return Checker(std::move(scope)).run(library);
}

}  // namespace decodebench::check
