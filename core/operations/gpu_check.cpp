#include "core/operations/gpu_check.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/campaign/devices.hpp"
#include "core/operations/one_call.hpp"
#include "core/system/machine.hpp"
#include "core/workers/worker_inspector.hpp"
#include "tensorfile/relative_l2.hpp"
#include "tensorfile/safetensors.hpp"

namespace decodebench::operations {
namespace {

namespace fs = std::filesystem;
using check::CheckResult;

/// A small decoder whose right answer, which diffusers computed in float64, ships with the program.
struct KnownDecode {
  const char* model;
  const char* weights;
  const char* variant;
  const char* dtype;  // null for the reference variant, which has no such option
  double tolerance;
};

constexpr std::array<KnownDecode, 7> known_decodes{{
    {"kl16", "original", "optimized", "fp32", 1e-4},
    {"kl16", "original", "optimized", "fp16", 1e-2},
    {"kl16", "original", "optimized", "bf16", 5e-2},
    {"kl16", "original", "original", "fp16", 1e-2},
    {"kl16", "original", "reference", nullptr, 1e-4},
    {"taesd", "diffusers", "optimized", "fp16", 1e-2},
    {"wan", "diffusers", "optimized", "fp16", 1e-2},
}};

double distance_from_answer(const fs::path& output, const fs::path& answers) {
  tensorfile::Reader got_file(output);
  tensorfile::Reader wanted_file(answers);
  if (got_file.entry("output").shape != wanted_file.entry("untiled").shape) return INFINITY;
  return tensorfile::relative_l2(got_file.floats("output"), wanted_file.floats("untiled"));
}

fs::path shipped_campaign(const std::string& name) {
  return installed_prefix() / "share/decodebench/configs" / (name + ".yaml");
}

bool has_passed(const CheckedGpu& gpu) {
  return gpu.race && gpu.steps.back().outcome == CheckResult::passed &&
         std::ranges::count(gpu.steps, CheckResult::failed, &GpuStep::outcome) == 0;
}

class GpuChecker {
 public:
  GpuChecker(const GpuCheckRequest& request, Progress& progress,
             const std::function<void(const GpuCheck&)>& save)
      : request_(request), progress_(progress), save_(save) {
    fs::create_directories(folder_);
  }
  GpuChecker(const GpuChecker&) = delete;
  GpuChecker& operator=(const GpuChecker&) = delete;
  ~GpuChecker() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  GpuCheck run() {
    find_gpus();
    // Plan the race now, so that a mistyped --set is refused before anything has run.
    load_plan({shipped_campaign("gpu-check"), request_.options});
    auto gpus_left = std::ranges::count_if(
        check_.gpus, [](const CheckedGpu& gpu) { return gpu.state.unavailable.empty(); });
    for (CheckedGpu& gpu : check_.gpus) {
      if (!gpu.state.unavailable.empty()) continue;
      const Seconds share = (request_.time - (steady_now() - began_)) / gpus_left--;
      const TimeLimit limit(std::chrono::floor<std::chrono::seconds>(share));
      for (const KnownDecode& known : known_decodes) {
        const std::string name = fmt::format("{} decodes {} in {}", known.variant, known.model,
                                             known.dtype != nullptr ? known.dtype : "fp32");
        run_step(gpu, name, [&](GpuStep& step) { decode(gpu, known, step); });
      }
      run_step(gpu, "the race", [&](GpuStep& step) { race(gpu, step); });
    }
    if (const auto gpu = std::ranges::find_if(check_.gpus, has_passed); gpu != check_.gpus.end()) {
      const TimeLimit limit(
          std::chrono::floor<std::chrono::seconds>(request_.time - (steady_now() - began_)));
      run_step(*gpu, "the race against PyTorch", [&](GpuStep& step) { race_pytorch(*gpu, step); });
    }
    check_.length = steady_now() - began_;
    check_.ended = !interrupt_requested();
    return std::move(check_);
  }

 private:
  void find_gpus() {
    workers::WorkerInspector inspector;
    campaign::Catalog catalog(inspector);
    catalog.search(request_.options.search_path);
    campaign::DeviceResolver devices(catalog, inspector);
    const auto source = std::make_shared<const campaign::Source>(campaign::Source{"--device"});
    for (const std::string& label : request_.devices) add_gpu(devices.open(label, {source}));
    if (!request_.devices.empty()) return;
    for (const std::string label : {"hip", "vulkan"}) {
      if (const std::optional<std::string> obstacle = devices.unavailable_reason(label, {source})) {
        check_.gpus.push_back({{.info = {.name = label}, .unavailable = *obstacle}});
      } else if (DeviceState& state = add_gpu(devices.open(label, {source}));
                 state.identity.contains(DCB_IDENTITY_SOFTWARE)) {
        state.unavailable = "it is software, not a GPU; to check it anyway, give --device " + label;
      }
    }
  }

  DeviceState& add_gpu(const campaign::PlannedDevice& device) {
    DeviceState state{.info = {.name = device.label()}};
    state.read_notes(device.notes);
    return check_.gpus.emplace_back(CheckedGpu{std::move(state)}).state;
  }

