// Defines the Plan: a campaign that has been checked against its plugins, and is ready to run.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/campaign/relocation.hpp"
#include "core/campaign/settings.hpp"
#include "core/protocol/messages.hpp"
#include "core/records/run.hpp"

namespace decodebench::campaign {

struct PlannedDevice {
  DeviceChoice choice;
  Notes notes;

  /// Returns the name as a campaign writes it, such as "cpu" or "hip:1".
  [[nodiscard]] std::string label() const {
    return choice.name + (choice.index == 0 ? "" : ":" + std::to_string(choice.index));
  }
};

/// One benchmark of a suite, as one variant runs it.
struct Benchmark {
  std::string framework;  ///< The id of the framework that drives it.
  std::string name;
  /// The shell line that runs it, without the flags that say for how long.
  std::string line;
  /// The name of its result, if that line gives the results of several benchmarks.
  std::string result_name = {};
  Seconds time_step{};  ///< The framework can run it only for a multiple of this time.
  /// Keeps a program that was compiled for the benchmark on the disk.
  std::shared_ptr<const void> program = {};
};

struct PlannedVariant {
  std::string name;
  VariantInfo info;
  std::string library_hash;
  Arguments options;
  Values changed_options;  ///< The options that differ from their defaults.
  Texts env;
  PlannedDevice device;
  /// Why the variant cannot run: its library did not load, or the matrix excludes it. If the
  /// library did not load, `info` holds only names.
  std::optional<Failure> planning_failure;
  bool wants_tuned = false;
  Values tuned = {};  ///< The best options found for its tuning tasks, passed on as settings.
  std::vector<std::string> remarks = {};
  std::optional<double> min_psnr_db = {};  ///< Set if the variant approximates on purpose.
  std::optional<Relocation> tree = {};     ///< Set if the variant comes from a git revision.
  std::string series_name = {};  ///< If set, it replaces a varying `name` in the series hash.
  /// The hash of a command's output in a run before the race, such as a revision's traced run.
  std::string first_answer_hash = {};
  std::optional<Benchmark> benchmark = {};  ///< Set if the case is a benchmark of a suite.
  Stamps sources = {};                      ///< The files of code that its options name.

  /// Returns the variables that the variant's processes get on top of those that they inherit.
  [[nodiscard]] Texts process_env() const { return tree ? tree->redirect_env(env) : env; }
};

/// The variants as planned for a case that has its own devices, options or reference. They
/// correspond one to one with Plan::variants.
struct CaseVariants {
  std::vector<PlannedVariant> variants;
  PlannedVariant reference;
};

struct PlannedCase {
  std::string name;
  std::int64_t position = 0;  ///< The index among all the cases, counting those filtered out.
  std::string identity;
  Arguments parameters;  ///< The values that the user gave, and the defaults.
  Settings settings;
  Problem problem;                                    ///< Empty for a skipped case.
  std::shared_ptr<const CaseVariants> case_variants;  ///< Null if the case uses the plan's own.
  Stamps files;  ///< The files that the case reads, stamped when it was resolved.

  [[nodiscard]] bool is_benchmark() const {
    return settings.arguments.values.contains(framework_key);
  }
  /// Returns the parameters together with the values that the workload filled in.
  [[nodiscard]] Arguments resolved_parameters() const {
    Arguments resolved = parameters;
    for (const auto& [key, value] : problem.notes.parameters) resolved.values[key] = value;
    return resolved;
  }
};

struct Plan {
  /// Says which part of a campaign a sharded plan holds.
  struct Shard {
    std::int64_t number = 0;
    std::int64_t count = 0;
    std::string campaign_hash;
    std::int64_t comparisons = 0;  ///< The total over all shards.
  };

  std::string name;
  std::string path;
  std::string text;
  WorkloadInfo workload;
  Values exact_parameters;  ///< The parameter values that turn every approximation off.
  PlannedVariant reference;
  std::vector<PlannedVariant> variants;
  std::size_t baseline = 0;
  std::vector<PlannedCase> cases;
  std::optional<Target> target;
  std::optional<std::int64_t> seed;
  std::vector<std::string> remarks;
  std::vector<PluginRecord> plugins;   ///< The plugins that the plan uses.
  std::vector<std::string> libraries;  ///< The paths of all plugins found, used or not.
  /// The --filter patterns that are applied only once the suites' benchmarks have been listed.
  std::vector<std::string> pending_filters;
  std::optional<Shard> shard;
  /// The full description of each of `plugins`, by its path.
  std::map<std::string, std::shared_ptr<const LibraryInfo>> builds;
  std::optional<Commit> commit;  ///< The measured commit, if the campaign's folder has another.
  /// Pairs of a local path and the text that replaces it in stored messages.
  std::vector<std::pair<std::string, std::string>> path_aliases;

  [[nodiscard]] std::string with_path_aliases(std::string message) const {
    for (const auto& [local, alias] : path_aliases)
      message = replaced(std::move(message), local, alias);
    return message;
  }
  /// Returns whether the variants are commands, whose workload comes from no library.
  [[nodiscard]] bool has_commands() const { return workload.library.empty(); }
  [[nodiscard]] const std::vector<PlannedVariant>& variants_of(const PlannedCase& item) const {
    return item.case_variants ? item.case_variants->variants : variants;
  }
  [[nodiscard]] const PlannedVariant& reference_of(const PlannedCase& item) const {
    return item.case_variants ? item.case_variants->reference : reference;
  }
  /// Returns every device that some case is measured on, by its label.
  [[nodiscard]] std::map<std::string, PlannedDevice> devices() const {
    std::map<std::string, PlannedDevice> all;
    for (const PlannedCase& item : cases) {
      for (const PlannedVariant& variant : variants_of(item))
        all.try_emplace(variant.device.label(), variant.device);
    }
    return all;
  }

  /// Counts the comparisons that share the 5% chance of a false alarm.
  [[nodiscard]] std::int64_t comparisons() const {
    if (shard) return shard->comparisons;
    std::int64_t count = 0;
    for (const PlannedCase& item : cases) {
      if (!item.settings.skip) count += std::ssize(variants) - 1;
    }
    return count;
  }
};

}  // namespace decodebench::campaign
