// A campaign that has been checked against its plugins: everything the runner needs.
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

  /// "cpu", "hip:1".
  [[nodiscard]] std::string label() const {
    return choice.name + (choice.index == 0 ? "" : ":" + std::to_string(choice.index));
  }
};

struct PlannedVariant {
  std::string name;
  VariantInfo info;
  std::string library_hash;
  Arguments options;
  Values changed_options;  ///< those that differ from their defaults
  Texts env;
  PlannedDevice device;
  std::optional<Failure> planning_failure;  ///< why it cannot run at all; `info` may then be bare
  bool wants_tuned = false;
  Values tuned = {};  ///< the winners of its tasks, as settings
  std::vector<std::string> remarks = {};
  std::optional<double> min_psnr_db = {};  ///< for one that approximates on purpose
  std::optional<Relocation> tree = {};     ///< of the revision that it is taken from
  std::string series_name = {};            ///< stands for its name in its series, if that varies
  /// The hash of a command's answer in a run before the race, as when a revision's run was watched.
  std::string first_answer_hash = {};

  /// The variables that its processes get beyond those that they inherit.
  [[nodiscard]] Texts process_env() const { return tree ? tree->redirect_env(env) : env; }
};

/// The variants of a case that has devices or options of its own. They are the plan's, in order.
struct CaseVariants {
  std::vector<PlannedVariant> variants;
  PlannedVariant reference;
};

struct PlannedCase {
  std::string name;
  std::int64_t position = 0;  ///< among all of the campaign's cases, filtered out or not
  std::string identity;
  Arguments parameters;  ///< as the user gave them, with defaults
  Settings settings;
  Problem problem;                                    ///< empty for a skipped case
  std::shared_ptr<const CaseVariants> case_variants;  ///< null for the plan's
  Stamps files;  ///< that it reads, as they were when it was resolved

  /// With the values that the workload filled in.
  [[nodiscard]] Arguments resolved_parameters() const {
    Arguments resolved = parameters;
    for (const auto& [key, value] : problem.notes.parameters) resolved.values[key] = value;
    return resolved;
  }
};

struct Plan {
  /// Of a plan that has only one shard's cases.
  struct Shard {
    std::int64_t number = 0;
    std::int64_t count = 0;
    std::string campaign_hash;
    std::int64_t comparisons = 0;  ///< of all the shards
  };

  std::string name;
  std::string path;
  std::string text;
  WorkloadInfo workload;
  Values exact_parameters;  ///< at which an answer has no approximation
  PlannedVariant reference;
  std::vector<PlannedVariant> variants;
  std::size_t baseline = 0;
  std::vector<PlannedCase> cases;
  std::optional<Target> target;
  std::optional<std::int64_t> seed;
  std::vector<std::string> remarks;
  std::vector<PluginRecord> plugins;   ///< those that it uses
  std::vector<std::string> libraries;  ///< all that it found, used or not
  std::optional<Shard> shard;
  std::map<std::string, std::shared_ptr<const LibraryInfo>> builds;  ///< of `plugins`, by path
  std::optional<Commit> commit;  ///< that is measured, if it is not that of the campaign's folder
  /// Local paths, each with what stands for it in the messages that are stored.
  std::vector<std::pair<std::string, std::string>> path_aliases;

  [[nodiscard]] std::string with_path_aliases(std::string message) const {
    for (const auto& [local, alias] : path_aliases)
      message = replaced(std::move(message), local, alias);
    return message;
  }
  /// No plugin offers their workload.
  [[nodiscard]] bool has_commands() const { return workload.library.empty(); }
  [[nodiscard]] const std::vector<PlannedVariant>& variants_of(const PlannedCase& item) const {
    return item.case_variants ? item.case_variants->variants : variants;
  }
  [[nodiscard]] const PlannedVariant& reference_of(const PlannedCase& item) const {
    return item.case_variants ? item.case_variants->reference : reference;
  }
  /// By label, those that any case is measured on.
  [[nodiscard]] std::map<std::string, PlannedDevice> devices() const {
    std::map<std::string, PlannedDevice> all;
    for (const PlannedCase& item : cases) {
      for (const PlannedVariant& variant : variants_of(item))
        all.try_emplace(variant.device.label(), variant.device);
    }
    return all;
  }

  /// The comparisons that share the 5% chance of a false alarm.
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
