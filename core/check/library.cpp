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

/// An inspector that remembers when a workload fails. Planning reports a failure and a refusal as
/// the same kind of error, and `check` must tell them apart.
struct RecordingInspector final : campaign::Inspector {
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

class LibraryChecker {
 public:
  explicit LibraryChecker(CheckRequest request)
      : request_(std::move(request)), catalog_(inspector_) {}

  Findings run(const std::filesystem::path& path) {
    const LibraryInfo* library = load(path);
    if (library == nullptr) return std::move(findings_);
    request_.options.search_path.insert(request_.options.search_path.begin(), library->path);
    catalog_.search(request_.options.search_path);
    const Findings descriptor_findings = check_descriptors(*library, catalog_);
    findings_.insert(findings_.end(), descriptor_findings.begin(), descriptor_findings.end());
    if (count(descriptor_findings, CheckResult::failed) > 0) return std::move(findings_);
    require_patterns_match(*library);
    for (const DeviceInfo& device : library->devices) {
      begin_subject("device " + device.name);
      if (open_device(device.name)) add_finding({"", Test::device});
    }
    for (const WorkloadInfo& workload : library->workloads) check_workload(workload);
    for (const VariantInfo& variant : library->variants) {
      const auto matches = [&](const std::string& glob) {
        return matches_glob(variant.name, glob);
      };
      if (request_.variants.empty() || std::ranges::any_of(request_.variants, matches))
        check_variant(variant);
    }
    return std::move(findings_);
  }

 private:
  void require_patterns_match(const LibraryInfo& library) const {
    for (const std::string& glob : request_.variants) {
      const auto matches = [&](const VariantInfo& info) { return matches_glob(info.name, glob); };
      if (std::ranges::none_of(library.variants, matches)) {
        throw InputError(fmt::format("--variant {}: the library has none; {}", glob,
                                     suggest(glob, names_of(library.variants))));
      }
    }
  }

  void begin_subject(const std::string& subject) {
    subject_ = subject;
    if (request_.on_subject) request_.on_subject(subject);
  }
  void add_finding(Finding finding) {
    finding.subject = subject_;
    findings_.push_back(std::move(finding));
  }

  const LibraryInfo* load(const std::filesystem::path& path) {
    subject_ = "library";
    try {
      const LibraryInfo& library = catalog_.add(path);
      add_finding({"", Test::version, CheckResult::passed,
                   std::string(trim(library.name + " " + library.version))});
      return &library;
    } catch (const Failure& failure) {
      if (failure.status == Status::skipped)
        throw InputError(fmt::format("cannot check {}: {}", path.c_str(), failure.message));
      add_finding(
          {"",
           failure.kind == Failure::Kind::invalid_descriptors ? Test::descriptors : Test::version,
           CheckResult::failed, failure.message, failure.log});
      return nullptr;
    }
  }

  /// Opens the device. If that fails, adds a finding and returns false.
  bool open_device(const std::string& device) {
    const std::vector<DeviceInfo> devices = catalog_.devices();
    try {
      const DeviceInfo* info = find_named(devices, device);
      if (info == nullptr) throw Failure(Status::skipped, "this decodebench was built without it");
      inspector_.open_device({info->library, device, 0});
      return true;
    } catch (const Failure& failure) {
      add_finding(
          {"", Test::device,
           failure.status == Status::skipped ? CheckResult::skipped : CheckResult::failed,
           fmt::format("{} is unavailable, so nothing ran on it: {}", device, failure.message),
           failure.log});
      return false;
    }
  }

  /// Plans one case, and completes `assignments` with the device and the user's own. Returns
  /// nullopt if the workload refuses the case, except that a refusal of the `first` case is thrown.
  std::optional<campaign::Plan> plan(const VariantInfo& variant, Assignments& assignments,
                                     bool first) {
    assignments.insert(assignments.end(), request_.options.assignments.begin(),
                       request_.options.assignments.end());
    assignments.insert(assignments.begin(), "device=" + variant.device);
    campaign::LoadOptions options = request_.options;
    options.assignments = assignments;
    options.assignments.insert(options.assignments.begin(),
                               {"timeout=2min", "measure.hard_inputs=all"});
    inspector_.fault.reset();
    try {
      return campaign::plan_one_call(variant.workload, variant.name, std::nullopt, options,
                                     inspector_);
    } catch (const InputError&) {
      if (inspector_.fault) throw Failure(*inspector_.fault);
      if (first) throw;
      return std::nullopt;
    }
  }

