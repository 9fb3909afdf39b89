#include "core/cluster/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/interrupt.hpp"
#include "core/system/file_lock.hpp"

namespace decodebench::cluster {
namespace {

namespace fs = std::filesystem;
using store::Store;

struct Shard {
  fs::path file;
  RunRecord run;

  [[nodiscard]] std::int64_t number() const {
    return run.measured().sharding->parts.begin()->first;
  }
  /// Orders repeated runs of one shard: a complete run is best, and then the latest.
  [[nodiscard]] auto rank() const {
    return std::tuple(run.is_complete(), run.started_at, run.finished_at);
  }
};

/// Returns the name of a plugin of which the two runs used different builds.
std::optional<std::string> rebuilt_plugin(const RunRecord& a, const RunRecord& b) {
  for (const PluginRecord& plugin : a.measured().plugins) {
    if (std::ranges::count(b.measured().plugins, plugin.name, &PluginRecord::name) > 0 &&
        std::ranges::count(b.measured().plugins, plugin.hash, &PluginRecord::hash) == 0) {
      return plugin.name;
    }
  }
  return std::nullopt;
}

/// Returns why two sharded runs cannot be merged, or an empty string if they can.
std::string why_incompatible(const RunRecord& a, const RunRecord& b) {
  const Sharding& of_a = *a.measured().sharding;
  const Sharding& of_b = *b.measured().sharding;
  if (of_a.campaign != of_b.campaign) {
    if (a.name != b.name) return fmt::format("different campaigns, '{}' and '{}'", a.name, b.name);
    return fmt::format(
        "different campaigns, both called '{}': the text, a file, --set or --filter differs",
        a.name);
  }
  if (of_a.count != of_b.count)
    return fmt::format("different splits, into {} and {}", of_a.count, of_b.count);
  if (a.method_version != b.method_version) return "different methods of measuring";
  if (const auto plugin = rebuilt_plugin(a, b) ? rebuilt_plugin(a, b) : rebuilt_plugin(b, a)) {
    return fmt::format("different builds of the plugin {}", *plugin);
  }
  return "";
}

void merge_plugins(RunRecord& into, const RunRecord& from) {
  for (const PluginRecord& plugin : from.measured().plugins) {
    if (std::ranges::count(into.measured().plugins, plugin.hash, &PluginRecord::hash) +
            std::ranges::count(into.measured().plugins, plugin.path, &PluginRecord::path) ==
        0) {
      into.mutable_measured().plugins.push_back(plugin);
    }
  }
}

/// Derives a merged run's UUID from its shards' UUIDs, so that it is the same in every store.
std::string merged_uuid(const std::string& uuids) {
  const std::string digits = hash_parts({"merged", uuids}) + hash_parts({uuids});
  return fmt::format("{}-{}-8{}-8{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                     digits.substr(12, 3), digits.substr(15, 3), digits.substr(18, 12));
}

class Merger {
 public:
  /// Reads a source's shards, and checks them against those that were read before.
  void scan(const fs::path& file) {
    check_interrupt();
    const Store source = Store::open_unmodified(file);
    for (const std::int64_t id : source.all_runs()) {
      if (source.load_run(id, Store::Detail::header).is_shard()) {
        collect({file, source.load_run(id, Store::Detail::thumbnails)});
      } else if (unsharded_sources_.empty() || unsharded_sources_.back() != file) {
        unsharded_sources_.push_back(file);
      }
    }
  }

  MergeResult write(const fs::path& file) {
    Store target = Store::create_or_open(file);
    for (const fs::path& source : unsharded_sources_)
      copy_unsharded_runs(Store::open_unmodified(source), target);
    if (!shards_.empty()) join_shards(target);
    target.refresh_changes();
    return std::move(merged_);
  }

 private:
  void collect(Shard shard) {
    if (shards_.empty()) {
      first_ = {shard.file, shard.run};
      first_.run.cases.clear();
    }
    if (const std::string difference = why_incompatible(first_.run, shard.run);
        !difference.empty()) {
      throw InputError(fmt::format("{} and {} hold shards of {}; nothing was merged",
                                   first_.file.c_str(), shard.file.c_str(), difference));
    }
    merge_plugins(first_.run, shard.run);
    const std::int64_t number = shard.number();
    if (!shards_.contains(number)) {
      shards_.emplace(number, std::move(shard));
      return;
    }
    Shard& existing = shards_.at(number);
    if (shard.rank() > existing.rank()) std::swap(shard, existing);
    if (shard.run.uuid == existing.run.uuid) return;
    merged_.remarks.push_back(fmt::format(
        "Shard {} was run more than once. Run {} of {} is taken, and run {} of {} is left out.",
        number, existing.run.id, existing.file.c_str(), shard.run.id, shard.file.c_str()));
  }

  void copy_unsharded_runs(const Store& source, Store& target) {
    for (const std::int64_t id : source.all_runs()) {
      check_interrupt();
      const RunRecord header = source.load_run(id, Store::Detail::header);
      if (header.is_shard()) continue;
      const std::optional<std::int64_t> existing = target.run_with_uuid(header.uuid);
      const auto progress = [](const Store& store, std::int64_t run) {
        return std::pair(store.load_run(run, Store::Detail::header).is_complete(),
                         store.sample_count(run));
      };
      if (existing && progress(target, *existing) >= progress(source, id)) {
        ++merged_.known;
        continue;
      }
      target.replace_run(source.load_run(id, Store::Detail::thumbnails));
      ++merged_.copied;
    }
    target.copy_tunings_from(source);
  }

  /// Finds a run that an earlier merge made, which either has some of these shards or lacks them.
  [[nodiscard]] std::optional<RunRecord> earlier_merge(const Store& target) const {
    std::optional<RunRecord> lacking_these;
    for (const std::int64_t id : target.sharded_runs(first_.run.measured().sharding->campaign)) {
      RunRecord run = target.load_run(id, Store::Detail::header);
      if (run.is_shard() || !why_incompatible(run, first_.run).empty()) continue;
      bool overlaps = false;
      bool conflicts = false;
      for (const auto& [number, shard] : shards_) {
        const auto part = run.measured().sharding->parts.find(number);
        if (part == run.measured().sharding->parts.end()) continue;
        overlaps = overlaps || part->second.uuid == shard.run.uuid;
        conflicts = conflicts || (part->second.uuid != shard.run.uuid && part->second.complete);
      }
      if (overlaps && !conflicts) return run;
      if (!conflicts && !lacking_these && run.label == first_.run.label)
        lacking_these = std::move(run);
    }
    return lacking_these;
  }

  [[nodiscard]] RunRecord new_run() const {
    RunRecord run = first_.run;
    std::string uuids;
    for (const auto& [number, shard] : shards_) uuids += shard.run.uuid;
    run.uuid = merged_uuid(uuids);
    run.mutable_measured().sharding->parts.clear();
    if (const std::size_t flag = run.command.rfind(" --shard"); flag != std::string::npos) {
      run.command.erase(flag, run.command.find(' ', run.command.find('/', flag)) - flag);
    }
    return run;
  }

  /// Adds a shard to the merged `run` and its `cases`. Returns whether that added anything new.
  static bool add_shard(RunRecord& run, std::map<std::int64_t, CaseRecord>& cases, Shard& shard) {
    const Sharding::Part& part = shard.run.measured().sharding->parts.begin()->second;
    Sharding::Part& existing = run.mutable_measured().sharding->parts[shard.number()];
    if (existing.complete) return false;
    bool grown = std::exchange(existing, part) != part;
    for (CaseRecord& item : shard.run.cases) {
      const auto progress = [](const CaseRecord& record) {
        return std::pair(record.is_finished(), record.progress.replicates);
      };
      if (cases.contains(item.position) && progress(cases.at(item.position)) >= progress(item))
        continue;
      cases[item.position] = std::move(item);
      grown = true;
    }
    run.started_at = std::min(run.started_at, shard.run.started_at);
    run.finished_at = std::max(run.finished_at, shard.run.finished_at);
    run.planned_comparisons = std::max(run.planned_comparisons, shard.run.planned_comparisons);
    merge_plugins(run, shard.run);
    for (const std::string& remark : shard.run.remarks) {
      if (std::ranges::count(run.remarks, remark) == 0) run.remarks.push_back(remark);
    }
    return grown;
  }

  void join_shards(Store& target) {
    const std::optional<RunRecord> earlier = earlier_merge(target);
    RunRecord run = earlier.value_or(new_run());
    if (earlier && !earlier->is_complete())
      run = target.load_run(earlier->id, Store::Detail::thumbnails);
    std::map<std::int64_t, CaseRecord> cases;
    for (CaseRecord& item : std::exchange(run.cases, {})) cases[item.position] = std::move(item);
    std::vector<std::int64_t> absorbed;
    for (auto& [number, shard] : shards_) {
      merged_.joined_is_new = add_shard(run, cases, shard) || merged_.joined_is_new;
      // A finished shard in the target would count twice, so it is deleted. An unfinished shard
      // stays, so that it can be resumed.
      const std::optional<std::int64_t> id_in_target = target.run_with_uuid(shard.run.uuid);
      if (id_in_target && shard.run.is_complete()) absorbed.push_back(*id_in_target);
    }
    if (merged_.joined_is_new) {
      for (auto& [position, item] : cases) run.cases.push_back(std::move(item));
      run.state =
          run.measured().sharding->missing().empty() ? RunState::complete : RunState::interrupted;
      run.id = target.replace_run(run);
      run.cases.clear();
    }
    if (!absorbed.empty()) target.delete_runs(absorbed);
    merged_.joined = std::move(run);
  }

  std::vector<fs::path> unsharded_sources_;
  Shard first_;  // The first shard, without its cases and with every shard's plugins.
  std::map<std::int64_t, Shard> shards_;
  MergeResult merged_;
};

}  // namespace

MergeResult merge_stores(std::span<const fs::path> sources, const fs::path& target) {
  // A merge reads the target to decide what to write, so two must not overlap.
  const Descriptor lock = system::take_lock(
      "merge-" + hash_parts({fs::weakly_canonical(fs::absolute(target))}), [](int /*holder*/) {});
  Merger merger;
  for (const fs::path& source : sources) merger.scan(source);
  return merger.write(target);
}

}  // namespace decodebench::cluster