  void run_step(CheckedGpu& gpu, const std::string& name,
                const std::function<void(GpuStep&)>& work) {
    GpuStep& step = gpu.steps.emplace_back(GpuStep{.name = name});
    if (interrupt_requested()) {
      step.detail = "there was no time left to begin it";
      return;
    }
    step.detail = "it was running when this report was last written";
    check_.length = steady_now() - began_;
    save_(check_);
    progress_.notice(gpu.state.info.name + ": " + name);
    step.detail.clear();
    try {
      work(step);
    } catch (const Interrupted&) {
      step.detail = "it was interrupted, or ran out of time";
    } catch (const InputError& refusal) {
      step = {name, CheckResult::skipped, refusal.what()};
    } catch (const VariantError& failure) {
      step = {name, CheckResult::failed, failure.what()};
    }
  }

  void decode(const CheckedGpu& gpu, const KnownDecode& known, GpuStep& step) const {
    const auto file = [&](const char* kind) {
      return installed_prefix() / "share/decodebench/golden" /
             fmt::format("{}.{}.safetensors", known.model, kind);
    };
    campaign::LoadOptions options{
        request_.options.search_path,
        {"device=" + gpu.state.info.name, "weights=" + file(known.weights).string()}};
    if (known.dtype != nullptr) options.assignments.push_back(std::string("dtype=") + known.dtype);
    const fs::path output = folder_ / "output.safetensors";
    call_once(
        plan_call({"vae_decode", known.variant, file("answers").string() + ":latent", options}),
        output);
    const double error = distance_from_answer(output, file("answers"));
    step = {step.name, error < known.tolerance ? CheckResult::passed : CheckResult::failed, "",
            error, known.tolerance};
  }

  [[nodiscard]] analysis::Summary run_race(const std::string& campaign,
                                           const std::vector<std::string>& assignments) const {
    RunRequest run{{shipped_campaign(campaign), request_.options}, folder_ / "races.db"};
    std::ranges::copy(assignments, std::back_inserter(run.options.assignments));
    run.command = "decodebench run " + campaign;
    for (const std::string& assignment : run.options.assignments)
      run.command += " --set " + shell_quote(assignment);
    return run_campaign(run, progress_).summary;
  }

  /// PyTorch cannot reach Vulkan's buffers. So there it takes the host's, and finds the same card
  /// by its address. A failure of PyTorch's own is no failure of this check.
  void race_pytorch(CheckedGpu& gpu, GpuStep& step) const {
    const DeviceState& device = gpu.state;
    std::vector<std::string> assignments{"device=" + device.info.name};
    if (!device.info.name.starts_with("hip")) {
      if (!device.identity.contains("address"))
        throw InputError("the driver gives no PCI address, by which PyTorch's card is matched");
      assignments.insert(assignments.end(),
                         {"pytorch.device=cpu", "pytorch.gpu=" + device.identity.at("address")});
    }
    const analysis::Summary& summary =
        gpu.race_against_pytorch.emplace(run_race("gpu-check-pytorch", assignments));
    if (!summary.run.is_complete()) throw Interrupted();
    step.outcome = CheckResult::passed;
    for (const analysis::ResultSummary& result : summary.cases.back().results) {
      if (result.record.status == Status::ok) continue;
      const bool is_our_fault =
          result.record.variant == "optimized" && result.record.status != Status::skipped;
      step = {step.name, is_our_fault ? CheckResult::failed : CheckResult::skipped,
              result.record.variant + ": " + result.record.message};
      return;
    }
  }

  void race(CheckedGpu& gpu, GpuStep& step) const {
    const analysis::Summary& summary =
        gpu.race.emplace(run_race("gpu-check", {"device=" + gpu.state.info.name}));
    if (summary.has_failure()) {
      step.outcome = CheckResult::failed;
    } else if (!summary.run.is_complete()) {
      throw Interrupted();
    } else {
      const bool compared = std::ranges::any_of(
          summary.overall, [](const analysis::Overall& each) { return each.compared > 0; });
      step.outcome = compared ? CheckResult::passed : CheckResult::skipped;
    }
  }

  const GpuCheckRequest& request_;
  Progress& progress_;
  const std::function<void(const GpuCheck&)>& save_;
  Seconds began_ = steady_now();
  fs::path folder_ = cache_folder() / fmt::format("gpu-check-{}", ::getpid());
  GpuCheck check_{timestamp_now(), system::this_machine()};
};

}  // namespace

std::size_t GpuCheck::count(CheckResult outcome) const {
  std::size_t total = 0;
  for (const CheckedGpu& gpu : gpus)
    total += std::ranges::count(gpu.steps, outcome, &GpuStep::outcome);
  return total;
}

std::optional<GpuScore> GpuCheck::score() const {
  for (const CheckedGpu& gpu : gpus) {
    if (std::ranges::count(gpu.steps, CheckResult::failed, &GpuStep::outcome) > 0) continue;
    for (const auto* race : {&gpu.race_against_pytorch, &gpu.race}) {
      if (!*race || (*race)->cases.empty()) continue;
      const analysis::CaseSummary& item = (*race)->cases.back();
      const auto timed = [&](const char* variant) {
        const analysis::ResultSummary* result = item.result_of(variant);
        return result != nullptr && result->times ? result : nullptr;
      };
      if (timed("optimized") != nullptr)
        return GpuScore{&gpu, &item, timed("optimized"), timed("pytorch")};
    }
  }
  return std::nullopt;
}

GpuCheck check_gpus(const GpuCheckRequest& request, Progress& progress,
                    const std::function<void(const GpuCheck&)>& save) {
  return GpuChecker(request, progress, save).run();
}

}  // namespace decodebench::operations