  void check_workload(const WorkloadInfo& workload) {
    begin_subject("workload " + workload.name);
    std::vector<campaign::Node> given;
    for (const Assignments& assignments :
         {cases_to_try(workload).front(), request_.options.assignments}) {
      for (const std::string& text : assignments)
        campaign::set_entry(given, campaign::parse_assignment(text));
    }
    try {
      const campaign::Plan bare{.workload = workload};
      campaign::PlannedCase item{.parameters = campaign::bind_arguments(workload.parameters, given,
                                                                        location_named(subject_))};
      item.problem = inspector_.resolve(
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
      add_finding({"", Test::inputs});
    } catch (const Failure& failure) {
      add_finding({"", Test::inputs,
                   failure.status == Status::skipped ? CheckResult::skipped : CheckResult::failed,
                   failure.message, failure.log});
    }
  }

  void check_variant(const VariantInfo& variant) {
    begin_subject(
        fmt::format("variant {} of {} on {}", variant.name, variant.workload, variant.device));
    if (!open_device(variant.device)) return;
    const std::vector<WorkloadInfo> workloads = catalog_.workloads();
    std::map<Test, Finding> worst;
    std::set<std::string> seen;
    std::size_t accepted = 0;
    std::string declined = "the workload declines it";
    for (Assignments& assignments : cases_to_try(*find_named(workloads, variant.workload))) {
      Trial trial;
      try {
        const std::optional<campaign::Plan> case_plan = plan(variant, assignments, seen.empty());
        if (!case_plan || !seen.insert(case_plan->cases.front().identity).second ||
            case_plan->cases.front().settings.skip)
          continue;
        trial = try_case(*case_plan, accepted == 0 ? Test::right_answers : Test::awkward_shapes,
                         accepted == 0);
      } catch (const Failure& failure) {
        trial.findings = {{"", Test::inputs, CheckResult::failed, failure.message, failure.log}};
      }
      declined = trial.declined.value_or(declined);
      accepted += trial.declined ? 0 : 1;
      for (Finding& finding : trial.findings) {
        finding.case_arguments = shell_quote(variant.workload) + " " + shell_quote(variant.name);
        for (const std::string& assignment : assignments)
          finding.case_arguments += " --set " + shell_quote(assignment);
        const auto [entry, is_new] = worst.try_emplace(finding.test, finding);
        if (finding.outcome > entry->second.outcome) entry->second = finding;
      }
      // Stop at a failure: the other cases would most likely repeat it, each after its own timeout.
      if (count(trial.findings, CheckResult::failed) > 0) break;
    }
    if (accepted == 0) {
      return add_finding(
          {"", Test::right_answers, CheckResult::failed,
           "it declined every case, so nothing was tried; --set chooses another: " + declined});
    }
    report(worst, accepted - 1, seen.size() - accepted);
  }

  /// Adds the worst finding of each test, and marks the tests without any as skipped.
  void report(std::map<Test, Finding>& worst, std::size_t awkward, std::size_t declined) {
    const bool failed = std::ranges::any_of(
        worst, [](const auto& entry) { return entry.second.outcome == CheckResult::failed; });
    for (auto i = static_cast<int>(Test::lifecycle); i <= static_cast<int>(Test::memory_growth);
         ++i) {
      const auto test = static_cast<Test>(i);
      // A workload need not offer hard inputs, so their absence is not a skipped test.
      if (test == Test::hard_inputs) continue;
      worst.try_emplace(test, Finding{"", test, CheckResult::skipped,
                                      failed ? "not reached" : "it takes no other case"});
    }
    if (Finding& shapes = worst[Test::awkward_shapes]; shapes.outcome == CheckResult::passed) {
      shapes.detail = count_of(awkward, "case") +
                      (declined > 0 ? fmt::format("; it declined {}", declined) : "");
    }
    for (auto& [test, finding] : worst) add_finding(std::move(finding));
  }

  CheckRequest request_;
  RecordingInspector inspector_;
  campaign::Catalog catalog_;
  std::string subject_;
  Findings findings_;
};

}  // namespace

Findings check_library(const std::filesystem::path& library, CheckRequest request) {
  return LibraryChecker(std::move(request)).run(library);
}

}  // namespace decodebench::check
